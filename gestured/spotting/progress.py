"""Announcing the one stroke that is under way, and cancelling it if it comes to nothing."""

from dataclasses import dataclass

from gestured.spotting.events import Progress
from gestured.spotting.gesture import Gesture, Stamp
from gestured.spotting.scanner import Scanner
from gestured.support.arrays import Floats

#: A stroke is announced when it has led for this many rows, and cancelled when it has not for this many.
_LEADING_ROWS, _LAPSED_ROWS = 2, 8


@dataclass(slots=True)
class _Attempt:
    gesture: Gesture
    id: int
    theta: Floats
    progress: float = 0.0
    lapsed_rows: int = 0

    def event(self, stamp: Stamp, *, cancelled: bool = False) -> Progress:
        return Progress(*self.gesture.fields(self.id, self.theta, stamp), self.progress, cancelled)


class Announcer:
    """It numbers the gestures, from `last_id` on."""

    def __init__(self, scanner: Scanner, last_id: int) -> None:
        self._scanner, self.last_id = scanner, last_id
        self._leader: Gesture | None = None
        self._leading_rows = 0
        self._attempt: _Attempt | None = None

    @property
    def announced(self) -> Gesture | None:
        return self._attempt.gesture if self._attempt else None

    @property
    def busy(self) -> bool:
        return bool(self._attempt or self._leader)

    def follow(self, leader: Gesture | None, row: int, stamp: Stamp) -> list[Progress]:
        self._leading_rows = self._leading_rows + 1 if leader is self._leader else 1
        self._leader, attempt = leader, self._attempt
        if attempt and attempt.gesture is not leader:
            attempt.lapsed_rows += 1
            return self.cancel(stamp) if attempt.lapsed_rows >= _LAPSED_ROWS else [attempt.event(stamp)]
        if not leader or (not attempt and self._leading_rows < _LEADING_ROWS):
            return []
        theta, progress = self._scanner.progress(leader.place, row)
        attempt = self._attempt = attempt or _Attempt(leader, self._new_id(), theta)
        attempt.theta, attempt.progress, attempt.lapsed_rows = theta, max(progress, attempt.progress), 0
        return [attempt.event(stamp)]

    def complete(self, gesture: Gesture) -> int:
        """The id for a detection: that of its announcement, if there was one."""
        if not self._attempt or self._attempt.gesture is not gesture:
            return self._new_id()
        identity, self._attempt = self._attempt.id, None
        return identity

    def cancel(self, stamp: Stamp) -> list[Progress]:
        attempt, self._attempt, self._leader = self._attempt, None, None
        return [attempt.event(stamp, cancelled=True)] if attempt else []

    def _new_id(self) -> int:
        self.last_id += 1
        return self.last_id
