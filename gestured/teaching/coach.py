"""Prompts one take after another, on the frames' clock. A take is on the disk before its ✓ is shown."""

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

Phase = Literal["waiting", "countdown", "go", "relax", "again", "other", "done"]

_INSTRUCTIONS: dict[Phase, str] = {
    "waiting": "Step into view",
    "countdown": "Get ready",
    "go": "Make the gesture, and freeze where it ends",
    "relax": "Relax",
    "again": "That one did not count",
    "other": "Now move about freely: anything but the gesture",
    "done": "That is all",
}
_LASTS_S: dict[Phase, float] = {"countdown": 3.0, "relax": 2.0, "again": 2.0, "other": 15.0}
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
    #: Takes of the gesture that are saved, the number of this one, and how many are wanted.
    made: int
    take: int
    wanted: int
    #: Why the last take has to be made again.
    remark: str


class Coach:
    def __init__(self, takes: TakeFolder) -> None:
        self._takes = takes
        self._remark = ""
        #: On the frames' clock, when the phase's time began to run. Infinite until it has.
        self._timed_from = math.inf
        #: How far into the take "Go" was given.
        self._go_s = 0.0
        self._plan()

    def push(self, frames: Iterable[Frame]) -> Cue:
        """Take the frames that have come since the last cue.

        A phase's time runs from the first frames after its cue was given out, so a busy computer never
        shortens or skips a prompt.
        """
        for frame in frames:
            self._add(frame)
        if self._frames:
            self._timed_from = min(self._timed_from, self._frames[-1].t)
            if self._left_s() <= 0:
                self._advance()
        return self.cue

    def lose(self) -> None:
        """Tracking was interrupted. A take that is not saved yet starts again."""
        if self._phase in ("countdown", "go", "other"):
            self._remark = "Tracking was lost, so that take starts again."
        self.finish()

    def finish(self) -> None:
        """Add to a saved take what followed it: training learns from the way back to rest."""
        if self._phase == "relax":
            self._takes.lengthen(self._recording())
        self._plan()

    @property
    def cue(self) -> Cue:
        phase, made, wanted = self._phase, len(self._takes.labels), self._takes.lesson.takes
        left_s, take = math.ceil(self._left_s()), made + (phase != "relax")
        return Cue(phase, _INSTRUCTIONS[phase], self._theta, left_s, made, take, wanted, self._remark)

    def _add(self, frame: Frame) -> None:
        seen = bool(np.isfinite(frame.points).any())
        if self._frames:
            last = self._frames[-1]
            if not 0 <= frame.t - last.t <= _LONGEST_GAP_S or (seen and frame.person != last.person):
                self.lose()
        if seen and self._phase != "done" and not (self._frames and frame.t == self._frames[-1].t):
            self._frames.append(frame)

    def _left_s(self) -> float:
        lasts_s = self._takes.lesson.seconds if self._phase == "go" else _LASTS_S.get(self._phase, 0.0)
        return lasts_s - (max(self._frames[-1].t - self._timed_from, 0) if self._frames else 0)

    def _plan(self) -> None:
        lesson, labels = self._takes.lesson, self._takes.labels
        lacking = len(labels) < lesson.takes
        self._theta = lesson.next_theta([label.theta for label in labels]) if lacking else None
        self._frames: list[Frame] = []
        self._enter("done" if self._takes.is_complete else "waiting")

    def _enter(self, phase: Phase) -> None:
        self._phase, self._timed_from = phase, math.inf

    def _advance(self) -> None:
        newest = self._frames[-1]
        match self._phase:
            case "waiting":
                self._enter("other" if self._theta is None else "countdown")
            case "countdown":
                self._go_s, self._remark = newest.t - self._frames[0].t, ""
                self._enter("go")
            case "go":
                self._judge()
            case _:
                if self._phase == "other":
                    self._takes.add(self._recording(), None)
                    self._remark = ""
                self.finish()
                self.push([newest])  # The next countdown starts at once.

    def _judge(self) -> None:
        recording = self._recording()
        try:
            stroke = find_stroke(recording.between(self._go_s - _EARLY_S, math.inf))
        except InputError as error:
            self._remark = f"Once more: {error}."
            self._enter("again")
        else:
            self._takes.add(recording, Label(self._takes.lesson.name, *stroke, self._theta or {}))
            self._enter("relax")

    def _recording(self) -> Recording:
        recording = Recording.of(self._frames)
        return Recording(recording.t - recording.t[0], recording.points)
