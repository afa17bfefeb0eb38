"""A seeded, kinematic person who gestures among everyday movement, seen through an imperfect tracker."""

from gestured.simulation.gestures import BUNDLED, REPERTOIRE, enact
from gestured.simulation.person import Person
from gestured.simulation.scene import Scene, perform
from gestured.simulation.tracker import Tracker

__all__ = ["BUNDLED", "REPERTOIRE", "Person", "Scene", "Tracker", "enact", "perform"]
