"""Taking the jitter out of resting points while leaving moving ones where they are."""

import math

import numpy as np

from gestured.motion.body import HAND
from gestured.support.arrays import Floats

_RESTING_S = 0.3
_JITTER_M, _FINGER_JITTER_M = 0.025, 0.008


def smooth_frame(previous: Floats, measured: Floats, elapsed_s: float) -> Floats:
    """The points of a frame. Fingers go with their wrist, and are otherwise held back by 3.5 mm at most."""
    points = smoothed(previous, measured, elapsed_s)
    for rows in HAND.values():
        wrist = rows[0]
        if not math.isnan(measured[rows[-1], 0]):
            before, now = previous[rows] - previous[wrist], measured[rows] - measured[wrist]
            points[rows] = points[wrist] + smoothed(before, now, elapsed_s, _FINGER_JITTER_M)
    return points


def smoothed(previous: Floats, measured: Floats, elapsed_s: float, jitter_m: float = _JITTER_M) -> Floats:
    """Blend (n, 3) points with the last result, the less the further they have moved.

    What is held back is never over 11 mm at any speed, and next to nothing during a stroke.
    """
    steps = measured - previous
    squared = (steps * steps).sum(axis=1, keepdims=True)
    held_back = steps * np.exp(-elapsed_s / _RESTING_S - squared / jitter_m**2)
    return np.where(np.isnan(held_back), measured, measured - held_back)
