"""Following θ while the pose that ended a gesture is held."""

import numpy as np

from gestured.arrays import Floats
from gestured.events import Hold
from gestured.model.model import HeldPose
from gestured.spotting.readout import Reader
from gestured.spotting.scanner import Scanner
from gestured.spotting.watch import Now, Watch

_RESTING_GAIN = 0.15
#: A change in θ of this share of its range is followed at once.
_SURE_CHANGE = 0.12


class Holding:
    """One pose, from the detection that began it to its release."""

    def __init__(
        self,
        watch: Watch,
        pose: HeldPose,
        scanner: Scanner,
        now: Now,
        identity: int,
        theta: Floats,
        sd: Floats,
    ) -> None:
        names = scanner.features.names
        self.watch, self._rows, self._now, self._id = watch, scanner.rows, now, identity
        self._theta, self._sd = theta, sd
        self._columns = np.array([names.index(name) for name in pose.features])
        # The pose that fired counts as held, however unlike the trained ones it is.
        self._poses = np.vstack([pose.poses, scanner.rows[now.row, self._columns]])
        self._limit = pose.radius**2
        self._sure_change = _SURE_CHANGE * np.ptp(watch.variant.chain.bounds, axis=1) + 1e-12
        self._reader = Reader(pose.readouts, names, watch.variant.chain.bounds)

    def follow(self) -> bool:
        """Update θ, smoothly at rest and promptly in motion. False once the pose is given up or lost."""
        features = self._rows[self._now.row]
        offsets = self._poses - features.take(self._columns)
        reading = self._reader.pose(features) if np.vecdot(offsets, offsets).min() < self._limit else None
        if reading is None:
            return False
        theta, self._sd = reading
        change = theta - self._theta
        gain = np.minimum(_RESTING_GAIN + np.abs(change) / self._sure_change, 1)
        self._theta = self._theta + gain * change
        return True

    def event(self, released: bool) -> Hold:
        fields = self.watch.event_fields(self._id, self._theta, self._now)
        return Hold(*fields, self.watch.model.named(self._sd), released)
