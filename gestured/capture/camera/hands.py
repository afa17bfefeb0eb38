"""The fingers of whoever is followed."""

import math
from collections.abc import Sequence

import numpy as np

from gestured.arrays import Floats
from gestured.capture.camera.crop import Crop
from gestured.capture.camera.hand import HandEstimator
from gestured.capture.camera.hand_search import find_hand
from gestured.capture.camera.hand_view import HandTracker
from gestured.capture.camera.picture import Picture
from gestured.capture.camera.pose import INDEXES, SHOULDERS, VISIBLE, WRISTS, Pose
from gestured.capture.camera.space import Sighting, Space
from gestured.motion.body import HAND, SIDES


class Hands:
    def __init__(self, estimator: HandEstimator, space: Space) -> None:
        self._estimator, self._space = estimator, space
        self._trackers: list[list[HandTracker]] = []
        self._poses: Sequence[Pose] = ()
        self._lone: int | None = None

    def add_to(
        self, points: Floats, pictures: Sequence[Picture], sighting: Sighting | None, *, is_newcomer: bool
    ) -> None:
        is_first = not self._trackers
        if is_newcomer or is_first:
            self._trackers = [[HandTracker(self._estimator) for _ in pictures] for _ in SIDES]
            self._poses, self._lone = (), None
        poses = sighting.sided_poses() if sighting else ()
        for side, trackers in enumerate(self._trackers):
            for view, (tracker, picture) in enumerate(zip(trackers, pictures, strict=True)):
                if side == self._lone:
                    tracker.follow(picture, np.zeros(2), None)
                elif poses and _is_raised(poses[view], side):
                    wrist = poses[view].pixels[WRISTS[side]]
                    moved = wrist - (self._poses or poses)[view].pixels[WRISTS[side]]
                    tracker.follow(picture, moved, _expected(poses[view], side))
                    if (
                        tracker.hand
                        and math.dist(tracker.hand.pixels[0], wrist) > tracker.hand.crop().side_px / 2
                    ):
                        tracker.hand = None
                else:
                    tracker.hand = None
        self._poses = poses
        searches = is_first and len(pictures) == 1 and not any(each[0].hand for each in self._trackers)
        if searches and (hand := find_hand(self._estimator, pictures[0])):
            self._lone = int(hand.rightness > 0.5)
            self._trackers[self._lone][0].hand = hand
        for side, trackers in enumerate(self._trackers):
            rows = HAND[SIDES[side]]
            wrist = points[rows[0]]
            hand_points = self._space.lift([tracker.hand for tracker in trackers], wrist)
            if hand_points is not None:
                is_own = side == self._lone or np.isnan(wrist[0])
                points[rows] = hand_points if is_own else hand_points - hand_points[0] + wrist


def _is_raised(pose: Pose, side: int) -> bool:
    up = pose.region.top - pose.region.hips
    drop = (pose.pixels[SHOULDERS[side]] - pose.pixels[WRISTS[side]]) @ up / (up @ up)
    return bool(pose.visibility[WRISTS[side]] > VISIBLE and drop < 0.42)


def _expected(pose: Pose, side: int) -> Crop:
    wrist = pose.pixels[WRISTS[side]]
    along = pose.pixels[INDEXES[side]] - wrist
    length = math.hypot(*along) + 1e-6
    return Crop(wrist + 0.8 * along, along * max(0.17 * pose.region.radius_px / length, 1.5))
