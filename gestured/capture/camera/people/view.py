"""Following one person through one camera's pictures, with as few runs of the network as accuracy allows.

Optical flow is steady but drifts, and the network jitters but does not. So flow carries the pose through
small movements, the network takes over for any large one, and where both have an answer they are blended.
The last picture that the network read is the keyframe.
"""

import math

import numpy as np

from gestured.capture.camera.flow import FlowWindow
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.pose import (
    ELBOWS,
    HEAD,
    INDEXES,
    OTHER_SIDE,
    SHOULDERS,
    THUMBS,
    VISIBLE,
    WRISTS,
    Pose,
)
from gestured.capture.camera.pictures.picture import Picture
from gestured.motion.body import BODY_POINTS
from gestured.support.arrays import Bools, Ints

# Distances are in pixels of the network's crop, which are about 8 mm on an adult.
#: Flow alone may carry a pose this far from the network's last answer, and for this long.
_FLOW_REACH_PX, _FLOW_LIFE_S = 6.0, 0.2
#: The same limit for a bystander, whose exact pose is not published.
_LOOSE_FLOW_LIFE_S = 1.0
#: The most weight that flow has in a blend, and the disagreement at which that falls away.
_FLOW_WEIGHT, _AGREEMENT_PX = 0.7, 4.0
#: The difference in grey levels at which flow has lost a point.
_MISMATCH = 12.0
_ARMS = len(BODY_POINTS)
_JOINTS = [HEAD, *SHOULDERS, *ELBOWS, *WRISTS]
_MOVES_WITH = np.full(len(OTHER_SIDE), HEAD)
_MOVES_WITH[INDEXES] = _MOVES_WITH[THUMBS] = WRISTS


class ViewTracker:
    def __init__(self, estimator: PoseEstimator, picture: Picture, pose: Pose) -> None:
        self._estimator = estimator
        self._t, self._pose = picture.t, pose
        self._set_keyframe(picture, pose)

    def follow(self, picture: Picture, at_t: float, *, closely: bool) -> Pose | None:
        """The person's pose at `at_t`, which is the picture's time or, for a late shutter, just before."""
        window = self._window.onto(picture)
        pose, found = self._flowed(window)
        is_stale = picture.t - self._keyframe_t >= (_FLOW_LIFE_S if closely else _LOOSE_FLOW_LIFE_S)
        if is_stale or not self._is_enough(pose, found, window):
            answer = self._estimator.locate(picture, pose.region)
            if answer is None:
                self.force_network()
                return None
            pose = _blended(answer, pose, found)
            self._set_keyframe(picture, pose)
        before, late = self._pose, (picture.t - at_t) / (picture.t - self._t)
        self._t, self._pose = picture.t, pose
        return _interpolated(pose, before, min(late, 1)) if late else pose

    def force_network(self) -> None:
        """Have the network look again, rather than carry a doubtful pose forward."""
        self._keyframe_t = -math.inf

    def _set_keyframe(self, picture: Picture, pose: Pose) -> None:
        # Flow always starts from here, so that its small errors do not add up from picture to picture.
        self._keyframe_t, self._keyframe_pose = picture.t, pose
        self._window = FlowWindow.around(picture, pose.pixels[:_ARMS], pose.region.scale)

    def _flowed(self, window: FlowWindow) -> tuple[Pose, Bools]:
        """The keyframe's pose as flow has moved it, and the rows that flow has found."""
        pose = self._keyframe_pose
        moves, found = np.zeros_like(pose.pixels), np.zeros(len(pose.pixels), bool)
        moves[:_ARMS], mismatches = self._window.flow(window, pose.pixels[:_ARMS])
        found[:_ARMS] = mismatches < _MISMATCH
        found &= pose.visibility > VISIBLE
        # Fingers blur and turn, so flow often loses them. They go with the wrist, the rest with the head.
        moves = np.where(found[:, None], moves, (moves * found[:, None])[_MOVES_WITH])
        return pose._replace(pixels=pose.pixels + moves), found

    def _is_enough(self, flowed: Pose, found: Bools, window: FlowWindow) -> bool:
        seen = flowed.visibility > VISIBLE
        moved_px = np.abs(flowed.pixels - self._keyframe_pose.pixels).max() / flowed.region.scale
        return bool(
            moved_px < _FLOW_REACH_PX
            and (found == seen)[_JOINTS].all()
            # Flow cannot see a hidden hand come into view.
            and (seen[WRISTS].all() or not self._window.differs(window))
        )


def _blended(answer: Pose, flowed: Pose, found: Bools) -> Pose:
    order = _same_sides(answer, flowed)
    offsets = flowed.pixels[order] - answer.pixels
    disagreement = (offsets * offsets).sum(axis=1) / (_AGREEMENT_PX * answer.region.scale) ** 2
    weights = _FLOW_WEIGHT * np.exp(-disagreement) * found[order]
    return answer._replace(pixels=answer.pixels + weights[:, None] * offsets)


def _interpolated(now: Pose, before: Pose, share: float) -> Pose:
    order = _same_sides(now, before)
    in_both = np.minimum(now.visibility, before.visibility[order]) > VISIBLE
    return now._replace(pixels=now.pixels + share * in_both[:, None] * (before.pixels[order] - now.pixels))


def _same_sides(now: Pose, before: Pose) -> Ints:
    """The row of `before` for each row of `now`: the network may change its mind about left and right."""
    orders = np.arange(len(OTHER_SIDE)), OTHER_SIDE
    return min(orders, key=lambda order: np.abs(now.pixels - before.pixels[order])[:_ARMS].sum())
