"""What turns the poses seen by the cameras into a body in the kiosk's axes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from gestured.arrays import Floats
from gestured.capture.camera.hand import Hand
from gestured.capture.camera.picture import Size
from gestured.capture.camera.pose import OTHER_SIDE, Pose, Region

ADULT_RADIUS_M = 0.85
_MOST_OVERRULED = 12
_TURN_EASING = 0.3


class Sighting(NamedTuple):
    """One person, in the space's own axes and unit."""

    poses: tuple[Pose, ...]
    #: (len(LANDMARKS), 3), NaN where a landmark cannot be trusted.
    body: Floats
    #: Midway between the shoulders, and from the left one to the right, steadied over a few frames.
    neck: Floats
    across: Floats
    #: From the hips to just above the head: a yardstick in any unit.
    radius: float
    #: From the cameras to the neck.
    distance: float
    #: Lower is a likelier match between the views.
    cost: float = 0.0
    #: For how many frames in a row every view has had left and right the other way round from us.
    overruled: int = 0
    #: The views whose pose has left and right the other way round from `body`.
    reversed_views: frozenset[int] = frozenset()

    def sided_poses(self) -> list[Pose]:
        """The poses, with left and right as in `body`."""
        return [
            pose.swapped() if view in self.reversed_views else pose for view, pose in enumerate(self.poses)
        ]

    def swapped(self) -> "Sighting":
        others = frozenset(range(len(self.poses))) - self.reversed_views
        return self._replace(body=self.body[OTHER_SIDE], across=-self.across, reversed_views=others)

    def continuing(self, previous: "Sighting", *, disputed: bool = False) -> "Sighting":
        """With left and right as they were, since nobody turns round in one frame, unless all insist."""
        kept = self
        if self.across @ previous.across < 0:
            overruled = 0 if disputed else previous.overruled + 1
            if overruled > _MOST_OVERRULED:
                return self
            kept = self.swapped()._replace(overruled=overruled)
        return kept._replace(across=previous.across + _TURN_EASING * (kept.across - previous.across))


class Space(ABC):
    @abstractmethod
    def resize(self, sizes: Sequence[Size]) -> None:
        """Take note of the size of each camera's pictures."""

    @abstractmethod
    def sight(self, poses: Sequence[Pose], previous: Sighting | None) -> Sighting | None:
        """The body that one pose from each view shows, unless they cannot be of one person."""

    @abstractmethod
    def lift(self, views: Sequence[Hand | None], wrist: Floats) -> Floats | None:
        """(21, 3): the hand that some of the views show. `wrist` is where the body has it, or NaN."""

    def learn(self, sighting: Sighting, elapsed_s: float) -> None:
        """Take note of the person who is being followed."""
        return

    @abstractmethod
    def place(self, points: Floats) -> Floats:
        """The points of a frame, from the space's own axes and unit to the kiosk's."""

    def admits(self, sighting: Sighting, *, followed: bool) -> bool:
        """Whether somebody who stands there may be taken up or, if `followed` already, kept."""
        return True

    def elsewhere(self, view: int, pose: Pose) -> dict[int, Region]:
        """Roughly where the other views should show the person that this view shows."""
        return {}
