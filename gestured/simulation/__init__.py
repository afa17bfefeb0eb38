"""A seeded, kinematic person who gestures among everyday movement, seen through an imperfect tracker."""

from gestured.simulation.gestures import BUNDLED, REPERTOIRE, enact
from gestured.simulation.grips import GRIPS, Finger, Grip, apart
from gestured.simulation.person import Person
from gestured.simulation.scene import Scene, perform
from gestured.simulation.signs import pinch_and_carry, show
from gestured.simulation.tracker import Tracker

__all__ = [
    "BUNDLED",
    "GRIPS",
    "REPERTOIRE",
    "Finger",
    "Grip",
    "Person",
    "Scene",
    "Tracker",
    "apart",
    "enact",
    "perform",
    "pinch_and_carry",
    "show",
]
