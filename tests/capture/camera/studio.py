"""A synthetic rig with exact ground truth, and a puppet that the pose networks take for a person."""

import cv2
import numpy as np

from gestured.capture.camera.geometry.rig import Camera, Rig
from gestured.capture.camera.people.pose import ANKLES, HEAD, HIPS, LANDMARKS, NOSE, SHOULDERS, Pose, Region
from gestured.motion.body import BODY_POINTS, JOINTS, ROW, SIDES

SIZE = (640, 480)
UP = np.array([0.0, 1.0, 0.0])
SKIN, SHIRT, TROUSERS, HAIR = (130, 160, 215), (150, 80, 40), (60, 55, 50), (25, 35, 55)


def camera_at(centre, aim=(0, 1.3, 2), name="camera", distortions=(0.05, -0.02, 0, 0, 0)):
    ahead = np.subtract(aim, centre) / np.linalg.norm(np.subtract(aim, centre))
    right = np.cross(ahead, UP) / np.linalg.norm(np.cross(ahead, UP))
    rotation = np.array([right, np.cross(ahead, right), ahead])
    matrix = np.array([[480, 0, SIZE[0] / 2], [0, 480, SIZE[1] / 2], [0, 0, 1.0]])
    return Camera(name, SIZE, matrix, np.array(distortions, float), rotation, -rotation @ centre)


def kiosk_rig():
    """Two cameras 0.8 m apart at the sides of a screen, in the kiosk's axes."""
    return Rig(camera_at((-0.4, 1.5, 0), name="left"), camera_at((0.4, 1.5, 0), name="right"))


def standing(x=0.0, z=2.0, scale=1.0, *, idle=False):
    """The landmarks of somebody who faces the screen, with the right hand raised unless `idle`."""
    places = {
        "head": (0, 1.62, 0),
        "left_shoulder": (-0.18, 1.42, 0),
        "left_elbow": (-0.25, 1.15, 0),
        "left_wrist": (-0.29, 0.91, -0.05),
        "left_index": (-0.3, 0.82, -0.07),
        "left_thumb": (-0.27, 0.85, -0.08),
        "right_shoulder": (0.18, 1.42, 0),
        "right_elbow": (0.36, 1.22, -0.06),
        "right_wrist": (0.46, 1.43, -0.16),
        "right_index": (0.49, 1.52, -0.19),
        "right_thumb": (0.44, 1.49, -0.19),
    }
    if idle:
        places |= {f"right_{joint}": np.multiply(places[f"left_{joint}"], (-1, 1, 1)) for joint in JOINTS}
    return with_legs(np.array([places[name] for name in BODY_POINTS])) * scale + (x, 0, z)


def with_legs(points):
    """The points of a frame, completed to the landmarks of a pose."""
    left, right = points[SHOULDERS]
    neck, across = (left + right) / 2, right - left
    width = np.linalg.norm(across)
    body = np.empty((len(LANDMARKS), 3))
    body[: len(BODY_POINTS)] = points[: len(BODY_POINTS)]
    body[HIPS] = neck + np.outer((-0.27, 0.27), across) - 1.4 * width * UP
    body[ANKLES] = body[HIPS] - 2.3 * width * UP
    body[NOSE] = points[HEAD] + 0.28 * np.cross(UP, across)
    return body


def pose_of(camera, body):
    """What a faultless network would report."""
    hips = body[HIPS].mean(axis=0)
    region = Region(*camera.project(np.array([hips, hips + 1.25 * (body[HEAD] - hips)])))
    return Pose(camera.project(body), np.ones(len(body)), (body - hips) @ camera.rotation.T, region)


def poses_of(rig, body):
    return [pose_of(camera, body) for camera in rig.cameras]


def room(seed=0):
    """A pale wall with some frames on it."""
    rng = np.random.default_rng(seed)
    image = np.full((SIZE[1], SIZE[0], 3), 205, np.uint8)
    for _ in range(40):
        corner = rng.integers(0, SIZE)
        colour = (rng.integers(140, 240) + rng.integers(-10, 10, 3)).tolist()
        cv2.rectangle(image, corner, corner + rng.integers(15, 70, 2), colour, -1)
    return image


