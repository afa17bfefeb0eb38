"""Noticing that a camera no longer points where it did when it was calibrated."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from gestured.capture.camera.geometry.matching import misalignment
from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.people.pose import Pose
from gestured.capture.camera.pictures.picture import Image, Picture
from gestured.support.arrays import Floats

_ADVICE = "Put it back, or run `gestured calibrate` again"

_BACKGROUND_EVERY_S = 2.0
_THUMBNAIL_PX = 320
_SHIFT_PX = 2.5  # about half a degree for a common lens
_FEWEST_CORNERS = 15
_STEADY_SHIFTS = 3
_MOST_UNMATCHED = 15

_RAYS_EVERY_S = 0.25
_RAYS_SAMPLES = 20
MISALIGNED = 0.05  # body radii: about 4 cm on an adult


class MisalignmentMonitor:
    """It watches two signs, since each misses some movements of a camera.

    The background shifts whichever way a camera turns, but only a running source sees it happen.
    The rays to a person stop meeting whenever it happened, unless it turned towards the other camera.
    """

    def __init__(self) -> None:
        self._backgrounds = _Background(), _Background()
        self._misalignments: deque[float] = deque(maxlen=_RAYS_SAMPLES)
        self._backgrounds_t = self._rays_t = -math.inf
        #: What is wrong, or nothing.
        self.trouble = ""

    def observe(self, rig: Rig, pictures: Sequence[Picture], poses: Sequence[Pose]) -> None:
        t = pictures[0].t
        if t - self._backgrounds_t >= _BACKGROUND_EVERY_S:
            self._backgrounds_t = t
            for background, picture in zip(self._backgrounds, pictures, strict=True):
                background.observe(picture)
            self.trouble = self._diagnose()
        if poses and t - self._rays_t >= _RAYS_EVERY_S:
            self._rays_t = t
            self._misalignments.append(misalignment(rig, poses[0], poses[1]))

    def _diagnose(self) -> str:
        for side, background in zip(("left", "right"), self._backgrounds, strict=True):
            if background.has_moved:
                return f"the {side} camera has been moved. {_ADVICE}"
        samples = np.array(self._misalignments)
        counts = (samples > MISALIGNED).sum(), (samples < -MISALIGNED).sum(), np.isnan(samples).sum()
        if max(counts) >= 0.8 * _RAYS_SAMPLES:
            return (
                f"the views do not fit the calibration: a camera was moved, or the two are swapped. {_ADVICE}"
            )
        return ""


class _Corners(NamedTuple):
    places: Floats
    descriptors: Image


class _Background:
    """One camera's background, remembered as corners and not as a picture."""

    def __init__(self) -> None:
        self._describer = cv2.ORB.create(nlevels=1, edgeThreshold=12, patchSize=21)
        self._reference: _Corners | None = None
        self._shifts: deque[Floats] = deque(maxlen=_STEADY_SHIFTS)
        self._unmatched = 0
        self.has_moved = False

    def observe(self, picture: Picture) -> None:
        if (corners := self._corners(picture)) is None:
            return  # dark or covered, which says nothing either way
        shift = _shift(self._reference, corners) if self._reference else None
        if shift is not None and np.abs(shift).max() > _SHIFT_PX:
            # A camera that was bumped comes to rest. A crowd that moves as one does not.
            self._shifts.append(shift)
            is_steady = np.ptp(self._shifts, axis=0).max() < _SHIFT_PX
            self.has_moved |= bool(len(self._shifts) == _STEADY_SHIFTS and is_steady)
            return
        self._shifts.clear()
        self._unmatched = self._unmatched + 1 if shift is None else 0
        if shift is not None:
            self.has_moved = False
        elif self._reference is None or (self._unmatched > _MOST_UNMATCHED and not self.has_moved):
            self._reference = corners  # the light or the furniture has changed

    def _corners(self, picture: Picture) -> _Corners | None:
        grey = picture.grey_thumbnail(_THUMBNAIL_PX)
        # Keeping them apart spreads them over the room; a patterned shirt would otherwise take them all.
        places = cv2.goodFeaturesToTrack(grey, 200, 0.003, 10)
        upright = (
            [] if places is None else [cv2.KeyPoint(x, y, 21, 0) for x, y in places.reshape(-1, 2).tolist()]
        )
        points, descriptors = self._describer.compute(grey, upright)
        if len(points) < _FEWEST_CORNERS:
            return None
        return _Corners(np.array([point.pt for point in points]), np.asarray(descriptors, np.uint8))


def _shift(before: _Corners, now: _Corners) -> Floats | None:
    """(4, 2): how four spots of the picture have moved; None if the scenes have too little in common."""
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(before.descriptors, now.descriptors)
    if len(matches) < _FEWEST_CORNERS:
        return None
    starts = before.places[[match.queryIdx for match in matches]]
    ends = now.places[[match.trainIdx for match in matches]]
    motion, inliers = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=_SHIFT_PX)
    if motion is None:
        return None
    agreeing = starts[inliers.ravel() > 0]
    in_place = (np.abs(ends - starts).max(axis=1) < 1.5).sum()
    if in_place >= max(_FEWEST_CORNERS, len(agreeing) / 3):
        return np.zeros((4, 2))
    if len(agreeing) < _FEWEST_CORNERS or np.ptp(agreeing, axis=0).max() < _THUMBNAIL_PX / 3:
        return None  # what moved is no larger than a person
    square = _THUMBNAIL_PX * np.array([[0.25, 0.25], [0.25, 0.5], [0.5, 0.25], [0.5, 0.5]])
    return np.asarray(square @ motion[:, :2].T + motion[:, 2] - square, np.float64)
