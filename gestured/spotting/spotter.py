"""The rules that turn verdicts into events: once per gesture, one winner, and nothing left open."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from gestured.arrays import Floats
from gestured.events import Detection, Event, Hold, Progress
from gestured.model.model import Model, Variant
from gestured.motion.body import no_points
from gestured.motion.features import FRAME, RATE_HZ, TICK
from gestured.spotting.holding import PoseFollower
from gestured.spotting.moment import REARM_ROWS, is_moment
from gestured.spotting.readout import Reader
from gestured.spotting.scanner import Scanner

_SHORTEST_INTERVAL_ROWS = 9
#: A stroke is announced between these shares of its chain.
_ANNOUNCED = (0.4, 0.85)
_STALLED_ROWS = 20
_NEVER = -(2**62)


def probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


@dataclass(slots=True)
class _Attempt:
    """A stroke that has been announced."""

    id: int
    theta: dict[str, float]
    progress: float
    advanced_at: int


@dataclass(slots=True, eq=False)
class Watch:
    """One variant, and where it stands. Moments are counts of rows."""

    index: int
    name: str
    model: Model
    variant: Variant
    reader: Reader
    follower: PoseFollower | None
    margin: float = 0.0
    above_at: int = _NEVER
    spent: bool = False
    cancelled_at: int = _NEVER
    attempt: _Attempt | None = None


class Spotter:
    def __init__(self, models: Mapping[str, Model], ids: Iterator[int] | None = None, steps: int = 1) -> None:
        variants = [(name, model, variant) for name, model in models.items() for variant in model.variants]
        self.scanner = Scanner([variant for _, _, variant in variants], steps)
        self.watches = [self._watch(index, *entry) for index, entry in enumerate(variants)]
        self.ids = ids or count(1)
        self.person = 0
        self.held: tuple[Watch, int] | None = None
        #: Rows so far, those that needed no `step` included.
        self.now = 0
        self._attempts = 0
        self._fired_at = _NEVER
        self._t = 0.0

    @property
    def busy(self) -> bool:
        """Whether every row needs a `step`, because something is open."""
        return self._attempts > 0 or self.held is not None

    def step(self, row: int, verdicts: list[list[float]], floor: float, disabled: set[str]) -> list[Event]:
        """The events of one of the scanner's new rows."""
        t = self.scanner.stamps.item(row, FRAME)
        new_frame, self._t = t != self._t, t
        events: list[Event] = []
        winner, best = None, floor
        for watch, (logit, progress) in zip(self.watches, verdicts, strict=True):
            if watch.name in disabled:
                logit, progress = -math.inf, 0.0
            if logit > floor and self._ready(watch, row, logit - floor) and logit > best:
                winner, best = watch, logit
            if progress or watch.attempt:
                events += self._advance(watch, row, progress, new_frame)
        if winner:
            return events + self._fire(winner, row, best)
        return events + self._hold(row, disabled, new_frame)

    def close(self) -> list[Event]:
        """Cancel and release whatever is open."""
        return [*(event for watch in self.watches for event in self._cancel(watch)), *self._release()]

    def warm(self) -> None:
        """Compile or load every kernel now, so that no frame waits for one."""
        self.scanner.scan(np.zeros(1), no_points()[None], 0.0)
        for watch in self.watches:
            self._read(watch, self.scanner.first)
        self.forget()

    def forget(self) -> None:
        self.scanner.reset()
        self.now += 2**20

    def _watch(self, index: int, name: str, model: Model, variant: Variant) -> Watch:
        names, bounds = self.scanner.features.names, variant.chain.bounds
        follower = PoseFollower(variant.held, names, bounds) if variant.held else None
        return Watch(index, name, model, variant, Reader(variant.readouts, names, bounds), follower)

    def _ready(self, watch: Watch, row: int, margin: float) -> bool:
        """Note that the watch is above its threshold, and say whether it may fire."""
        if self.now - watch.above_at > REARM_ROWS:
            watch.spent = False
        previous = watch.margin if self.now - watch.above_at == 1 else 0.0
        watch.above_at, watch.margin = self.now, margin
        if watch.spent or not is_moment(margin, previous):
            return False
        # A stroke that was half over when the last gesture fired is that same movement.
        rows = self.scanner.alignment(watch.index, row)[2].sum()
        watch.spent = self._holds(watch) or self.now - self._fired_at < max(rows / 2, _SHORTEST_INTERVAL_ROWS)
        return not watch.spent

    def _holds(self, watch: Watch) -> bool:
        return self.held is not None and (self.held[0].name, self.held[0].variant.arm) == (
            watch.name,
            watch.variant.arm,
        )

    def _fire(self, watch: Watch, row: int, logit: float) -> list[Event]:
        theta, sd, rows = self._read(watch, row)
        end = self.scanner.stamps.item(row, TICK)
        identity = watch.attempt.id if watch.attempt else next(self.ids)
        self._drop_attempt(watch)
        events = self.close()
        for other in self.watches:
            other.spent = True
        self._fired_at = self.now
        if watch.follower:
            watch.follower.begin(self.scanner.rows[row], theta, sd)
            self.held = watch, identity
        named = watch.model.named
        head = identity, self.person, watch.variant.arm, watch.name, named(theta), self._t
        return [
            *events,
            Detection(*head, named(sd), probability(logit), end - max(rows - 1, 1) / RATE_HZ, end),
        ]

    def _read(self, watch: Watch, row: int) -> tuple[Floats, Floats, float]:
        """θ, its standard deviation, and the stroke's length in rows."""
        _, theta, durations = self.scanner.alignment(watch.index, row)
        return *watch.reader.stroke(self.scanner.rows, row, theta, durations), float(durations.sum())

    def _hold(self, row: int, disabled: set[str], new_frame: bool) -> list[Event]:
        if self.held is None:
            return []
        watch = self.held[0]
        if watch.name in disabled or not (watch.follower and watch.follower.follow(self.scanner.rows[row])):
            return self._release()
        return self._hold_events(released=False) if new_frame else []

    def _release(self) -> list[Event]:
        events = self._hold_events(released=True)
        self.held = None
        return events

    def _hold_events(self, released: bool) -> list[Event]:
        if self.held is None or not (follower := self.held[0].follower):
            return []
        watch, identity = self.held
        theta, sd = watch.model.named(follower.theta), watch.model.named(follower.sd)
        return [Hold(identity, self.person, watch.variant.arm, watch.name, theta, self._t, sd, released)]

    def _advance(self, watch: Watch, row: int, progress: float, new_frame: bool) -> list[Event]:
        attempt = watch.attempt
        if attempt is None:
            if not _ANNOUNCED[0] <= progress < _ANNOUNCED[1] or not self._may_announce(watch):
                return []
            attempt = watch.attempt = _Attempt(next(self.ids), {}, 0.0, self.now)
            self._attempts += 1
        if progress > attempt.progress + 0.01:
            attempt.progress, attempt.advanced_at = progress, self.now
        elif progress < attempt.progress / 2 or self.now - attempt.advanced_at > _STALLED_ROWS:
            return self._cancel(watch)
        attempt.theta = watch.model.named(self._theta_so_far(watch, row))
        return [self._progress(watch, attempt, cancelled=False)] if new_frame else []

    def _may_announce(self, watch: Watch) -> bool:
        return (
            not self._holds(watch) and self.now - max(watch.cancelled_at, self._fired_at) > _STALLED_ROWS / 2
        )

    def _theta_so_far(self, watch: Watch, row: int) -> Floats:
        return self.scanner.alignment(watch.index, row)[1]

    def _cancel(self, watch: Watch) -> list[Event]:
        attempt = self._drop_attempt(watch)
        return [self._progress(watch, attempt, cancelled=True)] if attempt else []

    def _drop_attempt(self, watch: Watch) -> _Attempt | None:
        attempt, watch.attempt = watch.attempt, None
        if attempt:
            self._attempts -= 1
            watch.cancelled_at = self.now
        return attempt

    def _progress(self, watch: Watch, attempt: _Attempt, cancelled: bool) -> Progress:
        head = attempt.id, self.person, watch.variant.arm, watch.name, attempt.theta, self._t
        return Progress(*head, attempt.progress, cancelled)
