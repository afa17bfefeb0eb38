"""Times for rounds of records, which a tracker measures evenly but an adapter delivers in bursts."""

from collections import deque

_WINDOW_S = 4.0
_SETTLING_S = 0.25
# Further from the expected time than this, a delivery follows a real gap.
_LONGEST_DELAY_S = 0.1
# A gap this long says nothing about the rate.
_BREAK_S = 0.8
_CATCH_UP = 0.05
_SLOWEST_PERIOD_S = 1 / 30
_SHORTEST_STEP_S = 1e-3


class Clock:
    """Delivery only ever adds delay, so the times follow the earliest deliveries at the measured rate."""

    def __init__(self) -> None:
        self._deliveries: deque[tuple[float, int]] = deque()
        self._rounds = 0
        self._last = float("-inf")

    def stamp(self, rounds: int, now: float) -> list[float]:
        """Rising times for the `rounds` that were delivered together at `now`."""
        if not rounds:
            return []
        if now - self._last > _BREAK_S:
            self._deliveries.clear()
        self._rounds += rounds
        self._deliveries.append((now, self._rounds))
        while now - self._deliveries[0][0] > _WINDOW_S:
            self._deliveries.popleft()
        newest, longest_step_s = now, _SLOWEST_PERIOD_S
        if rate_hz := self.rate_hz():
            expected = self._last + rounds / rate_hz
            longest_step_s = 1.5 / rate_hz
            if 0 < now - expected < _LONGEST_DELAY_S:
                newest = expected + _CATCH_UP * (now - expected)
        newest = max(newest, self._last + rounds * _SHORTEST_STEP_S)
        step_s = min((newest - self._last) / rounds, longest_step_s)
        self._last = newest
        return [newest - step_s * before for before in reversed(range(rounds))]

    def rate_hz(self) -> float | None:
        """Rounds a second of late, once enough have come to tell."""
        if not self._deliveries:
            return None
        (first, before), (last, total) = self._deliveries[0], self._deliveries[-1]
        return (total - before) / (last - first) if last - first >= _SETTLING_S else None
