"""The pipeline with what only a daemon has: settings that change, and a memory of its source."""

import logging
from typing import Any

from gestured.capture.source import Note
from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.motion.checks.pitch import PitchEstimator
from gestured.motion.snapshot import Tuning
from gestured.protocol import messages
from gestured.screen.calibration_file import screen_for
from gestured.service.capture_process import Batch
from gestured.service.config import RecognitionSettings
from gestured.service.history import History
from gestured.service.pipeline import Pipeline, Sink
from gestured.service.resources import Resources, warm_pointer

log = logging.getLogger(__name__)

#: Notes that describe the source. They go into the status, and have no topic of their own.
_STATUS_NOTES = ("zone", "simulator")
#: The pitch is judged on more movement than a file's is, since a daemon sees every odd posture in the end.
_PITCH_LEAST_S, _PITCH_WINDOW_S = 5.0, 60.0


class DaemonPipeline(Pipeline):
    def __init__(self, resources: Resources, sink: Sink) -> None:
        super().__init__(warm_pointer(resources.models), sink)
        self.models = resources.models
        self._pitch_is_logged = False
        self._forget_source()
        self.skipped: tuple[str, ...] = ()
        self._configured = RecognitionSettings()
        self._disabled: set[str] = set()
        self._lacked: set[str] = set()
        self._logged_inactive: set[str] = set()
        self._configure(resources)

    def use(self, resources: Resources) -> None:
        """Swap in models and settings. What an app has set stays, unless the file changed that setting."""
        if resources.models is not self.models:
            self._publish(self._pointer.pass_on(self.recognizer.use(resources.models)))
            self._peaks = {}
        self._configure(resources)

    def push_arrival(self, frame: Frame) -> None:
        self.push(frame)
        self._remember(frame)

    def push_batch(self, batch: Batch) -> None:
        self.push_recording(batch.recording, batch.person)
        for frame in batch.recording:
            self._remember(frame)

    def change_source(self) -> None:
        self.lose()
        self._forget_source()

    def note(self, note: Note) -> bool:
        """Publish a note from the source, or keep it for the status. Returns whether the status changed."""
        if note.topic in self.status_notes:
            before, self.status_notes[note.topic] = self.status_notes[note.topic], dict(note.body)
            return before != note.body
        if self._sink.wants(note.topic):
            self.send(messages.Note, **{**note.body, "note": note.topic})
        return False

    def reload_screen(self) -> None:
        config = self._resources.config
        screen, reason = screen_for(config.screen.file, config.scheme)
        self._configure(self._resources._replace(screen=screen, screen_skipped=reason))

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
            name: {
                "parameters": self._parameters[name],
                "holds": self.models[name].holds,
                "enabled": state.enabled,
                "active": state.active,
                "missing": state.missing,
                "unseen": state.unseen,
                "detections": self.stamper.sent[f"{messages.Detection.family}.{name}"],
            }
            for name, state in self.recognizer.states().items()
        }

    def pitch_deg(self) -> float | None:
        """The `pitch_deg` of a status message. The first pitch that is found for a source is logged too."""
        pitch = self._pitch.pitch()
        if pitch and not self._pitch_is_logged:
            log.warning("%s", pitch)
            self._pitch_is_logged = True
        return pitch.deg if pitch else None

    def log_inactive(self) -> None:
        """Log each gesture once if it lacks points on two calls in a row, so that a flicker is not logged."""
        lacking = {
            name: state.missing for name, state in self.recognizer.states().items() if not state.active
        }
        for name in sorted((lacking.keys() & self._lacked) - self._logged_inactive):
            log.info("%s is inactive without %s", name, ", ".join(lacking[name]))
            self._logged_inactive.add(name)
        self._lacked = set(lacking)

    def _forget_source(self) -> None:
        self.history = History()
        self.status_notes: dict[str, dict[str, Any] | None] = dict.fromkeys(_STATUS_NOTES)
        self._pitch = PitchEstimator(_PITCH_LEAST_S, _PITCH_WINDOW_S)
        self._pitch_is_logged = False

    def _remember(self, frame: Frame) -> None:
        self.history.add(frame, Tuning(self.recognizer.sensitivity, tuple(sorted(self._disabled))))
        self._pitch.push(frame)

    def _configure(self, resources: Resources) -> None:
        wanted, config = resources.config.recognition, resources.config
        if wanted.sensitivity != self._configured.sensitivity:
            self.recognizer.sensitivity = wanted.sensitivity
        if wanted.disabled != self._configured.disabled:
            self._disabled = set(wanted.disabled)
        for name in resources.models:
            self.recognizer.enable(name, name not in self._disabled)
        self._configured, self.models, self.stamper.device = wanted, resources.models, config.device
        self._pointer.configure(config.screen, resources.screen)
        self._resources, self.screen_calibrated = resources, resources.screen is not None
        logged, self.skipped = (
            self.skipped,
            tuple(filter(None, (*resources.skipped, resources.screen_skipped))),
        )
        for reason in self.skipped:
            if reason not in logged:
                log.warning("running without a file: %s", reason)
        self._parameters = {
            name: [messages.Parameter(name=p.name, low=p.low, high=p.high) for p in model.parameters]
            for name, model in resources.models.items()
        }
