"""Which gesture an event is about, and whose it is."""

from typing import NamedTuple

from gestured.model.model import Model, Variant
from gestured.motion.body import Arm
from gestured.support.arrays import Floats


class Stamp(NamedTuple):
    """Who is there, and the time of the newest frame."""

    person: int
    t: float


class Gesture(NamedTuple):
    """One variant of one model, with its place among the scanner's."""

    place: int
    name: str
    model: Model
    variant: Variant

    def fields(
        self, identity: int, theta: Floats, stamp: Stamp
    ) -> tuple[int, int, Arm, str, dict[str, float], float]:
        """The fields that every event of a gesture begins with."""
        return identity, stamp.person, self.variant.arm, self.name, self.model.named(theta), stamp.t
