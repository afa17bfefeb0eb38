"""Recorded people who follow a lesson's cues, in front of a real daemon."""

import time

from gestured.motion.labels_file import TakeReader
from gestured.motion.recording_file import read_recording
from tests.service.harness import START_S

_FRAME_S = 1 / 30


def clips(folder, gesture, prefix="", most=None, around_s=0.0):
    """A data set's performances of a gesture, from the files whose names begin so."""
    reader = TakeReader(folder / "labels.csv")
    rows = [row for row in reader.rows if row.gesture == gesture and row.file.startswith(prefix)][:most]
    return [read_recording(row.path).between(row.span[0] - around_s, row.span[1] + around_s) for row in rows]


class Performer:
    """Plays at once what each cue calls for, and then waits for the next in slow motion.

    `phase` is a function that reads the cue from the page or the terminal.
    """

    def __init__(self, tracker, phase):
        self._tracker, self._phase = tracker, phase

    def take(self, clip, seconds=3.0):
        """Perform when told to, and return the phase that follows: relax or again."""
        self.get_ready(clip)
        self._tracker.play(clip.held(0.2, max(seconds - 0.2 - (clip.t[-1] - clip.t[0]), 0)))
        return self._until("relax", "again")

    def get_ready(self, clip):
        self._relax()
        self._tracker.stay(_FRAME_S, clip.points[0])
        self._until("countdown")
        self._tracker.stay(3.0)
        self._until("go")

    def other_movement(self, clips):
        self._relax()
        self._until("other")
        for clip in clips:
            if self._phase() == "other":
                self._tracker.play(clip)
        self._until("done")

    def _relax(self):
        if self._phase() in ("relax", "again"):
            self._tracker.stay(2.0)

    def _until(self, *phases):
        """One more frame then starts the phase's clock."""
        deadline = time.monotonic() + START_S
        while (phase := self._phase()) not in phases:
            assert time.monotonic() < deadline, f"the cue stays at {phase}, and not {phases}"
            self._tracker.stay(2 * _FRAME_S)
        self._tracker.stay(_FRAME_S)
        return phase
