"""A run of frames, held as arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from gestured.arrays import Floats
from gestured.motion.body import OPPOSITE, POINTS, Frame


@dataclass(frozen=True, eq=False)
class Recording:
    """`t` has shape (frames,) and `points` (frames, len(POINTS), 3), with NaN as in `Frame`."""

    t: Floats
    points: Floats

    @classmethod
    def of(cls, frames: Iterable[Frame]) -> "Recording":
        listed = list(frames)
        points = np.array([frame.points for frame in listed], dtype=np.float64)
        return cls(
            np.array([frame.t for frame in listed], dtype=np.float64), points.reshape(-1, len(POINTS), 3)
        )

    def __len__(self) -> int:
        return len(self.t)

    def __iter__(self) -> Iterator[Frame]:
        return map(Frame, self.t.tolist(), self.points)

    def between(self, start: float, end: float) -> "Recording":
        """The frames from `start` to `end`, both included."""
        kept = (self.t >= start) & (self.t <= end)
        return Recording(self.t[kept], self.points[kept])

    def mirrored(self) -> "Recording":
        """The same movement made by the other side of the body."""
        return Recording(self.t, self.points[:, OPPOSITE] * (-1.0, 1.0, 1.0))
