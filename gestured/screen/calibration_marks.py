"""The marks of a screen calibration, each taken once somebody has pointed at it steadily. It does no I/O."""

import math
from typing import NamedTuple

import numpy as np

from gestured.motion.body import ROW
from gestured.motion.directions import AZIMUTH, ELEVATION, Vector
from gestured.protocol.messages import Hold
from gestured.screen.geometry import Sighting, ray_origin
from gestured.support.arrays import Floats

FIRST_PLACE = ((0.5, 0.5), (0.15, 0.15), (0.85, 0.15), (0.85, 0.85), (0.15, 0.85))
SECOND_PLACE = ((0.85, 0.15), (0.15, 0.5), (0.85, 0.85))
_STEADY_S, _STEADY_DEG = 1.2, 2.5
#: An arm has left the last mark once it has turned by this much, and the person their place by this much.
_LEFT_DEG, _STEP_M = 1.5 * _STEADY_DEG, 0.3


class Prompt(NamedTuple):
    """The mark to point at, counted from 1. `dwell` rises to 1 while the arm is steady."""

    x: float
    y: float
    number: int
    of: int
    aside: bool
    must_step: bool
    dwell: float


class Marks:
    def __init__(self, two_places: bool) -> None:
        self.sightings: list[Sighting] = []
        self._places = FIRST_PLACE + SECOND_PLACE * two_places
        self._steady: list[Hold] = []
        self._stood_m = math.nan

    @property
    def done(self) -> bool:
        return len(self.sightings) >= len(self._places)

    @property
    def prompt(self) -> Prompt:
        taken, first = len(self.sightings), len(FIRST_PLACE)
        place, dwell = self._places[taken], round(self._dwell, 2)
        return Prompt(*place, taken + 1, len(self._places), taken >= first, taken == first, dwell)

    def skip_second_place(self) -> None:
        self._places = FIRST_PLACE

    def follow(self, hold: Hold, points: Floats) -> None:
        """Take a hold of `point`, with the body's points at that time."""
        origin = None if hold.released else ray_origin(points, hold.arm)
        if origin is None or not self._has_moved_on(hold, _standing_m(points, origin)):
            self._steady = []
            return
        first = self._steady[0] if self._steady else hold
        if first.id != hold.id or math.dist(_angles(first), _angles(hold)) > _STEADY_DEG:
            self._steady = []
        self._steady.append(hold)
        if self._dwell >= 1:
            # The arm is still arriving in the first third.
            angles = np.mean([_angles(each) for each in self._steady[len(self._steady) // 3 :]], axis=0)
            self.sightings.append(Sighting(*self._places[len(self.sightings)], origin, *angles.tolist()))
            self._steady, self._stood_m = [], _standing_m(points, origin)

    @property
    def _dwell(self) -> float:
        return (self._steady[-1].t - self._steady[0].t) / _STEADY_S if self._steady else 0.0

    def _has_moved_on(self, hold: Hold, standing_m: float) -> bool:
        if not self.sightings:
            return True
        if self.prompt.must_step:
            return abs(standing_m - self._stood_m) > _STEP_M
        last = self.sightings[-1]
        return math.dist(_angles(hold), (last.azimuth_deg, last.elevation_deg)) > _LEFT_DEG


def _angles(hold: Hold) -> tuple[float, float]:
    return hold.theta[AZIMUTH], hold.theta[ELEVATION]


def _standing_m(points: Floats, origin: Vector) -> float:
    """By the head if it is tracked, since changing arms is no step."""
    head_m = points.item(ROW["head"], 0)
    return head_m if math.isfinite(head_m) else origin[0]
