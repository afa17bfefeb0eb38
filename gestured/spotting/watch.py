"""One variant of one gesture, as the spotter follows it."""

from dataclasses import dataclass

from gestured.arrays import Floats
from gestured.model.model import Model, Variant
from gestured.motion.body import Arm
from gestured.spotting.readout import Reader

#: Moments are counts of rows, and this one is long ago.
NEVER = -(2**62)


@dataclass(slots=True)
class Now:
    """Where the stream stands."""

    #: Rows so far.
    count: int = 0
    #: The newest row's place in the scanner, and the time of the frame that completed it.
    row: int = 0
    t: float = 0.0
    person: int = 0


@dataclass(slots=True, eq=False)
class Watch:
    index: int
    name: str
    model: Model
    variant: Variant
    reader: Reader
    #: When its logit was last above the threshold, and by how much.
    above_at: int = NEVER
    margin: float = 0.0
    #: Whether the movement that holds it above the threshold has already fired a gesture.
    spent: bool = False

    def event_fields(
        self, identity: int, theta: Floats, now: Now
    ) -> tuple[int, int, Arm, str, dict[str, float], float]:
        """The fields that every event of a gesture begins with."""
        return identity, now.person, self.variant.arm, self.name, self.model.named(theta), now.t
