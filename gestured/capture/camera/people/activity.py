"""Whether somebody is using the kiosk, going by their hands."""

import math
from collections.abc import Sequence

import numpy as np

from gestured.capture.camera.people.pose import SHOULDERS, VISIBLE, WRISTS, Pose
from gestured.support.arrays import Floats

# Lengths are in body radii, of about 85 cm on an adult.
#: A wrist that is less far below its shoulder than this is up. One that hangs is 0.5 to 0.6 below.
_UP = 0.42
#: At first sight, a wrist must be this high to count before it moves. Folded arms are lower.
_HIGH = 0.25
_MOVEMENT = 0.06
#: The pause between two gestures, and how long a hand may rest in the air before it is just holding a cup.
_LOWERED_S, _MOTIONLESS_S = 1.5, 8.0


class Activity:
    def __init__(self) -> None:
        self.has_hand_up = False
        #: When a hand that was up last moved.
        self.moved_t = -math.inf
        self._up_t = -math.inf
        self._places: Floats | None = None

    def observe(self, t: float, poses: Sequence[Pose]) -> None:
        """`poses` has each view, all with the same idea of left and right."""
        drops = np.array([pose.drops() for pose in poses])
        is_up = (drops < _UP) & [pose.visibility[WRISTS] > VISIBLE for pose in poses]
        places = np.array(
            [(pose.pixels[WRISTS] - pose.pixels[SHOULDERS]) / pose.region.radius_px for pose in poses]
        )
        if self._places is None:
            self._places = np.where(drops[..., None] < _HIGH, math.inf, places)
        self.has_hand_up = bool(is_up.any())
        if self.has_hand_up:
            self._up_t = t
        has_moved = is_up & (np.abs(places - self._places).max(axis=2) > _MOVEMENT)
        if has_moved.any():
            self.moved_t, self._places = t, np.where(has_moved[..., None], places, self._places)

    def is_using(self, t: float) -> bool:
        return t - self._up_t < _LOWERED_S and t - self.moved_t < _MOTIONLESS_S
