"""What the fingertips of each hand do in a recording, and when they keep still."""

from typing import NamedTuple

import numpy as np

from gestured.motion.body import FINGERS, Side
from gestured.motion.features import HALF_ROW_S, RATE_HZ, measure
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats

#: A hand keeps its pose while its tips, and its wrist in the picture's plane, stay within this many palms.
_TIPS_WITHIN, _WRIST_WITHIN = 0.4, 0.8
#: The share of a pose's rows on which they must, which leaves room for a tracker's flicker.
_MOSTLY = 0.75


class Fingertips(NamedTuple):
    """One hand on each row of features. Lengths are in palms, and NaN where the fingers are unseen."""

    t: Floats
    #: (rows, 5, 3), from the wrist. With no depth, z is 0.
    tips: Floats
    #: (rows, 3), in the source's units, as is the palm's size.
    wrist: Floats
    palm: Floats

    @classmethod
    def of(cls, recording: Recording, side: Side) -> "Fingertips":
        tips = [f"{side}_{finger}-{side}_wrist.p{axis}" for finger in FINGERS for axis in "xyz"]
        rows, t = measure(recording, [*tips, *(f"{side}_wrist.{m}" for m in ("x", "y", "z", "palm"))])
        vectors = rows[:, :-1].astype(np.float64).reshape(len(t), len(FINGERS) + 1, 3)
        vectors[:, :, 2] = np.nan_to_num(vectors[:, :, 2])
        return cls(t, vectors[:, :-1], vectors[:, -1], rows[:, -1].astype(np.float64))

    def between(self, start: float, end: float) -> "Fingertips":
        """The rows in this time on which the fingers are seen."""
        kept = (
            (self.t > start - HALF_ROW_S)
            & (self.t < end + HALF_ROW_S)
            & np.isfinite(self.tips).all(axis=(1, 2))
        )
        return Fingertips(*(values[kept] for values in self))

    @property
    def shapes(self) -> Floats:
        """How far each tip is from the wrist and from the next tip, shape (rows, 9)."""
        shapes: Floats = np.linalg.norm(np.hstack([self.tips, np.diff(self.tips, axis=1)]), axis=2)
        return shapes

    def speeds(self, rows: int) -> Floats:
        """The fastest tip's speed from the wrist, across `rows` rows, in the source's units a second."""
        around = np.arange(len(self.t)) + np.array([[-(rows // 2)], [rows - rows // 2]])
        before, after = self.tips.take(around, axis=0, mode="clip") if len(self.t) else (self.tips, self.tips)
        speeds: Floats = np.linalg.norm(after - before, axis=2).max(axis=1) * self.palm * RATE_HZ / rows
        return speeds

    def rest(self, start: float, end: float) -> "Fingertips":
        """The rows for which the hand keeps the pose that it mostly has in this time. There may be none."""
        during = self.between(start, end)
        if not len(during.t):
            return during
        tips = np.linalg.norm(self.tips - np.median(during.tips, axis=0), axis=2).max(axis=1)
        wrist = np.linalg.norm((self.wrist - np.median(during.wrist, axis=0))[:, :2], axis=1) / self.palm
        near = (tips < _TIPS_WITHIN) & (wrist < _WRIST_WITHIN)
        # The stretch with the largest sum of `near - _MOSTLY`: a maximum subarray.
        total = np.concatenate([[0], np.cumsum(near - _MOSTLY)])
        after = int((total - np.minimum.accumulate(total)).argmax())
        return Fingertips(*(values[total[: after + 1].argmin() : after] for values in self))
