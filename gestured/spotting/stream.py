"""What the events of one stream share, whichever models are in use."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from gestured.model.model import Model, Variant
from gestured.motion.body import Arm
from gestured.support.arrays import Floats


class Gesture(NamedTuple):
    """One variant of one model, with its place among the scanner's."""

    place: int
    name: str
    model: Model
    variant: Variant


@dataclass(slots=True)
class Stream:
    #: The time of the newest frame.
    t: float = 0.0
    person: int = 0
    ids: Iterator[int] = field(default_factory=lambda: count(1))

    def fields(
        self, identity: int, gesture: Gesture, theta: Floats
    ) -> tuple[int, int, Arm, str, dict[str, float], float]:
        """The fields that every event of a gesture begins with."""
        return identity, self.person, gesture.variant.arm, gesture.name, gesture.model.named(theta), self.t
