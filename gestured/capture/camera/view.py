"""Following one person through one camera's pictures, with as few runs of the network as accuracy allows."""

from typing import NamedTuple, cast

import cv2
import numpy as np

from gestured.arrays import Floats
from gestured.capture.camera.estimator import PoseEstimator
from gestured.capture.camera.picture import Image, Picture
from gestured.capture.camera.pose import ELBOWS, HEAD, SHOULDERS, VISIBLE, WRISTS, Pose, Region
from gestured.motion.body import POINTS

# Distances are in pixels of the network's crop, about 9 mm each on an adult.
#: Optical flow may carry a pose this far from the network's last answer, and for this long.
FLOW_REACH_PX = 6.0
FLOW_LIFE_S = 0.25
_FLOW_MISMATCH = 12.0  # mean difference in grey levels between a patch and where it is said to have gone
_FLOW_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
_CHANGE_GREY_LEVELS, _HAND_AREA_PX = 30, 100
_LIMBS = [HEAD, *SHOULDERS, *ELBOWS, *WRISTS]


class _Key(NamedTuple):
    """The network's last answer, and the crop that it was given."""

    t: float
    pose: Pose
    region: Region
    crop: Image


class ViewTracker:
    def __init__(self, estimator: PoseEstimator, t: float, pose: Pose) -> None:
        self._estimator = estimator
        self._t, self._pose = t, pose
        self._key: _Key | None = None
        self._speed_px_s = 0.0

    def follow(self, picture: Picture, at_t: float) -> Pose | None:
        """The person's pose at `at_t`, which is the picture's time or, for a late shutter, just before."""
        pose = self._by_flow(picture) or self._by_network(picture)
        if pose is None:
            return None
        step, elapsed_s = _movement(self._pose, pose), picture.t - self._t
        self._speed_px_s = np.abs(step[_LIMBS]).max() / pose.region.scale / elapsed_s
        self._t, self._pose = picture.t, pose
        return pose._replace(pixels=pose.pixels - step * min((picture.t - at_t) / elapsed_s, 1))

    def distrust(self) -> None:
        """Have the network look again, rather than carry a doubtful pose forward."""
        self._key = None

    def _by_network(self, picture: Picture) -> Pose | None:
        region = self._pose.region
        crop = region.crop(picture)
        pose = self._estimator.read(crop, region, picture.size)
        self._key = pose and _Key(picture.t, pose, region, crop)
        return pose

    def _by_flow(self, picture: Picture) -> Pose | None:
        key = self._key
        if key is None or picture.t - key.t > FLOW_LIFE_S:
            return None
        if self._speed_px_s * (picture.t - self._t) > FLOW_REACH_PX:
            return None
        to_picture = key.region.to_picture()
        (rows,) = np.nonzero(key.pose.visibility[: len(POINTS)] > VISIBLE)
        starts = (key.pose.pixels[rows] - to_picture[:, 2]) @ to_picture[:, :2] / key.region.scale**2
        before, now = _grey(key.crop), _grey(key.region.crop(picture))
        # Flow cannot see a hidden hand come into view.
        if key.pose.visibility[WRISTS].min() <= VISIBLE and _has_changed(before, now):
            return None
        if (shifts := _flow(before, now, starts)) is None:
            return None
        moves = np.empty_like(key.pose.pixels)
        moves[:] = np.median(shifts, axis=0)
        moves[rows] = shifts
        return key.pose._replace(pixels=key.pose.pixels + moves @ to_picture[:, :2].T)


def _flow(before: Image, now: Image, starts: Floats) -> Floats | None:
    """How far each of the (n, 2) points has moved, if all were found again nearby."""
    if not len(starts):
        return None
    points = starts.astype(np.float32)
    ends, _, mismatch = cv2.calcOpticalFlowPyrLK(
        before,
        now,
        points,
        points.copy(),
        winSize=(11, 11),
        maxLevel=2,
        criteria=_FLOW_UNTIL,
        minEigThreshold=0,
    )
    shifts = np.asarray(ends - starts, np.float64)
    return shifts if mismatch.max() < _FLOW_MISMATCH and np.abs(shifts).max() < FLOW_REACH_PX else None


def _has_changed(before: Image, now: Image) -> bool:
    return int(np.count_nonzero(cv2.absdiff(before, now) > _CHANGE_GREY_LEVELS)) > _HAND_AREA_PX


def _grey(bgr: Image) -> Image:
    return cast(Image, cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY))


def _movement(before: Pose, now: Pose) -> Floats:
    """(rows, 2) pixels, whether or not the network has changed its mind about left and right."""
    steps = (now.pixels - before.pixels, now.pixels - before.swapped().pixels)
    seen = (now.visibility > VISIBLE)[:, None]
    return min((step * seen for step in steps), key=lambda step: np.abs(step).sum())
