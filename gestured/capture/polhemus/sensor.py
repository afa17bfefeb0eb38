"""One sensor's path, cleared of hemisphere flips and of values that the line has damaged."""

import math

import numpy as np

from gestured.support.arrays import Floats

# How far a hand can be from where its speed would have taken it.
_SLACK_M = 0.04
_ACCELERATION_M_S2 = 150.0
_TOP_SPEED_M_S = 12.0
# A jump is a flip if the opposite point is this much nearer to the last position.
_FLIP_RATIO = 0.5
# No hand is this far outside the hemisphere: it started outside, and its way in was taken for a flip.
_DEEPEST_M = 0.6
# Long enough that recognition does not join the paths before and after.
_BREAK_S = 0.5


class Sensor:
    def __init__(self, hemisphere: Floats) -> None:
        self._hemisphere = hemisphere
        self._last: tuple[float, Floats] | None = None
        self._outlier: tuple[float, Floats] | None = None
        self._velocity: Floats = np.zeros(3)
        self._hidden_until = -math.inf

    def follow(self, t: float, reported: Floats) -> Floats | None:
        """The true position in the transmitter's axes, or None if this report cannot be trusted."""
        position = self._unflipped(t, reported)
        if not self._is_plausible(t, position):
            self._outlier = (t, position)
            return None
        if self._last is not None:
            jumped = self._outlier is not None
            self._velocity = np.zeros(3) if jumped else (position - self._last[1]) / (t - self._last[0])
        self._last, self._outlier = (t, position), None
        return position if t >= self._hidden_until else None

    def _unflipped(self, t: float, reported: Floats) -> Floats:
        """The field has the two solutions p and -p, and the tracker gives the one in its hemisphere."""
        if self._last is None:
            return reported
        last = self._last[1]
        if math.dist(-reported, last) >= _FLIP_RATIO * math.dist(reported, last):
            return reported
        if reported @ self._hemisphere > _DEEPEST_M and math.dist(-reported, last) < _SLACK_M:
            self._last, self._hidden_until = None, t + _BREAK_S
            return reported
        return -reported

    def _is_plausible(self, t: float, position: Floats) -> bool:
        """A sudden jump is believed only when the next report agrees with it."""
        if self._last is None:
            return self._outlier is not None and _within_reach(self._outlier, t, position)
        then, last = self._last
        elapsed_s = t - then
        miss_m = min(math.dist(position, last), math.dist(position, last + self._velocity * elapsed_s))
        if miss_m <= _SLACK_M + _ACCELERATION_M_S2 * elapsed_s**2 / 2:
            return True
        return self._outlier is not None and _within_reach(self._outlier, t, position)


def _within_reach(earlier: tuple[float, Floats], t: float, position: Floats) -> bool:
    return math.dist(earlier[1], position) <= _SLACK_M + _TOP_SPEED_M_S * (t - earlier[0])
