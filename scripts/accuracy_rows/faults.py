"""Recordings as rough trackers would have given them."""

from collections.abc import Callable

import numpy as np

from gestured.motion.body import ROW
from gestured.motion.recording import Recording

Fault = Callable[[Recording, np.random.Generator], Recording]

_WRIST, _TIP = ROW["right_wrist"], ROW["right_index"]


def noisy(recording: Recording, rng: np.random.Generator) -> Recording:
    return Recording(recording.t, recording.points + rng.normal(0, 0.02, recording.points.shape))


def spiky(recording: Recording, rng: np.random.Generator) -> Recording:
    points, hit = recording.points.copy(), rng.random(len(recording)) < 0.03
    ways = rng.standard_normal((hit.sum(), 3))
    points[hit, _WRIST] += 0.3 * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    return Recording(recording.t, points)


def with_zeros(recording: Recording, rng: np.random.Generator) -> Recording:
    points = recording.points.copy()
    points[rng.random(len(recording)) < 0.07, _WRIST] = 0
    return Recording(recording.t, points)


def stuck(recording: Recording, rng: np.random.Generator) -> Recording:
    points = recording.points.copy()
    points[:, _TIP] = points[0, _TIP]
    return Recording(recording.t, points)


FAULTS: dict[str, Fault] = {
    "2 cm of noise": noisy,
    "3% spikes of 30 cm": spiky,
    "7% zeros": with_zeros,
    "a stuck fingertip": stuck,
}
