"""The fingers of whoever is in control: which hands to read, and where they go on the body."""

import math
from collections.abc import Sequence

import numpy as np

from gestured.capture.camera.crop import Crop
from gestured.capture.camera.geometry.space import Sighting, Space
from gestured.capture.camera.hands.geometry import Bones
from gestured.capture.camera.hands.hand import Hand, HandEstimator
from gestured.capture.camera.hands.search import HandSearch
from gestured.capture.camera.hands.view import HandTracker
from gestured.capture.camera.people.pose import ELBOWS, HEAD, INDEXES, VISIBLE, WRISTS, Pose
from gestured.capture.camera.pictures.picture import Picture
from gestured.motion.body import HAND, SIDES
from gestured.support.arrays import Floats

#: From the wrist to the middle fingertip, in body radii.
_HAND_LENGTH = 0.21
#: A finger of a hand that is shorter than this is under three pixels wide.
SHORTEST_HAND_PX = 26
#: From this length on, more pixels change next to no shape. docs/cameras.md has the measurements.
CLEAR_HAND_PX = 35
#: How far below its shoulder, in body radii, a wrist counts as raised. One that hangs is 0.5 to 0.6.
_RAISED = 0.47
#: A hand that is being read may be this much lower, or smaller, before it is dropped.
_SLACK = 1.12
#: If the network gives the other side this probability, it has read the other hand, or reversed the depths.
_OTHER_SIDE = 0.9
#: In sides of the hand's crop. Two hands whose points are closer than the first are the same hand. A hand
#: that is further than the second from a body's wrist is not on that arm.
_SAME_HAND, _SAME_WRIST = 0.1, 0.4
_EASING_S = 0.15
#: Fingers that point within 45° of the floor.
_HANGING = math.cos(math.pi / 4)
#: A photograph is searched all over unless a hand on an arm has this presence.
_SURE = 0.95


def hand_length_px(pose: Pose) -> float:
    """About how long this person's open hand is in the picture."""
    return _HAND_LENGTH * pose.region.radius_px


class Hands:
    """Both hands of one person, in every view."""

    def __init__(
        self, estimator: HandEstimator, space: Space, views: int, *, is_photograph: bool = False
    ) -> None:
        self._space, self._is_photograph = space, is_photograph
        #: A photograph is read once, thoroughly.
        self._is_final = False
        self._hands = [_FollowedHand(estimator, side, views) for side in range(len(SIDES))]
        self._search = HandSearch(estimator)

    def prepare(self, pictures: Sequence[Picture]) -> None:
        """Decode each picture as large as the hands need. The pose would decode it smaller, and so twice."""
        for hand in self._hands:
            for tracker, picture in zip(hand.trackers, pictures, strict=True):
                tracker.prepare(picture)

    def reset(self) -> None:
        """Forget the hands of the last body."""
        if not self._is_final:
            for hand in self._hands:
                hand.reset()

    def add_to(
        self,
        points: Floats,
        pictures: Sequence[Picture],
        sighting: Sighting | None,
        elapsed_s: float,
        *,
        search: bool,
    ) -> bool:
        """Put the hands into the points of a frame, which are in the space's axes, and tell if there are any.

        With `search`, look for a hand that has no body too.
        """
        if not self._is_final:
            self._read(pictures, sighting.sided_poses() if sighting else [], search=search)
        self._is_final = self._is_photograph
        for hand in self._hands:
            hand.add_to(points, self._space, elapsed_s)
        return bool(self._held())

    def _read(self, pictures: Sequence[Picture], poses: Sequence[Pose], *, search: bool) -> None:
        for hand in self._hands:
            if poses or self._space.takes_lone_hands:
                hand.follow(pictures, poses)
            else:
                hand.reset()
        self._drop_double()
        if self._space.takes_lone_hands and self._is_photograph:
            self._search_photograph(pictures[0], poses)
        elif self._space.takes_lone_hands and search and not self._held():
            self._find_lone(pictures[0])

    def _held(self) -> list[Hand]:
        return [tracker.hand for each in self._hands for tracker in each.trackers if tracker.hand]

    def _drop_double(self) -> None:
        """Where one hand hides the other, both trackers read the one in front."""
        for left, right in zip(*(hand.trackers for hand in self._hands), strict=True):
            if left.hand and right.hand:
                apart_px = np.abs(left.hand.pixels - right.hand.pixels).mean()
                if apart_px < _SAME_HAND * left.hand.crop.side_px:
                    (left if left.hand.rightness + right.hand.rightness > 1 else right).hand = None

    def _find_lone(self, picture: Picture) -> None:
        hand = self._search.look(picture, self._space.up_in_picture)
        # Somebody who walks by close to the camera shows little but a hand that swings.
        if hand and not self._hangs(hand):
            self._hands[hand.rightness > 0.5].start_alone(picture, hand, [])

    def _search_photograph(self, picture: Picture, poses: Sequence[Pose]) -> None:
        """A close-up often gets a made-up body, whose arms lead to nothing, or to part of the hand."""
        for tracker in (each.trackers[0] for each in self._hands):
            if tracker.hand:
                tracker.start(picture, self._search.refine(picture, tracker.hand))
        self._drop_double()
        if any(hand.presence > _SURE for hand in self._held()):
            return
        hand = self._search.search_photograph(picture, self._space.up_in_picture)
        if hand and not (poses and self._hangs(hand)):
            self.reset()
            self._hands[hand.rightness > 0.5].start_alone(picture, hand, poses)

    def _hangs(self, hand: Hand) -> bool:
        return bool(hand.crop.up @ self._space.up_in_picture < -_HANGING * hand.crop.side_px / 2)


