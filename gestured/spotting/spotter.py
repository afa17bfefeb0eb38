"""From the trigger's decisions to events, with nothing left open."""

import math
from collections.abc import Mapping

import numpy as np

from gestured.model.model import Model
from gestured.motion.body import no_points
from gestured.motion.features import FRAME, RATE_HZ, TICK
from gestured.spotting.events import Detection, Event
from gestured.spotting.gesture import Gesture, Stamp
from gestured.spotting.holding import Holding
from gestured.spotting.progress import Announcer
from gestured.spotting.scanner import Scanner
from gestured.spotting.trigger import NOBODY, Trigger
from gestured.spotting.verifier import FIRE, LENGTH, probability


class Spotter:
    """After each scan the caller calls `decide`, and then `step` on the rows that need it."""

    def __init__(self, models: Mapping[str, Model], steps: int, last_id: int) -> None:
        entries = [(name, model, variant) for name, model in models.items() for variant in model.variants]
        self.gestures = [Gesture(place, *entry) for place, entry in enumerate(entries)]
        self.scanner = Scanner([gesture.variant for gesture in self.gestures], steps)
        self.trigger = Trigger([gesture.variant.rearm_rows for gesture in self.gestures])
        self.announcer = Announcer(self.scanner, last_id)
        self.holding: Holding | None = None
        self._holdings = [
            Holding(gesture, pose, self.scanner.columns) if (pose := gesture.variant.held) else None
            for gesture in self.gestures
        ]
        self._stamp = Stamp(0, 0.0)
        self._decisions = np.empty((len(self.scanner.predictions), 2), np.int64)
        self._warm()

    @property
    def busy(self) -> bool:
        """Whether every row needs a `step`, because something is open."""
        return bool(self.holding or self.announcer.busy)

    def tune(self, threshold: float, disabled: set[str]) -> None:
        self.trigger.thresholds[:] = [math.inf if g.name in disabled else threshold for g in self.gestures]

    def decide(self) -> bool:
        """Run the trigger over the scanner's new rows. False if it chose nothing on any of them."""
        scanner = self.scanner
        return self.trigger.push(scanner.predictions[: scanner.end - scanner.first], self._decisions)

    def step(self, row: int, person: int) -> list[Event]:
        """The events of one of the scanner's new rows."""
        scanner, holding = self.scanner, self.holding
        stamp = Stamp(person, scanner.stamps.item(row, FRAME))
        # A slow source completes several rows with one frame, and is reported on only once.
        new_frame, self._stamp = stamp != self._stamp, stamp
        winner, leader = self._decisions[row - scanner.first].tolist()
        if winner != NOBODY and (events := self._fire(self.gestures[winner], row)):
            return events
        if holding:
            if not (self._is_on(holding.gesture) and holding.follow(scanner.rows[row])):
                return self._release()
            return [holding.event(stamp, released=False)] if new_frame else []
        if (announced := self.announcer.announced) and not self._is_on(announced):
            return self.close()
        progress = self.announcer.follow(None if leader == NOBODY else self.gestures[leader], row, stamp)
        return [event for event in progress if new_frame or event.cancelled]

    def close(self) -> list[Event]:
        """Cancel and release whatever is open."""
        return [*self.announcer.cancel(self._stamp), *self._release()]

    def forget(self) -> None:
        self.scanner.reset()
        self.trigger.reset()

    def _is_on(self, gesture: Gesture) -> bool:
        return bool(self.trigger.thresholds[gesture.place] < math.inf)

    def _warm(self) -> None:
        """Compile or load every kernel now, so that no frame waits for one."""
        self.scanner.scan(np.zeros(1), no_points()[None])
        self.decide()
        self.scanner.rows[self.scanner.first] = 0
        self.scanner.read(max(self.gestures, key=lambda g: len(g.variant.readouts)).place, self.scanner.first)
        self.forget()

    def _fire(self, gesture: Gesture, row: int) -> list[Event]:
        """Nothing if the gesture is still held, or if its θ is well outside the trained range."""
        scanner = self.scanner
        reading = scanner.read(gesture.place, row)
        if not reading.plausible or (self.holding and self.holding.gesture is gesture):
            return []
        identity = self.announcer.complete(gesture)
        events = self.close()
        self.holding = self._holdings[gesture.place]
        if self.holding:
            self.holding.begin(identity, reading, scanner.rows[row])
        prediction = scanner.predictions[row - scanner.first, gesture.place].tolist()
        end = scanner.stamps.item(row, TICK)
        start = end - max(prediction[LENGTH] - 1, 1) / RATE_HZ
        fields = gesture.fields(identity, reading.theta, self._stamp)
        sd = gesture.model.named(reading.sd)
        return [*events, Detection(*fields, sd, probability(prediction[FIRE]), start, end)]

    def _release(self) -> list[Event]:
        holding, self.holding = self.holding, None
        return [holding.event(self._stamp, released=True)] if holding else []
