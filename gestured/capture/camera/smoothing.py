"""Taking the jitter out of resting points while leaving moving ones where they are."""

import numpy as np

from gestured.arrays import Floats

_RESTING_S = 0.3
_JITTER_M = 0.025


def smoothed(previous: Floats, measured: Floats, elapsed_s: float) -> Floats:
    """Blend (n, 3) points with the last result, the less the further they have moved.

    What is held back is never over 11 mm at any speed, and next to nothing during a stroke.
    """
    steps = measured - previous
    squared = (steps * steps).sum(axis=1, keepdims=True)
    held_back = steps * np.exp(-elapsed_s / _RESTING_S - squared / _JITTER_M**2)
    return np.where(np.isnan(held_back), measured, measured - held_back)