class _FollowedHand:
    """The left or the right hand, in every view."""

    def __init__(self, estimator: HandEstimator, side: int, views: int) -> None:
        self.trackers = [HandTracker(estimator) for _ in range(views)]
        self._side, self._rows = side, HAND[SIDES[side]]
        self._bones = Bones()
        self._wrists_px = np.full((views, 2), np.nan)
        #: Whether it was found by a search, and no arm has come to it yet.
        self._is_alone = False
        #: The wrist as last given, whether that was the hand's own or the body's, and what was added to it.
        self._wrist, self._was_own, self._offset = np.full(3, np.nan), False, np.zeros(3)

    def reset(self) -> None:
        self._wrist, self._offset, self._bones = np.full(3, np.nan), np.zeros(3), Bones()
        if not self._is_alone:
            for tracker in self.trackers:
                tracker.forget()

    def start_alone(self, picture: Picture, hand: Hand, poses: Sequence[Pose]) -> None:
        self.trackers[0].start(picture, hand)
        self._is_alone = not any(self._is_on_arm(hand, pose) for pose in poses)

    def follow(self, pictures: Sequence[Picture], poses: Sequence[Pose]) -> None:
        on_arms = []
        for view, (tracker, picture) in enumerate(zip(self.trackers, pictures, strict=True)):
            pose = poses[view] if poses else None
            row = WRISTS[self._side]
            wrist_px = pose.pixels[row] if pose and pose.visibility[row] > VISIBLE else np.full(2, np.nan)
            moved_px, self._wrists_px[view] = wrist_px - self._wrists_px[view], wrist_px
            if pose is None or self._is_alone or math.isnan(wrist_px[0]):
                self._follow_without_arm(tracker, picture, pose)
                continue
            tracker.propagate(picture, np.nan_to_num(moved_px))
            if self._is_readable(pose, tracker.hand):
                on_arms.append(view)
            else:
                tracker.forget()
        for view in self._due(on_arms, pictures[0].t):
            tracker, pose = self.trackers[view], poses[view]
            tracker.read(pictures[view], tracker.hand.crop if tracker.hand else self._expected(pose))
            if tracker.hand and not self._is_on_arm(tracker.hand, pose):
                tracker.hand = None

    def add_to(self, points: Floats, space: Space, elapsed_s: float) -> None:
        """The wrist is the body's where there is one, so that it stays put as fingers come and go."""
        on_body = points[self._rows[0]].copy()
        is_own = self._is_alone or math.isnan(on_body[0])
        views = [tracker.hand for tracker in self.trackers]
        hand = space.reconstruct_hand(views, self._wrist if is_own else on_body) if any(views) else None
        if hand is not None and len(views) > 1:
            hand = self._bones.fitted(hand)
        is_own &= hand is not None
        wrist = on_body if hand is None or not is_own else hand[0]
        if is_own != self._was_own or math.isnan(self._wrist[0]):
            self._offset = np.nan_to_num(self._wrist - wrist)
        if not is_own:
            self._offset *= math.exp(-elapsed_s / _EASING_S)
        self._wrist, self._was_own = wrist + self._offset, is_own
        points[self._rows] = (
            points[self._rows] + self._offset if hand is None else hand - hand[0] + self._wrist
        )
        if self._is_alone:
            points[ELBOWS[self._side]] = np.nan

    def _due(self, views: Sequence[int], t: float) -> list[int]:
        """The views to read now. Those that have the hand take turns, and others go on looking."""
        trackers = {view: self.trackers[view] for view in views}
        due = [view for view, each in trackers.items() if not each.hand and each.is_rested(t)]
        stale = [view for view, each in trackers.items() if each.hand and each.hand.is_stale]
        if stale and all(each.is_rested(t) for each in trackers.values() if each.hand):
            due.append(min(stale, key=lambda view: trackers[view].read_t))
        return due

    def _follow_without_arm(self, tracker: HandTracker, picture: Picture, pose: Pose | None) -> None:
        """Nothing else says where this hand has gone, so the network reads it whenever it is stale."""
        tracker.propagate(picture, np.zeros(2))
        if tracker.hand and tracker.hand.is_stale:
            tracker.read(picture, tracker.hand.crop)
        if tracker.hand and pose:
            if self._is_on_arm(tracker.hand, pose):
                self._is_alone = False
            elif self._is_alone and self._shows_wrist(pose, tracker.hand):
                self._is_alone = False
                self.reset()
            elif not (self._is_alone or self._is_readable(pose, tracker.hand)):
                tracker.forget()
        self._is_alone &= tracker.hand is not None

    def _shows_wrist(self, pose: Pose, hand: Hand) -> bool:
        """Whether a body shows this wrist. One that the network made up from the hand does not count."""
        is_made_up = math.dist(pose.pixels[HEAD], hand.crop.centre) < hand.crop.side_px / 2
        return not is_made_up and pose.visibility[WRISTS[self._side]] > VISIBLE

    def _is_readable(self, pose: Pose, hand: Hand | None) -> bool:
        slack = _SLACK if hand else 1
        drop = pose.drops(hand and hand.pixels[0])[self._side]
        return bool(drop < slack * _RAISED and slack * hand_length_px(pose) >= SHORTEST_HAND_PX)

    def _is_on_arm(self, hand: Hand, pose: Pose) -> bool:
        row = WRISTS[self._side]
        return bool(
            pose.visibility[row] > VISIBLE
            and math.dist(hand.pixels[0], pose.pixels[row]) < _SAME_WRIST * hand.crop.side_px
            and abs(hand.rightness - self._side) < _OTHER_SIDE
        )

    def _expected(self, pose: Pose) -> Crop:
        wrist = pose.pixels[WRISTS[self._side]]
        along = pose.pixels[INDEXES[self._side]] - wrist
        # The body gives the better size, unless the hand is held out towards the camera.
        half_side = max(0.8 * hand_length_px(pose) / (math.hypot(*along) + 1e-6), 1.5)
        return Crop(wrist + 0.8 * along, half_side * along)
