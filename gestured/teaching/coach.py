"""Prompts one take after another, timed by the frames themselves, and saves each as it ends."""

import math
from collections.abc import Iterable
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
        #: When each phase of the take under way began.
        self._began: list[float] = []
        self._remark = ""
        self._plan()

    def push(self, frames: Iterable[Frame]) -> Cue:
        """Take the frames that have come since the last cue.

        A phase begins with the newest of them, so a busy computer never shortens or skips a prompt.
        """
        for frame in frames:
            self._add(frame)
        if self._frames and (not self._began or self._left_s() <= 0):
            self._began.append(self._frames[-1].t)
            if len(self._began) > len(self._script):
                self._save()
        return self.cue

    def lose(self) -> None:
        """Tracking was interrupted, so the take under way starts again."""
        if self._frames:
            self._restart("Tracking was lost, so that take starts again.")

    @property
    def cue(self) -> Cue:
        phase: Phase
        if self._began:
            phase, _, instruction = self._script[len(self._began) - 1]
        else:
            phase, instruction = ("waiting", "Step into view") if self._script else ("done", "That is all")
        seconds_left = math.ceil(self._left_s()) if self._began else 0
        made, wanted = len(self._takes.labels), self._takes.lesson.takes
        return Cue(phase, instruction, self._theta, seconds_left, made, wanted, self._remark)

    def _add(self, frame: Frame) -> None:
        seen = bool(np.isfinite(frame.points).any())
        if self._frames:
            last = self._frames[-1]
            if not 0 <= frame.t - last.t <= _LONGEST_GAP_S or (seen and frame.person != last.person):
                self.lose()
        if seen and self._script and not (self._frames and frame.t == self._frames[-1].t):
            self._frames.append(frame)

    def _left_s(self) -> float:
        return self._script[len(self._began) - 1][1] - (self._frames[-1].t - self._began[-1])

    def _restart(self, remark: str) -> None:
        self._frames, self._began, self._remark = [], [], remark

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
        recording, origin = Recording.of(self._frames), self._frames[0].t
        recording = Recording(recording.t - origin, recording.points)
        label, remark, newest = None, "", self._frames[-1]
        try:
            if self._theta is not None:
                _, go, relax, _ = (t - origin for t in self._began)
                stroke = find_stroke(recording.between(go - _EARLY_S, relax))
                label = Label(self._takes.lesson.name, *stroke, self._theta)
        except InputError as error:
            remark = f"Once more: {error}."
        else:
            self._takes.add(recording, label)
            self._plan()
        self._restart(remark)
        self.push([newest])  # The next countdown starts at once.
