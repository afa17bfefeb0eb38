"""Boards and waving people in front of a synthetic rig, and ways to compare a calibration with the truth."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.people.pose import ELBOWS, HIPS, INDEXES, SHOULDERS, THUMBS, WRISTS
from tests.capture.camera.studio import SIZE, camera_at, pose_of, standing

SIZES = [SIZE, SIZE]
ARM_M = 0.28 + 0.25


def desk_rig():
    """Two cameras 0.4 m apart that both look at a point 0.8 m away."""
    aim = (0, 1.5, 0.8)
    return Rig(camera_at((-0.2, 1.5, 0), aim, "left"), camera_at((0.2, 1.55, 0), aim, "right"))


def board_poses(count, seed=0, tilt_deg=30, spread_m=0.2):
    """(rotation, centre) pairs that turn a board's printed side towards `desk_rig`."""
    rng = np.random.default_rng(seed)
    upright = Rotation.from_euler("z", 180, degrees=True)
    return [
        (
            Rotation.from_rotvec(rng.uniform(-tilt_deg, tilt_deg, 3), degrees=True) * upright,
            (0, 1.5, 0.7) + rng.uniform(-spread_m, spread_m, 3) * (1, 0.8, 0.5),
        )
        for _ in range(count)
    ]


def corner_pixels(rig, places_m, poses, noise_px=0.0):
    centred = places_m - places_m.mean(axis=0)
    pixels = np.array(
        [[camera.project(turn.apply(centred) + at) for camera in rig.cameras] for turn, at in poses]
    )
    return pixels + np.random.default_rng(1).normal(0, noise_px, pixels.shape)


def photograph(camera, page, width_m, pose):
    """A grey `page` that is `width_m` wide, through the camera's lens, in BGR."""
    turn, at = pose
    grid = np.stack(np.meshgrid(*(np.arange(0, length, 8) + 3.5 for length in camera.size)), axis=2)
    rays = turn.inv().apply(camera.rays(grid.reshape(-1, 2)))
    eye = turn.inv().apply(camera.centre - at)
    on_page = (eye - rays * (eye[2] / rays[:, 2:]))[:, :2] * page.shape[1] / width_m
    coarse = (on_page + (np.array(page.shape[::-1]) - 1) / 2).reshape(grid.shape).astype(np.float32)
    grey = cv2.remap(
        cv2.GaussianBlur(page, (0, 0), 1),
        cv2.resize(coarse, camera.size),
        None,
        cv2.INTER_LINEAR,
        borderValue=128,
    )
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def waving(count, reach=1.0):
    """Somebody whose arms circle, with bones of fixed length, and who steps about."""
    bodies = []
    for phase in np.linspace(0, 4 * np.pi, count):
        body = standing(0.25 * np.sin(phase / 2), 2.1 + 0.25 * np.cos(phase / 2))
        for side, sign in enumerate((-1, 1)):
            swing = reach * np.array([np.sin(phase + side), np.cos(phase + side)])
            upper, lower = ((sign, 0.8 * k * swing[0] - 0.2, 0.4 * k * (swing[1] - 1)) for k in (1, 2))
            upper, lower = (np.divide(bone, np.linalg.norm(bone)) for bone in (upper, lower))
            body[ELBOWS[side]] = body[SHOULDERS[side]] + 0.28 * upper
            body[WRISTS[side]] = body[ELBOWS[side]] + 0.25 * lower
            body[[INDEXES[side], THUMBS[side]]] = body[WRISTS[side]] + np.outer((0.09, 0.06), lower)
        bodies.append(body)
    return bodies


def noisy_views(rig, bodies, noise_px=1.0):
    rng = np.random.default_rng(0)

    def view(camera, body):
        pose = pose_of(camera, body)
        # The network sees only a crop, so its depths lie along the line of sight.
        ranges_m = np.linalg.norm(body - camera.centre, axis=1)
        pose.shape_m[:, 2] = rng.normal(ranges_m - ranges_m[HIPS].mean(), 0.03)
        return pose._replace(pixels=rng.normal(pose.pixels, noise_px))

    return [[view(camera, body) for camera in rig.cameras] for body in bodies]


def turn_error_deg(rig, truth):
    """Between the two rigs' rotations from the left camera to the right."""
    ours, true = (each.right.rotation @ each.left.rotation.T for each in (rig, truth))
    return np.degrees(Rotation.from_matrix(ours @ true.T).magnitude())


def misplacements_m(rig, truth, left_pixels, right_pixels):
    """How far apart two rigs put each point, with their worlds laid on one another and not scaled."""
    ours, true = (each.triangulate(left_pixels, right_pixels).points for each in (rig, truth))
    ours, true = ours - ours.mean(axis=0), true - true.mean(axis=0)
    return np.linalg.norm(Rotation.align_vectors(true, ours)[0].apply(ours) - true, axis=1)


def misplacements_of(points, rig, truth):
    return misplacements_m(rig, truth, *(camera.project(points) for camera in truth.cameras))
