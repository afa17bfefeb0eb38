"""One person, followed from picture to picture in every view."""

import math
from collections.abc import Sequence

from gestured.capture.camera.geometry.space import Sighting, Space
from gestured.capture.camera.people.activity import Activity
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.pose import Pose
from gestured.capture.camera.people.view import ViewTracker
from gestured.capture.camera.pictures.picture import Picture

#: How long to keep looking in the same place for somebody who has vanished.
PATIENCE_S = 0.25


class Person:
    def __init__(
        self, estimator: PoseEstimator, space: Space, pictures: Sequence[Picture], sighting: Sighting
    ) -> None:
        self._estimator, self._space = estimator, space
        self.activity = Activity()
        #: Since when they have stood nearer than whoever is in control.
        self.nearer_t = math.inf
        self.resume(pictures, sighting)

    def resume(self, pictures: Sequence[Picture], sighting: Sighting) -> None:
        """Go on from where a search has found them."""
        self._trackers = [
            ViewTracker(self._estimator, picture, pose)
            for picture, pose in zip(pictures, sighting.poses, strict=True)
        ]
        self.is_lost = False
        self._note(min(picture.t for picture in pictures), sighting)

    def follow(self, t: float, pictures: Sequence[Picture], *, closely: bool) -> Sequence[Pose]:
        """Their pose in each view if all have one, whether or not those make a body."""
        poses = [
            tracker.follow(picture, t, closely=closely)
            for tracker, picture in zip(self._trackers, pictures, strict=True)
        ]
        found = [pose for pose in poses if pose] if all(poses) else []
        sighting = self._space.reconstruct(found, self.sighting) if found else None
        if sighting and self._space.admits(sighting, followed=True):
            self._note(t, sighting)
        else:
            for tracker in self._trackers:
                tracker.force_network()
            self.is_lost = t - self.seen_t > PATIENCE_S
        return found

    def _note(self, t: float, sighting: Sighting) -> None:
        #: How and when they were last seen.
        self.sighting, self.seen_t = sighting, t
        self.activity.observe(t, sighting.sided_poses())
