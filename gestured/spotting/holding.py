"""Following θ while the pose that ended a gesture is held."""

from collections.abc import Sequence

import numpy as np

from gestured.arrays import Floats, Singles
from gestured.model.model import HeldPose
from gestured.spotting.readout import Reader

_RESTING_GAIN = 0.15
#: A change in θ of this many standard deviations is followed at once.
_SURE_CHANGE = 4.0


class PoseFollower:
    """One variant's held poses, over rows of the named features."""

    def __init__(self, held: HeldPose, names: Sequence[str], bounds: Floats) -> None:
        self._columns = np.array([names.index(name) for name in held.features])
        self._poses = np.vstack([held.poses, held.poses[:1]])
        self._limit = held.radius**2
        self._reader = Reader(held.readouts, names, bounds)
        self.theta = self.sd = np.zeros(len(bounds))

    def begin(self, features: Singles, theta: Floats, sd: Floats) -> None:
        """The pose that fired counts as held, however unlike the trained ones it is."""
        self._poses[-1] = features.take(self._columns)
        self.theta, self.sd = theta, sd

    def follow(self, features: Singles) -> bool:
        """Update θ, smoothly at rest and promptly in motion. False once the pose is given up or lost."""
        offsets = self._poses - features.take(self._columns)
        reading = self._reader.pose(features) if np.vecdot(offsets, offsets).min() < self._limit else None
        if reading is None:
            return False
        theta, self.sd = reading
        change = theta - self.theta
        self.theta = self.theta + change * np.minimum(
            _RESTING_GAIN + np.abs(change) / (_SURE_CHANGE * self.sd), 1
        )
        return True
