"""From 2-D poses to a 3-D body in the kiosk's axes. `SingleSpace` does it for one camera, and `StereoSpace`
for two.

Many lengths in this package are in body radii: from the hips to just above the head, 85 cm on an adult.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gestured.capture.camera.hands.hand import Hand
from gestured.capture.camera.people.pose import OTHER_SIDE, Pose, Region
from gestured.capture.camera.pictures.picture import Size
from gestured.capture.camera.settings import Zone
from gestured.support.arrays import Floats

ADULT_RADIUS_M = 0.85
_MOST_OVERRULED = 12
_TURN_EASING = 0.3
#: Somebody who is being followed may lean this far out of the zone.
_ZONE_SLACK_M = 0.15


class Sighting(NamedTuple):
    """One person, in the space's own axes and unit."""

    poses: tuple[Pose, ...]
    #: (len(LANDMARKS), 3), NaN where a landmark cannot be trusted.
    body: Floats
    #: Midway between the shoulders, and from the left one to the right, smoothed over a few frames.
    neck: Floats
    across: Floats
    #: From the hips to just above the head: the body's size, in whatever unit the space has.
    radius: float
    #: From the cameras to the neck.
    distance: float
    #: Lower is a likelier match between the views.
    cost: float = 0.0
    #: For how many frames in a row every view has had left and right the other way round from us.
    overruled: int = 0
    #: The views whose pose has left and right the other way round from `body`.
    reversed_views: frozenset[int] = frozenset()
    #: The lengths of this person's bones, where the space keeps them.
    lengths: Floats | None = None

    def sided_poses(self) -> list[Pose]:
        """The poses, with left and right as in `body`."""
        return [
            pose.swapped() if view in self.reversed_views else pose for view, pose in enumerate(self.poses)
        ]

    def swapped(self) -> "Sighting":
        others = frozenset(range(len(self.poses))) - self.reversed_views
        return self._replace(body=self.body[OTHER_SIDE], across=-self.across, reversed_views=others)

    def with_sides_of(self, previous: "Sighting", *, disputed: bool = False) -> "Sighting":
        """This sighting, with left and right as in the previous one, since nobody turns round in one frame.

        The swap is accepted once every view has kept to it for some frames. `disputed` means they disagree.
        """
        kept = self
        if self.across @ previous.across < 0:
            overruled = 0 if disputed else previous.overruled + 1
            if overruled > _MOST_OVERRULED:
                return self
            kept = self.swapped()._replace(overruled=overruled)
        return kept._replace(across=previous.across + _TURN_EASING * (kept.across - previous.across))


class Space(ABC):
    #: Whether a hand is followed without a body.
    takes_lone_hands = False
    #: The longest focal length among the cameras, once they have given pictures.
    focal_px = 0.0

    def __init__(self, zone: Zone | None) -> None:
        self._zone = zone

    @property
    def up_in_picture(self) -> Floats:
        return np.array([0.0, -1.0])

    @property
    @abstractmethod
    def cameras_at(self) -> Floats | None:
        """The middle of the cameras in the kiosk's axes, once those are known."""

    @abstractmethod
    def resize(self, sizes: Sequence[Size]) -> None:
        """Take note of the size of each camera's pictures."""

    @abstractmethod
    def reconstruct(self, poses: Sequence[Pose], previous: Sighting | None) -> Sighting | None:
        """The body that one pose from each view shows, unless they cannot be of one person."""

    @abstractmethod
    def reconstruct_hand(self, views: Sequence[Hand | None], wrist: Floats) -> Floats | None:
        """(21, 3): the hand that some of the views show. `wrist` is about where it is, or NaN."""

    @abstractmethod
    def learn(self, sighting: Sighting, elapsed_s: float) -> bool:
        """Learn the kiosk's axes from whoever is in control, and tell whether they have jumped."""

    @abstractmethod
    def to_kiosk(self, points: Floats) -> Floats:
        """The points of a frame, from the space's own axes and unit to the kiosk's."""

    @abstractmethod
    def offset_from_cameras(self, sighting: Sighting) -> Floats:
        """From the cameras to the neck, in the kiosk's axes."""

    def admits(self, sighting: Sighting, *, followed: bool) -> bool:
        """Whether somebody who stands there is in the zone, which is wider for one who is `followed`."""
        if self._zone is None:
            return True
        x, _, z = self.offset_from_cameras(sighting)
        slack = _ZONE_SLACK_M if followed else 0
        spans = (x, self._zone.x), (z, self._zone.z)
        return all(low - slack <= value <= high + slack for value, (low, high) in spans)

    def zone_in_frames(self) -> dict[str, list[float]] | None:
        """The zone in the coordinates of the frames, whose origin need not be at the cameras."""
        if self._zone is None or (middle := self.cameras_at) is None:
            return None
        x, _, z = middle.round(1).tolist()
        return {"x": [end + x for end in self._zone.x], "z": [end + z for end in self._zone.z]}

    def regions_in_other_views(self, view: int, pose: Pose) -> dict[int, Region]:
        """Roughly where the other views should show the person that this view shows."""
        return {}
