"""From frames to published messages: recognition, then the screen, then numbering."""

import logging
import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from pydantic import ValidationError

from gestured import events
from gestured.capture.source import Note
from gestured.config import RecognitionSettings
from gestured.errors import InputError
from gestured.motion.body import Frame, no_points
from gestured.motion.named_points import named_points
from gestured.protocol import messages
from gestured.protocol.stamping import Stamper
from gestured.screen.pointer import Pointer
from gestured.service.capture_process import Batch
from gestured.service.history import History
from gestured.service.publisher import Publisher
from gestured.service.setup import Setup, warm_recognizer

log = logging.getLogger(__name__)

_NO_SCORE = -1e30


class Pipeline:
    def __init__(self, setup: Setup, publisher: Publisher) -> None:
        self._publisher = publisher
        self.stamper = Stamper()
        self.recognizer = warm_recognizer(setup.models)
        self.models = setup.models
        self.history = History()
        self.frame: Frame | None = None
        self.zone: dict[str, Any] | None = None
        self.presence: dict[str, Any] = {"person": 0, "present": False, "t": None}
        self._peaks: dict[str, events.GestureState] = {}
        self._configured = RecognitionSettings()
        self._disabled: set[str] = set()
        self._lacked: set[str] = set()
        self._logged_inactive: set[str] = set()
        self._configure(setup)

    def use(self, setup: Setup) -> None:
        """Swap in models and settings. What an app has set stays, unless the file changed that setting."""
        if setup.models is not self.models:
            self._publish(self.recognizer.use(setup.models))
            self._peaks = {}
        self._configure(setup)

    def push(self, frame: Frame) -> None:
        self.frame = frame
        self._publish(self.recognizer.push(frame))
        # The events are on their way, so nothing below delays them.
        self.history.add(frame)
        if self._publisher.wants(messages.Skeleton.family):
            self.send(
                messages.Skeleton, t=frame.t, person=self.presence["person"], points=named_points(frame)
            )
        if self._publisher.wants(messages.Scores.family):
            self._keep_peaks()

    def push_batch(self, batch: Batch) -> None:
        frames = [frame._replace(person=batch.person) for frame in batch.recording] if batch.person else None
        if frames or self._pointer or self._publisher.wants(messages.Skeleton.family):
            for frame in frames or batch.recording:
                self.push(frame)
            return
        self._publish(self.recognizer.push_recording(batch.recording))
        for self.frame in batch.recording:
            self.history.add(self.frame)
        if self._publisher.wants(messages.Scores.family):
            self._keep_peaks()

    def lose(self) -> None:
        self._publish(self.recognizer.lose())

    def note(self, note: Note) -> None:
        if note.topic == "zone":
            self.zone = dict(note.body)
        elif self._publisher.wants(note.topic):
            self.send(messages.Note, **{**note.body, "note": note.topic})

    def enable(self, gesture: str, on: bool) -> None:
        if gesture not in self.models:
            raise InputError(
                f"there is no gesture {gesture[:80]!r}; the gestures are {', '.join(self.models)}"
            )
        self._disabled = self._disabled - {gesture} if on else self._disabled | {gesture}
        self.recognizer.enable(gesture, on)

    def gestures(self) -> dict[str, dict[str, Any]]:
        """The `gestures` of a status message."""
        return {
            name: self._shapes[name]
            | {"enabled": state.enabled, "active": state.active, "missing": state.missing}
            | {"detections": self.stamper.sent[f"{messages.Detection.family}.{name}"]}
            for name, state in self.recognizer.states().items()
        }

    def log_inactive(self) -> None:
        """Name, once, each gesture that lacks points on two calls in a row. Less is a flicker in tracking."""
        lacking = {
            name: state.missing for name, state in self.recognizer.states().items() if not state.active
        }
        for name in sorted((lacking.keys() & self._lacked) - self._logged_inactive):
            log.info("%s is inactive without %s", name, ", ".join(lacking[name]))
            self._logged_inactive.add(name)
        self._lacked = set(lacking)

    def send_scores(self) -> None:
        if self._peaks and self.frame:
            scores = {
                name: asdict(state) | {"score": state.score if math.isfinite(state.score) else _NO_SCORE}
                for name, state in self._peaks.items()
            }
            self._peaks = {}
            self.send(messages.Scores, t=self.frame.t, gestures=scores)

    def send(self, kind: type[messages.Message], /, **fields: Any) -> None:
        try:
            self._publisher.send(self.stamper.stamp(kind, **fields))
        except ValidationError as error:
            log.error("a %s message was unfit to publish: %s", kind.family, error)

    def _configure(self, setup: Setup) -> None:
        wanted, config = setup.config.recognition, setup.config
        if wanted.sensitivity != self._configured.sensitivity:
            self.recognizer.sensitivity = wanted.sensitivity
        if wanted.disabled != self._configured.disabled:
            self._disabled = set(wanted.disabled)
        for name in setup.models:
            self.recognizer.enable(name, name not in self._disabled)
        self._configured, self.models, self.stamper.device = wanted, setup.models, config.device
        self._pointer = Pointer(setup.screen, config.screen) if setup.screen else None
        self.screen_calibrated = self._pointer is not None
        self._shapes = {
            name: {
                "parameters": [
                    messages.Parameter(name=p.name, low=p.low, high=p.high) for p in model.parameters
                ],
                "holds": model.holds,
            }
            for name, model in setup.models.items()
        }

    def _publish(self, happened: Iterable[events.Event]) -> None:
        for event in happened:
            kind, fields = self.stamper.translate(event)
            if isinstance(event, events.Presence):
                self.presence = fields
            elif self._pointer and (
                position := self._pointer.follow(event, self.frame.points if self.frame else no_points())
            ):
                fields["screen"] = position._asdict()
            self.send(kind, **fields)
            if "screen" in fields and fields["screen"]["selected"]:
                self.send(messages.Select, **fields)

    def _keep_peaks(self) -> None:
        """A peak lasts a frame or two, which sampling ten times a second would miss."""
        for name, state in self.recognizer.states().items():
            if name not in self._peaks or state.confidence >= self._peaks[name].confidence:
                self._peaks[name] = state
