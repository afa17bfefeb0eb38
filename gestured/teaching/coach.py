"""Prompts one take after another, timed by the frames themselves, and saves each as it ends."""

import math
from typing import Literal, NamedTuple

import numpy as np

from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.motion.labels import Label
from gestured.motion.recording import Recording
from gestured.teaching.stroke import find_stroke
from gestured.teaching.takes import TakeFolder

Phase = Literal["waiting", "countdown", "go", "relax", "other", "done"]

_COUNTDOWN_S = 3.0
_RELAX_S = 2.0
_OTHER_MOVEMENT_S = 15.0
#: People start a little before the countdown ends.
_EARLY_S = 0.4
#: A take starts again after this long with nobody in view.
_LONGEST_GAP_S = 1.0


class Cue(NamedTuple):
    """What the teacher is to do now. `theta` is None for the take of other movement."""

    phase: Phase
    instruction: str
    theta: dict[str, float] | None
    seconds_left: int
    #: Takes of the gesture that are saved, and how many are wanted.
    made: int
    wanted: int
    #: Why the last take has to be made again.
    remark: str


class Coach:
    def __init__(self, takes: TakeFolder) -> None:
        self._takes = takes
        self._frames: list[Frame] = []
        self._remark = ""
        self._plan()

    def push(self, frame: Frame) -> Cue:
        seen = bool(np.isfinite(frame.points).any())
        if self._frames:
            last = self._frames[-1]
            if not 0 < frame.t - last.t <= _LONGEST_GAP_S or (seen and frame.person != last.person):
                self.lose()
        if seen and self._script:
            self._frames.append(frame)
            if frame.t - self._frames[0].t >= sum(seconds for _, seconds, _ in self._script):
                self._save()
        return self.cue

    def lose(self) -> None:
        """Tracking was interrupted, so the take under way starts again."""
        if self._frames:
            self._frames, self._remark = [], "Tracking was lost, so that take starts again."

    @property
    def cue(self) -> Cue:
        phase, seconds_left, instruction = self._step()
        made, wanted = len(self._takes.labels), self._takes.lesson.takes
        return Cue(phase, instruction, self._theta, math.ceil(seconds_left), made, wanted, self._remark)

    def _step(self) -> tuple[Phase, float, str]:
        if not self._script:
            return "done", 0, "That is all"
        if self._frames:
            left_s = self._frames[0].t - self._frames[-1].t
            for phase, seconds, instruction in self._script:
                left_s += seconds
                if left_s > 0:
                    return phase, left_s, instruction
        return "waiting", 0, "Step into view"

    def _plan(self) -> None:
        lesson, labels = self._takes.lesson, self._takes.labels
        self._theta: dict[str, float] | None = None
        self._script: list[tuple[Phase, float, str]] = []
        if len(labels) < lesson.takes:
            self._theta = lesson.next_theta([label.theta for label in labels])
            self._script = [
                ("countdown", _COUNTDOWN_S, "Get ready"),
                ("go", lesson.seconds, "Make the gesture, and freeze where it ends"),
                ("relax", _RELAX_S, "Relax"),
            ]
        elif not self._takes.has_other_movement:
            self._script = [("other", _OTHER_MOVEMENT_S, "Now move about freely: anything but the gesture")]

    def _save(self) -> None:
        recording, self._frames, self._remark = Recording.of(self._frames), [], ""
        recording = Recording(recording.t - recording.t[0], recording.points)
        label = None
        if self._theta is not None:
            allowed = recording.between(_COUNTDOWN_S - _EARLY_S, _COUNTDOWN_S + self._takes.lesson.seconds)
            try:
                label = Label(self._takes.lesson.name, *find_stroke(allowed), self._theta)
            except InputError as error:
                self._remark = f"Once more: {error}."
                return
        self._takes.add(recording, label)
        self._plan()
