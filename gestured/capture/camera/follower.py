"""From pictures to frames: the body and hands of whoever is in control."""

import math
from collections.abc import Sequence

from gestured.capture.camera.geometry.smoothing import smooth_frame
from gestured.capture.camera.geometry.space import Sighting, Space
from gestured.capture.camera.hands.tracker import Hands
from gestured.capture.camera.people.crowd import SAME_WITHIN_S, Crowd, is_same
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.person import PATIENCE_S, Person
from gestured.capture.camera.people.pose import Pose
from gestured.capture.camera.pictures.picture import Picture, Size
from gestured.motion.body import BODY_POINTS, Frame, no_points


class Follower:
    """`Crowd` says whose 2-D poses to use, `Space` makes them 3-D, and `Hands` adds the fingers."""

    def __init__(self, estimator: PoseEstimator, space: Space, hands: Hands | None = None) -> None:
        self._estimator, self.space, self._hands = estimator, space, hands
        #: The person in the latest pictures, if they were seen.
        self.sighting: Sighting | None = None
        self._crowd = Crowd(estimator, space)
        self._sizes: list[Size] = []
        self._last: tuple[Person | None, Sighting] | None = None
        self._seen_t = -math.inf
        self._frame = Frame(-math.inf, no_points())

    @property
    def poses(self) -> Sequence[Pose]:
        """One pose from each view, if the latest pictures had just that, whether or not of one person."""
        return self._crowd.poses

    @property
    def last_sighting(self) -> Sighting | None:
        return self._last and self._last[1]

    def see(self, pictures: Sequence[Picture]) -> Frame:
        t = min(picture.t for picture in pictures)
        if (sizes := [picture.size for picture in pictures]) != self._sizes:
            self.space.resize(sizes)
            self._sizes, self._crowd = sizes, Crowd(self._estimator, self.space)
        if self._hands:
            self._hands.prepare(pictures)
        self.sighting = sighting = self._crowd.see(t, pictures)
        points, elapsed_s = no_points(), min(t - self._frame.t, PATIENCE_S)
        is_newcomer = t - self._seen_t >= SAME_WITHIN_S
        if sighting:
            is_newcomer |= self._update_user(sighting, elapsed_s)
            points[: len(BODY_POINTS)] = sighting.body[: len(BODY_POINTS)]
        has_hand = False
        if self._hands:
            if is_newcomer:
                self._hands.reset()
            has_hand = self._hands.add_to(points, pictures, sighting, elapsed_s, search=self._crowd.is_empty)
        points, person = self.space.to_kiosk(points), self._frame.person
        if sighting or has_hand:
            self._seen_t, person = t, person + is_newcomer
        if not is_newcomer:
            points = smooth_frame(self._frame.points, points, elapsed_s)
        self._frame = Frame(t, points, person)
        return self._frame

    def _update_user(self, sighting: Sighting, elapsed_s: float) -> bool:
        """Take note of who is in control, and tell whether they count as a new person."""
        last, self._last = self._last, (self._crowd.user, sighting)
        has_turned = self.space.learn(sighting, elapsed_s if last else 0.03)
        return last is not None and (
            has_turned or last[0] is not self._crowd.user or not is_same(sighting, last[1])
        )
