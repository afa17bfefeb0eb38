"""Frames in, events out. The daemon and the offline commands both run this."""

from collections.abc import Mapping

import numpy as np

from gestured.errors import InputError
from gestured.model.model import Model
from gestured.motion.body import Frame, no_points, with_every_row
from gestured.motion.features import FRAME, RATE_HZ, SEEN, as_kernel_input
from gestured.motion.recording import Recording
from gestured.spotting.events import Event, GestureState, Presence
from gestured.spotting.explain import explain
from gestured.spotting.hands import HandShapes
from gestured.spotting.scanner import BATCH_FRAMES
from gestured.spotting.spotter import Spotter
from gestured.support.arrays import Floats

_ABSENT_ROWS = round(1.0 * RATE_HZ)
#: How far the threshold moves, in logits, as sensitivity goes from 0 to 1.
_SENSITIVITY_SPAN = 8.0


class Recognizer:
    """Spots gestures in one stream of frames.

    `steps` EM steps in θ are taken on each frame. One is enough, since θ is carried from frame to frame.
    """

    def __init__(self, models: Mapping[str, Model], *, steps: int = 1) -> None:
        self._steps = steps
        self._hands = HandShapes()
        self._disabled: set[str] = set()
        self._threshold = 0.0
        self._spotter = self._build(models, last_id=0)
        self._t, self._points = np.zeros(1), no_points()[None]
        self._source_person = 0
        self._unseen_rows = 0
        self.models = dict(models)
        self.present = False
        #: Counts the people who have stepped up.
        self.person = 0

    @property
    def sensitivity(self) -> float:
        """From 0, which fires least, to 1. Models are trained for 0.5."""
        return 0.5 - self._threshold / _SENSITIVITY_SPAN

    @sensitivity.setter
    def sensitivity(self, value: float) -> None:
        if not 0 <= value <= 1:
            raise InputError(f"sensitivity runs from 0 to 1, but is {value}")
        self._threshold = (0.5 - value) * _SENSITIVITY_SPAN
        self._spotter.tune(self._threshold, self._disabled)

    def enable(self, name: str, on: bool = True) -> None:
        """Switch a gesture on or off. Whatever it has open ends on the next frame."""
        if name not in self.models:
            raise InputError(f"there is no gesture {name!r}; the gestures are {', '.join(self.models)}")
        (self._disabled.discard if on else self._disabled.add)(name)
        self._spotter.tune(self._threshold, self._disabled)

    def use(self, models: Mapping[str, Model]) -> list[Event]:
        """Swap in other models. The window starts empty."""
        spotter = self._build(models, self._spotter.announcer.last_id)
        events = self._spotter.close()
        self._spotter, self.models = spotter, dict(models)
        self._disabled &= set(models)
        return events

    def push(self, frame: Frame) -> list[Event]:
        left: list[Event] = []
        if frame.person != self._source_person:
            left, self._source_person = self.lose(), frame.person
        self._t[0], self._points[0] = frame.t, with_every_row(frame.points)
        events = left + self._scan(self._t, self._points)
        if self._hands.watch(self._t, self._points):
            events += self._hands.changes(self.person, self._t.item())
        return events

    def push_recording(self, recording: Recording) -> list[Event]:
        """The same events as pushing each frame, sooner."""
        t, points = as_kernel_input(recording)
        events: list[Event] = []
        at = 0
        while at < len(t):
            # A batch ends where a hand changes its shape, which keeps the events in order.
            changed = self._hands.watch(t[at : at + BATCH_FRAMES], points[at : at + BATCH_FRAMES])
            end = at + (changed or BATCH_FRAMES)
            events += self._scan(t[at:end], points[at:end])
            if changed:
                events += self._hands.changes(self.person, t.item(end - 1))
            at = end
        self._t[:] = t[-1:] if len(t) else self._t
        return events

    def lose(self) -> list[Event]:
        """Tracking has ended: close whatever is open, and forget the person."""
        t = self._t.item()
        events = [*self._spotter.close(), *self._hands.close(self.person, t), *self._notice(False, t)]
        self._spotter.forget()
        return events

    def states(self) -> dict[str, GestureState]:
        return explain(self._spotter, self._threshold, self._disabled, self.present)

    def _build(self, models: Mapping[str, Model], last_id: int) -> Spotter:
        if not models:
            raise InputError("there are no models to recognise with")
        spotter = Spotter(models, self._steps, last_id)
        spotter.tune(self._threshold, self._disabled)
        return spotter

    def _scan(self, t: Floats, points: Floats) -> list[Event]:
        spotter, scanner = self._spotter, self._spotter.scanner
        events: list[Event] = []
        if not scanner.scan(t, points):
            return events
        eventful = spotter.decide()
        for row in range(scanner.first, scanner.end):
            self._unseen_rows = 0 if scanner.stamps.item(row, SEEN) else self._unseen_rows + 1
            if self._unseen_rows == (_ABSENT_ROWS if self.present else 0):
                events += self._notice(not self.present, scanner.stamps.item(row, FRAME))
            if eventful or spotter.busy:
                events += spotter.step(row, self.person)
        return events

    def _notice(self, present: bool, t: float) -> list[Event]:
        if present == self.present:
            return []
        self.present = present
        self.person += present
        return [Presence(self.person, present, t)]
