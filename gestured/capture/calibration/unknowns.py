"""A rig as the vector that bundle adjustment fits, with the left camera as the origin, and its priors.

Each lens has nine: the logs of its focal length and of its pixels' aspect, its centre's offset, and OpenCV's
k1 k2 p1 p2 k3. Lengths are shares of the picture's longer side. The right camera's pose follows the lenses.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from gestured.capture.camera.geometry.rig import Camera, Rig
from gestured.capture.camera.pictures.picture import Size
from gestured.support.arrays import Floats

_LENS = 9
RIG_UNKNOWNS = 2 * _LENS + 6
USUAL_FIELD_OF_VIEW_DEG = 72.0
#: How much lenses differ in each unknown. Holding to it keeps a lens sane where no view says anything.
LENS_SPREAD = np.array([0.3, 0.003, 0.015, 0.015, 0.15, 0.15, 0.002, 0.002, 0.1])


def plain_lens(field_of_view_deg: float) -> Floats:
    return np.array([-math.log(2 * math.tan(math.radians(field_of_view_deg) / 2)), *np.zeros(_LENS - 1)])


def field_of_view_deg(camera: Camera) -> float:
    """Along the picture's longer side, leaving distortion aside."""
    return math.degrees(2 * math.atan(max(camera.size) / 2 / camera.matrix[0, 0]))


def lenses_in(unknowns: Floats) -> Floats:
    return unknowns[: 2 * _LENS].reshape(2, _LENS)


def baseline_in(unknowns: Floats) -> float:
    return float(np.linalg.norm(unknowns[RIG_UNKNOWNS - 3 : RIG_UNKNOWNS]))


def unknowns_of(lenses: Sequence[Floats], rotation: Rotation, translation: Floats) -> Floats:
    return np.concatenate([*lenses, rotation.as_rotvec(), translation])


def rig_of(unknowns: Floats, sizes: Sequence[Size]) -> Rig:
    left, right = lenses_in(unknowns)
    turn, shift = unknowns[2 * _LENS : RIG_UNKNOWNS].reshape(2, 3)
    return Rig(
        _camera("left", sizes[0], left, np.eye(3), np.zeros(3)),
        _camera("right", sizes[1], right, Rotation.from_rotvec(turn).as_matrix(), shift),
        oriented=False,
    )


def usual_rig(sizes: Sequence[Size]) -> Rig:
    """Two usual lenses in one place, for first guesses."""
    lens = plain_lens(USUAL_FIELD_OF_VIEW_DEG)
    return rig_of(unknowns_of([lens, lens], Rotation.identity(), np.zeros(3)), sizes)


def pixels_of(rig: Rig, points: Floats) -> Floats:
    """(views, n, 3) points to (views, 2 cameras, n, 2) pixels.

    `Camera.project` gives the same, but OpenCV spends most of its time on derivatives, unasked.
    """
    return np.stack([_projected(camera, points) for camera in rig.cameras], axis=1)


def _projected(camera: Camera, points: Floats) -> Floats:
    x, y, z = np.moveaxis(points @ camera.rotation.T + camera.translation, -1, 0)
    x, y = x / z, y / z
    k1, k2, p1, p2, k3 = camera.distortions
    r2 = x * x + y * y
    gain = 1 + r2 * (k1 + r2 * (k2 + r2 * k3)) + 2 * (p1 * y + p2 * x)
    (fx, _, cx), (_, fy, cy), _ = camera.matrix
    return np.stack([fx * (x * gain + p2 * r2) + cx, fy * (y * gain + p1 * r2) + cy], axis=-1)


def _camera(name: str, size: Size, lens: Floats, rotation: Floats, translation: Floats) -> Camera:
    fx, fy = max(size) * np.exp([lens[0], lens[0] + lens[1]])
    cx, cy = np.subtract(size, 1) / 2 + max(size) * lens[2:4]
    return Camera(
        name, size, np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]), lens[4:], rotation, translation
    )
