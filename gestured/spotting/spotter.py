"""The rules that turn verdicts into events: once per gesture, one winner, and nothing left open."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from gestured.events import Detection, Event, Progress
from gestured.model.model import Model
from gestured.motion.body import no_points
from gestured.motion.features import FRAME, RATE_HZ, TICK
from gestured.spotting.holding import Holding
from gestured.spotting.moment import is_moment, probability
from gestured.spotting.progress import Announcer
from gestured.spotting.readout import Reader
from gestured.spotting.scanner import Scanner
from gestured.spotting.watch import NEVER, Now, Watch

_SHORTEST_INTERVAL_ROWS = 9
#: Counting this many rows at once puts every remembered moment long ago.
_AGES_ROWS = 2**20


class Spotter:
    """The caller counts each of the scanner's rows in `now`, and calls `step` on those that need it."""

    def __init__(self, models: Mapping[str, Model], now: Now, ids: Iterator[int], steps: int) -> None:
        entries = [(name, model, variant) for name, model in models.items() for variant in model.variants]
        self.scanner = Scanner([variant for _, _, variant in entries], steps)
        names = self.scanner.features.names
        self.watches = [
            Watch(index, name, model, variant, Reader(variant.readouts, names, variant.chain.bounds))
            for index, (name, model, variant) in enumerate(entries)
        ]
        self.announcer = Announcer(self.scanner, now, ids)
        self.holding: Holding | None = None
        self._now = now
        self._fired_at = NEVER
        self._warm()

    @property
    def busy(self) -> bool:
        """Whether every row needs a `step`, because something is open."""
        return bool(self.announcer.attempts or self.holding)

    def step(self, row: int, floor: float, disabled: set[str]) -> list[Event]:
        """The events of one of the scanner's new rows."""
        now, scanner, attempts = self._now, self.scanner, self.announcer.attempts
        t = scanner.stamps.item(row, FRAME)
        new_frame, now.row, now.t = t != now.t, row, t
        held = self.holding.watch if self.holding else None
        announced: list[Progress] = []
        winner, best = None, floor
        verdicts = scanner.verdicts[row - scanner.first].tolist()
        for watch, (logit, progress) in zip(self.watches, verdicts, strict=True):
            if disabled and watch.name in disabled:
                logit, progress = -math.inf, 0.0
            if logit > floor and self._ready(watch, logit - floor, watch is held) and logit > best:
                winner, best = watch, logit
            if (progress and not held) or watch in attempts:
                announced += self.announcer.follow(watch, progress)
        # A slow source completes several rows with one frame, and is reported on only once.
        events: list[Event] = [event for event in announced if new_frame or event.cancelled]
        if winner:
            return events + self._fire(winner, best)
        if self.holding and (self.holding.watch.name in disabled or not self.holding.follow()):
            return events + self._release()
        return [*events, self.holding.event(released=False)] if self.holding and new_frame else events

    def close(self) -> list[Event]:
        """Cancel and release whatever is open."""
        return [*self.announcer.cancel(*self.watches), *self._release()]

    def forget(self) -> None:
        self.scanner.reset()
        self._now.count += _AGES_ROWS

    def _warm(self) -> None:
        """Compile or load every kernel now, so that no frame waits for one."""
        self.scanner.scan(np.zeros(1), no_points()[None], 0.0)
        row = self.scanner.first
        for watch in self.watches:
            watch.reader.stroke(self.scanner.rows, row, self.scanner.alignment(watch.index, row))
        self.forget()

    def _ready(self, watch: Watch, margin: float, held: bool) -> bool:
        """Note that the watch is above its threshold, and say whether it may fire."""
        count = self._now.count
        if count - watch.above_at > watch.variant.verifier.rearm_rows:
            watch.spent = False
        previous = watch.margin if count - watch.above_at == 1 else 0.0
        watch.above_at, watch.margin = count, margin
        if watch.spent or not is_moment(margin, previous):
            return False
        # A stroke that was half over when the last gesture fired is that same movement.
        rows = self.scanner.alignment(watch.index, self._now.row).durations.sum()
        watch.spent = held or count - self._fired_at < max(rows / 2, _SHORTEST_INTERVAL_ROWS)
        return not watch.spent

    def _fire(self, watch: Watch, logit: float) -> list[Event]:
        now, scanner = self._now, self.scanner
        alignment = scanner.alignment(watch.index, now.row)
        theta, sd = watch.reader.stroke(scanner.rows, now.row, alignment)
        identity = self.announcer.complete(watch)
        events = self.close()
        for rival in self.watches:
            rival.spent = True
        self._fired_at = now.count
        if watch.variant.held:
            self.holding = Holding(watch, watch.variant.held, scanner, now, identity, theta, sd)
        end = scanner.stamps.item(now.row, TICK)
        start = end - max(float(alignment.durations.sum()) - 1, 1) / RATE_HZ
        fields = watch.event_fields(identity, theta, now)
        return [*events, Detection(*fields, watch.model.named(sd), probability(logit), start, end)]

    def _release(self) -> list[Event]:
        holding, self.holding = self.holding, None
        return [holding.event(released=True)] if holding else []
