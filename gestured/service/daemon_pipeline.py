"""The pipeline with what only a daemon has: settings that change, and a memory of its source."""

import logging
from typing import Any

from gestured.capture.source import Note
from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.motion.snapshot import Tuning
from gestured.protocol import messages
from gestured.screen.calibration_file import screen_for
from gestured.service.capture_process import Batch
from gestured.service.config import RecognitionSettings
from gestured.service.history import History
from gestured.service.pipeline import Pipeline, Sink
from gestured.service.setup import Setup, warm_pointer
from gestured.service.source_pitch import SourcePitch

log = logging.getLogger(__name__)

_STANDING_NOTES = ("zone", "simulator")


class DaemonPipeline(Pipeline):
    def __init__(self, setup: Setup, sink: Sink) -> None:
        super().__init__(warm_pointer(setup.models), sink)
        self.models = setup.models
        self.history = History()
        self.pitch = SourcePitch()
        #: The newest of each note that describes the source, which the status repeats.
        self.described: dict[str, dict[str, Any] | None] = dict.fromkeys(_STANDING_NOTES)
        self.skipped: tuple[str, ...] = ()
        self._configured = RecognitionSettings()
        self._disabled: set[str] = set()
        self._lacked: set[str] = set()
        self._logged_inactive: set[str] = set()
        self._configure(setup)

    def use(self, setup: Setup) -> None:
        """Swap in models and settings. What an app has set stays, unless the file changed that setting."""
        if setup.models is not self.models:
            self._publish(self._pointer.pass_on(self.recognizer.use(setup.models)))
            self._peaks = {}
        self._configure(setup)

    def push_arrival(self, frame: Frame) -> None:
        self.push(frame)
        self._remember(frame)

    def push_batch(self, batch: Batch) -> None:
        self.push_recording(batch.recording, batch.person)
        for frame in batch.recording:
            self._remember(frame)

    def change_source(self) -> None:
        self.lose()
        self.described, self.pitch, self.history = dict.fromkeys(_STANDING_NOTES), SourcePitch(), History()

    def note(self, note: Note) -> bool:
        """Returns whether the status has changed."""
        if note.topic in self.described:
            before, self.described[note.topic] = self.described[note.topic], dict(note.body)
            return before != note.body
        if self._sink.wants(note.topic):
            self.send(messages.Note, **{**note.body, "note": note.topic})
        return False

    def reload_screen(self) -> None:
        config = self._setup.config
        screen, reason = screen_for(config.screen.file, config.scheme)
        self._configure(self._setup._replace(screen=screen, screen_skipped=reason))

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
            | {"unseen": state.unseen}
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

    def _remember(self, frame: Frame) -> None:
        self.history.add(frame, Tuning(self.recognizer.sensitivity, tuple(sorted(self._disabled))))
        self.pitch.push(frame)

    def _configure(self, setup: Setup) -> None:
        wanted, config = setup.config.recognition, setup.config
        if wanted.sensitivity != self._configured.sensitivity:
            self.recognizer.sensitivity = wanted.sensitivity
        if wanted.disabled != self._configured.disabled:
            self._disabled = set(wanted.disabled)
        for name in setup.models:
            self.recognizer.enable(name, name not in self._disabled)
        self._configured, self.models, self.stamper.device = wanted, setup.models, config.device
        self._pointer.configure(config.screen, setup.screen)
        self._setup, self.screen_calibrated = setup, setup.screen is not None
        logged, self.skipped = self.skipped, tuple(filter(None, (*setup.skipped, setup.screen_skipped)))
        for reason in self.skipped:
            if reason not in logged:
                log.warning("running without a file: %s", reason)
        self._shapes = {
            name: {
                "parameters": [
                    messages.Parameter(name=p.name, low=p.low, high=p.high) for p in model.parameters
                ],
                "holds": model.holds,
            }
            for name, model in setup.models.items()
        }
