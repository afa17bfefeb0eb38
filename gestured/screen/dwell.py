"""Resting on a spot selects it."""

import math
from typing import NamedTuple


class Rest(NamedTuple):
    """The mean place of the present rest, and how near it is to a selection, from 0 to 1."""

    x: float
    y: float
    progress: float
    selected: bool


class Dwell:
    """Selects once per rest: the cursor has to leave the spot before it can select again."""

    def __init__(self, duration_s: float, radius: float) -> None:
        self._duration_s, self._radius = duration_s, radius
        self.reset()

    def reset(self) -> None:
        self._x = self._y = self._since = 0.0
        self._count = 0
        self._done = False

    def push(self, t: float, x: float, y: float) -> Rest:
        if math.hypot(x - self._x, y - self._y) > self._radius or t < self._since:
            self.reset()
        if self._done:
            return Rest(self._x, self._y, 1.0, False)
        if self._count == 0:
            self._since = t
        self._count += 1
        self._x += (x - self._x) / self._count
        self._y += (y - self._y) / self._count
        progress = min((t - self._since) / self._duration_s, 1.0)
        self._done = progress == 1.0
        return Rest(self._x, self._y, progress, self._done)
