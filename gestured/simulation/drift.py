"""Smooth noise that depends on time alone, so that a stream can be made in pieces of any length."""

import numpy as np

from gestured.support.arrays import Floats

_KNOTS = 307


class Drift:
    """`channels` independent signals of about unit variance that take a new value every `period_s`."""

    def __init__(self, rng: np.random.Generator, channels: int, period_s: float) -> None:
        self._knots = rng.standard_normal((_KNOTS, channels))
        self._steps = np.roll(self._knots, -1, axis=0) - self._knots
        self._period_s = period_s

    def at(self, t: Floats) -> Floats:
        """Shape (len(t), channels)."""
        whole, part = np.divmod(t / self._period_s, 1.0)
        knot = whole.astype(np.int64) % _KNOTS
        values: Floats = self._knots[knot] + self._steps[knot] * (part * part * (3 - 2 * part))[:, None]
        return values
