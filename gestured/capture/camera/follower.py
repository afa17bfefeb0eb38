"""Choosing one person, the nearest, and staying with them."""

import math
from collections.abc import Sequence

from gestured.capture.camera.estimator import PoseEstimator
from gestured.capture.camera.hands import Hands
from gestured.capture.camera.picture import Picture, Size
from gestured.capture.camera.pose import Pose
from gestured.capture.camera.search import MotionGate, find_poses, pair_up
from gestured.capture.camera.smoothing import smoothed
from gestured.capture.camera.space import Sighting, Space
from gestured.capture.camera.view import ViewTracker
from gestured.motion.body import BODY_POINTS, Frame, no_points

#: How long to keep looking in the same place for somebody who has vanished.
_PATIENCE_S = 0.25
#: Somebody who turns up this soon and this near, in body radii, is the same person.
_SAME_WITHIN_S, _SAME_WITHIN = 1.5, 0.5
#: A rival takes over when nearer by this many body radii at two looks in a row, which a passer-by is not.
_NEARER_BY = 0.35
#: In pictures, so that the detector's share of the work is the same at any rate.
_LOOK_ROUND_EVERY = 40


class Follower:
    def __init__(self, estimator: PoseEstimator, space: Space, hands: Hands | None = None) -> None:
        self._estimator, self._space, self._hands = estimator, space, hands
        #: The person in the latest pictures, if they were seen.
        self.sighting: Sighting | None = None
        #: One pose from each view, if the latest pictures had just that, whether or not they were one person.
        self.poses: Sequence[Pose] = ()
        self._sizes: list[Size] = []
        self._gate = MotionGate()
        self._trackers: list[ViewTracker] = []
        self._last: Sighting | None = None
        self._seen_t = -math.inf
        self._since_look_round = 0
        self._is_challenged = False
        self._frame = Frame(-math.inf, no_points())

    def see(self, pictures: Sequence[Picture]) -> Frame:
        t = min(picture.t for picture in pictures)
        if (sizes := [picture.size for picture in pictures]) != self._sizes:
            self._space.resize(sizes)
            self._sizes, self._trackers = sizes, []
        self.poses = ()
        person = self._frame.person
        sighting = self._track(t, pictures)
        if newcomer := self._look_round(t, pictures, sighting):
            self._trackers = [
                ViewTracker(self._estimator, picture, pose)
                for picture, pose in zip(pictures, newcomer.poses, strict=True)
            ]
            sighting = newcomer
        points, elapsed_s = no_points(), min(t - self._frame.t, _PATIENCE_S)
        if sighting:
            self._space.learn(sighting, elapsed_s if self._last else 0.03)
            points[: len(BODY_POINTS)] = sighting.body[: len(BODY_POINTS)]
            person += not self._is_last_person(t, sighting)
            self._last, self._seen_t = sighting, t
        if self._hands:
            self._hands.add_to(points, pictures, sighting, is_newcomer=person != self._frame.person)
        points = self._space.place(points)
        if person == self._frame.person:
            points = smoothed(self._frame.points, points, elapsed_s)
        self.sighting, self._frame = sighting, Frame(t, points, person)
        return self._frame

    def _track(self, t: float, pictures: Sequence[Picture]) -> Sighting | None:
        if not self._trackers:
            return None
        poses = [
            tracker.follow(picture, t) for tracker, picture in zip(self._trackers, pictures, strict=True)
        ]
        found = [pose for pose in poses if pose]
        if len(found) == len(poses):
            self.poses = found
            sighting = self._space.sight(found, self._last)
            if sighting and self._space.admits(sighting, followed=True):
                return sighting
        for tracker in self._trackers:
            tracker.distrust()
        if t - self._seen_t > _PATIENCE_S:
            self._trackers = []
            self._gate.alert(t)
        return None

    def _look_round(self, t: float, pictures: Sequence[Picture], current: Sighting | None) -> Sighting | None:
        """Somebody to follow in place of `current`, if it is time to look and there is such a one."""
        if not self._trackers:
            self._since_look_round, self._is_challenged = 0, False
            if not self._gate.is_open(pictures[0]):
                return None
            people = self._people(pictures)
            returning = [sighting for sighting in people if self._is_last_person(t, sighting)]
            return next(iter(returning or people), None)
        self._since_look_round += 1
        if current is None or self._since_look_round < _LOOK_ROUND_EVERY:
            return None
        self._since_look_round = 0
        people = self._people(pictures) if self._has_company(pictures[0], current.poses[0]) else []
        was_challenged = self._is_challenged
        self._is_challenged = (
            bool(people) and people[0].distance < current.distance - _NEARER_BY * current.radius
        )
        if not (was_challenged and self._is_challenged):
            return None
        self._is_challenged, self._seen_t = False, -math.inf
        return people[0]

    def _people(self, pictures: Sequence[Picture]) -> list[Sighting]:
        """Everybody who may be followed, nearest first."""
        views = find_poses(self._estimator, self._space, pictures)
        if all(len(poses) == 1 for poses in views):
            self.poses = [poses[0] for poses in views]
        people = sorted(pair_up(self._space, views), key=lambda sighting: sighting.distance)
        return [sighting for sighting in people if self._space.admits(sighting, followed=False)]

    def _has_company(self, picture: Picture, pose: Pose) -> bool:
        """Whether the picture shows another person, large enough to be nearer."""
        radius_px = pose.region.radius_px
        return any(
            region.radius_px > 0.6 * radius_px and math.dist(region.top, pose.region.top) > 0.35 * radius_px
            for region in self._estimator.detect(picture)
        )

    def _is_last_person(self, t: float, sighting: Sighting) -> bool:
        return (
            self._last is not None
            and t - self._seen_t < _SAME_WITHIN_S
            and math.dist(sighting.neck, self._last.neck) < _SAME_WITHIN * sighting.radius
        )
