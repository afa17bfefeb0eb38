"""What is known to happen in a recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gestured.errors import InputError
from gestured.motion.recording import Recording


@dataclass(frozen=True)
class Label:
    """One performance of a gesture. `start == end` marks only the moment at which it should fire."""

    gesture: str
    start: float
    end: float
    theta: Mapping[str, float] = field(default_factory=dict)
    #: Where the label came from, for messages: "labels.csv line 7".
    origin: str = ""
    #: For a gesture that goes on as long as one likes, such as a wave: when enough of it has been seen.
    evident: float | None = None


@dataclass(frozen=True, eq=False)
class Take:
    """A recording with all of its labels. Time outside the labels is other movement."""

    name: str
    recording: Recording
    labels: tuple[Label, ...] = ()
    subject: str = ""

    def __post_init__(self) -> None:
        for label in self.labels:
            check_unambiguous(self.name, self.recording, label.start, label.end, label.origin)


def check_unambiguous(file: str, recording: Recording, start: float, end: float, origin: str = "") -> None:
    """Refuse a label whose times occur twice in the recording, as when two takes are pasted in one file."""
    t, restarts = recording.t, recording.restarts
    if not len(restarts):
        return
    firsts, lasts = t[np.append(0, restarts)], t[np.append(restarts, len(t)) - 1]
    (runs,) = np.nonzero((firsts <= end) & (lasts >= start))
    if len(runs) > 1:
        frame = restarts[runs[1] - 1]
        raise InputError(
            f"{origin}{': ' if origin else ''}the clock of {file} starts again at frame {frame + 1}, where t "
            f"goes from {t[frame - 1]} back to {t[frame]}, so the label from {start} to {end} fits more than "
            "one part of it; split the recording there into one file for each take, or shift the later "
            "times and their labels so that t keeps rising"
        )
