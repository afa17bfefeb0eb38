"""Following θ while the pose that ended a gesture is held."""

from collections.abc import Mapping

import numpy as np

from gestured.model.model import HeldPose
from gestured.spotting.events import Hold
from gestured.spotting.gesture import Gesture, Stamp
from gestured.spotting.readout import Reader, Reading
from gestured.support.arrays import Singles

_RESTING_GAIN = 0.15
#: A change in θ of this share of its range is followed at once.
_SURE_CHANGE = 0.12


class Holding:
    """Follows one gesture's pose, from each detection to its release."""

    def __init__(self, gesture: Gesture, pose: HeldPose, columns: Mapping[str, int]) -> None:
        bounds = gesture.variant.chain.bounds
        self.gesture = gesture
        self._columns = np.array([columns[name] for name in pose.features])
        self._poses = np.vstack([pose.poses, pose.poses[:1]])
        self._limit = pose.radius**2
        self._sure_change = _SURE_CHANGE * np.ptp(bounds, axis=1) + 1e-12
        self._reader = Reader(pose.readouts, columns, bounds)

    def begin(self, identity: int, reading: Reading, features: Singles) -> None:
        self._id, self._theta, self._sd = identity, reading.theta, reading.sd
        # The pose that fired counts as held, however unlike the trained ones it is.
        self._poses[-1] = features.take(self._columns)

    def follow(self, features: Singles) -> bool:
        """Update θ, smoothly at rest and promptly in motion. False once the pose is given up or lost."""
        offsets = self._poses - features.take(self._columns)
        reading = self._reader.pose(features) if np.vecdot(offsets, offsets).min() < self._limit else None
        if reading is None:
            return False
        change = reading.theta - self._theta
        gain = np.minimum(_RESTING_GAIN + np.abs(change) / self._sure_change, 1)
        self._theta, self._sd = self._theta + gain * change, reading.sd
        return True

    def event(self, stamp: Stamp, *, released: bool) -> Hold:
        fields = self.gesture.fields(self._id, self._theta, stamp)
        return Hold(*fields, self.gesture.model.named(self._sd), released)
