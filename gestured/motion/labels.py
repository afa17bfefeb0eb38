"""What is known to happen in a recording."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gestured.motion.recording import Recording
from gestured.motion.restarts import check_unambiguous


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
