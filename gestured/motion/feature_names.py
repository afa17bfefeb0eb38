"""What a feature's name means.

A name is a point, or one point minus another, and then a measure: `right_wrist.vx`,
`right_index-head.azimuth`. Offsets and velocities from a shoulder are in arm lengths, so they are the same
for a child and an adult.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, HAND_JOINTS, ROW
from gestured.motion.shapes import SHAPES
from gestured.support.arrays import Bools

MEASURES = (
    *("x", "y", "z"),
    *("vx", "vy", "vz"),
    *("sx", "sy", "sz"),  # The mean speed along an axis over the last half second, whichever way it went.
    *("dx", "dy", "dz"),  # The unit vector.
    *("distance", "azimuth", "elevation"),
    # How rough tracking is: the point's noise, how much more it has in depth, and how much its arm's bones
    # seem to change in length. The last two show a depth that is guessed.
    *("noise", "depth_noise", "stretch"),
)
#: Within one hand: an offset in palm sizes, its length, the palm's size, and how likely each shape has been.
HAND_MEASURES = ("px", "py", "pz", "span", "palm", *SHAPES)
#: A hand's fingers are seen only if these joints are.
PALM_JOINTS = ("wrist", "index1", "little1")


class Feature(NamedTuple):
    point: str
    origin: str
    measure: str

    @classmethod
    @lru_cache(maxsize=4096)
    def parse(cls, name: str) -> "Feature":
        points, _, measure = name.partition(".")
        point, _, origin = points.partition("-")
        feature = cls(point, origin, measure)
        side = point.partition("_")[0]
        allowed = [f"{side}_{joint}" for joint in HAND_JOINTS] if feature.is_of_hand else BODY_POINTS
        known = measure in MEASURES + HAND_MEASURES and point in ROW
        if not known or any(part not in allowed or part not in ROW for part in feature.points):
            raise InputError(f"{name!r} is not a feature; one looks like 'right_wrist-right_shoulder.x'")
        return feature

    @property
    def points(self) -> tuple[str, ...]:
        palm = [f"{self.point.partition('_')[0]}_{joint}" for joint in PALM_JOINTS if self.is_of_hand]
        return tuple(filter(None, (self.point, self.origin, *palm)))

    @property
    def is_of_hand(self) -> bool:
        return self.measure in HAND_MEASURES

    @property
    def is_velocity(self) -> bool:
        return self.measure in ("vx", "vy", "vz")

    @property
    def needs_depth(self) -> bool:
        return self.measure in ("z", "vz", "sz", "dz", "pz", "azimuth", "elevation", "depth_noise")

    @property
    def is_pose(self) -> bool:
        """Whether it says how the body is held, wherever the source's origin is."""
        return bool(self.origin) and not self.is_velocity

    @property
    def is_place(self) -> bool:
        """Whether it depends on where the source's origin is."""
        return not self.origin and self.measure in ("x", "y", "z")


def lacking_points(features: Iterable[str], tracked: Bools) -> tuple[str, ...]:
    """The points that these features need and that are not tracked: `point.z` for one that is, but in 2-D.

    `tracked` has shape (len(POINTS), 3).
    """
    has = tracked.tolist()
    lacked = (
        f"{point}.z" if has[ROW[point]][0] else point
        for feature in map(Feature.parse, features)
        for point in feature.points
        if not has[ROW[point]][2 if feature.needs_depth else 0]
    )
    return tuple(dict.fromkeys(lacked))
