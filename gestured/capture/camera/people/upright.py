"""Which edge of a camera's picture is up, going by the people in it."""

import math

import numpy as np

from gestured.capture.camera.people.pose import HEAD, SHOULDERS, VISIBLE, Pose
from gestured.capture.camera.settings import Edge
from gestured.support.arrays import Floats

#: From the middle of the picture towards each edge.
_TOWARDS: dict[Edge, Floats] = {
    "top": np.array([0.0, -1.0]),
    "right": np.array([1.0, 0.0]),
    "bottom": np.array([0.0, 1.0]),
    "left": np.array([-1.0, 0.0]),
}
_LEAN = math.cos(math.radians(30))
#: Somebody has to lie down for about this long to outweigh all who stood before.
_MEMORY_S = 120.0


class Upright:
    """The first body decides at once, and after that the way in which people have mostly stood."""

    def __init__(self, edge: Edge | None) -> None:
        self.edge: Edge = edge or "top"
        self._is_fixed = edge is not None
        self._evidence_s = dict.fromkeys(_TOWARDS, 0.0)

    @property
    def direction(self) -> Floats:
        return _TOWARDS[self.edge]

    def learn(self, pose: Pose, elapsed_s: float) -> bool:
        """Whether this has changed the answer."""
        if self._is_fixed or (upper := upper_edge(pose)) is None:
            return False
        kept = math.exp(-elapsed_s / _MEMORY_S)
        self._evidence_s = {edge: kept * seconds for edge, seconds in self._evidence_s.items()}
        self._evidence_s[upper] += elapsed_s
        before, self.edge = self.edge, max(self._evidence_s, key=self._evidence_s.__getitem__)
        return self.edge != before


def upper_edge(pose: Pose) -> Edge | None:
    """The edge that this person's head is towards, unless they lean too far or are too little seen."""
    if pose.visibility[[HEAD, *SHOULDERS]].min() < VISIBLE:
        return None
    spine = (pose.region.top - pose.region.hips) / pose.region.radius_px
    return next((edge for edge, towards in _TOWARDS.items() if spine @ towards > _LEAN), None)