def render(camera, bodies, background):
    image = background.copy()
    for body in sorted(bodies, key=lambda body: -body[HEAD, 2]):
        _draw(image, camera, body)
    return image


def film(folder, rig, scenes, fps=30):
    """Write one Motion JPEG video per camera of these lists of bodies, and return the source's target."""
    paths = [folder / f"{camera.name}.avi" for camera in rig.cameras]
    for seed, (path, camera) in enumerate(zip(paths, rig.cameras, strict=True)):
        background = room(seed)
        write_video(path, (render(camera, bodies, background) for bodies in scenes), fps)
    return ",".join(map(str, paths))


def write_video(path, images, fps=30, codec="MJPG"):
    writer = None
    for image in images:
        writer = writer or cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), fps, image.shape[1::-1])
        writer.write(image)
    writer.release()
    return path


def _draw(image, camera, body):
    left, right = body[SHOULDERS]
    unit = np.linalg.norm(right - left) / 0.36
    across = (right - left) / np.linalg.norm(right - left)
    ahead = np.cross(UP, across)

    def limb(start, end, width_m, colour, outline=True):
        ends = np.array([start, end])
        a, b = (camera.project(ends) * 16).round().astype(int).tolist()
        depth = (ends @ camera.rotation[2] + camera.translation[2]).mean()
        width = max(1, round(camera.matrix[0, 0] * width_m * unit / depth))
        if outline:
            cv2.line(image, a, b, [0.6 * value for value in colour], width + 2, cv2.LINE_AA, 4)
        cv2.line(image, a, b, colour, width, cv2.LINE_AA, 4)

    def face(x, y, z):
        return body[HEAD] + unit * (x * across + y * UP + z * ahead)

    for hip, ankle in zip(body[HIPS], body[ANKLES], strict=True):
        limb(hip, ankle, 0.15, TROUSERS)
        limb(ankle, ankle + 0.12 * ahead - 0.04 * UP, 0.09, HAIR)
    limb(face(0, 0, 0), (left + right) / 2, 0.1, SKIN)
    for share in (0.1, 0.37, 0.63, 0.9):
        hip = body[HIPS[0]] + share * (body[HIPS[1]] - body[HIPS[0]])
        limb(left + share * (right - left) - 0.02 * UP, hip + 0.05 * UP, 0.14, SHIRT, outline=False)
    limb(face(0, 0.05, 0), face(0, 0.03, 0), 0.17, HAIR)
    limb(face(0, 0.01, 0.03), face(0, -0.04, 0.04), 0.14, SKIN)
    for side in (-1, 1):
        limb(face(side * 0.022, 0.015, 0.08), face(side * 0.042, 0.015, 0.08), 0.01, HAIR, outline=False)
        limb(face(side * 0.018, 0.04, 0.08), face(side * 0.05, 0.04, 0.08), 0.004, HAIR, outline=False)
    limb(face(-0.01, -0.028, 0.1), face(0.01, -0.028, 0.1), 0.006, (90, 110, 160), outline=False)
    limb(face(-0.022, -0.06, 0.08), face(0.022, -0.06, 0.08), 0.01, (80, 80, 160), outline=False)
    for side in sorted(SIDES, key=lambda side: -body[ROW[f"{side}_wrist"], 2]):
        shoulder, elbow, wrist, index, thumb = body[ROW[f"{side}_shoulder"] :][:5]
        limb(shoulder, elbow, 0.08, SKIN)
        limb(shoulder, (shoulder + elbow) / 2, 0.1, SHIRT)
        limb(elbow, wrist, 0.06, SKIN)
        limb(wrist, thumb, 0.025, SKIN)
        limb(wrist + 0.45 * (index - wrist), index, 0.06, SKIN)
