"""Announcing strokes that are under way, and cancelling those that come to nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from gestured.arrays import Floats
from gestured.events import Progress
from gestured.spotting.scanner import Scanner
from gestured.spotting.watch import NEVER, Now, Watch

#: A stroke is announced when it is first seen between these shares of its chain.
_EARLIEST, _LATEST = 0.4, 0.85
#: It must first advance by this much within this many rows.
_ADVANCE, _ADVANCE_ROWS = 0.1, 6
_STALLED_ROWS = 20
_QUIET_ROWS = 15  # after a stroke ends, before the next is announced


@dataclass(slots=True)
class _Attempt:
    id: int
    theta: Floats
    progress: float
    advanced_at: int


class Announcer:
    def __init__(self, scanner: Scanner, now: Now, ids: Iterator[int]) -> None:
        self._scanner, self._now, self._ids = scanner, now, ids
        self._ended_at: dict[Watch, int] = {}
        self._sightings: dict[Watch, tuple[int, float]] = {}
        self.attempts: dict[Watch, _Attempt] = {}

    def follow(self, watch: Watch, progress: float) -> list[Progress]:
        now, attempt = self._now, self.attempts.get(watch)
        if attempt is None:
            if not self._has_begun(watch, progress):
                return []
        elif progress < attempt.progress / 2 or now.count - attempt.advanced_at > _STALLED_ROWS:
            return self.cancel(watch)
        theta = self._scanner.theta(watch.index, now.row)
        if attempt is None:
            attempt = self.attempts[watch] = _Attempt(next(self._ids), theta, progress, now.count)
        elif progress > attempt.progress + 0.01:
            attempt.progress, attempt.advanced_at = progress, now.count
        attempt.theta = theta
        return [self._event(watch, attempt, cancelled=False)]

    def complete(self, watch: Watch) -> int:
        """The id for a detection: that of its announcement, if there was one."""
        attempt = self._end(watch)
        return attempt.id if attempt else next(self._ids)

    def cancel(self, *watches: Watch) -> list[Progress]:
        return [
            self._event(watch, attempt, cancelled=True) for watch in watches if (attempt := self._end(watch))
        ]

    def _event(self, watch: Watch, attempt: _Attempt, cancelled: bool) -> Progress:
        return Progress(
            *watch.event_fields(attempt.id, attempt.theta, self._now), attempt.progress, cancelled
        )

    def _has_begun(self, watch: Watch, progress: float) -> bool:
        """A pose can match the middle of a chain for ever. A stroke moves along it."""
        count = self._now.count
        seen_at, earlier = self._sightings.get(watch, (NEVER, 0.0))
        if count - seen_at > _ADVANCE_ROWS or progress < earlier:
            self._sightings[watch] = count, progress
            return False
        rested = count - self._ended_at.get(watch, NEVER) > _QUIET_ROWS
        return rested and progress > earlier + _ADVANCE and _EARLIEST <= progress < _LATEST

    def _end(self, watch: Watch) -> _Attempt | None:
        self._ended_at[watch] = self._now.count
        return self.attempts.pop(watch, None)
