"""A run of frames, held as arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gestured.motion.body import BODY_POINTS, OPPOSITE, POINTS, Frame, with_every_row
from gestured.support.arrays import Floats, Ints

#: A step back in time this large is a restart of the clock. A smaller one is rows out of order.
SMALLEST_JUMP_S = 0.25
_HELD_STEP_S = 1 / 30


@dataclass(frozen=True, eq=False)
class Recording:
    """`t` has shape (frames,) and `points` (frames, len(POINTS), 3), with NaN as in `Frame`.

    One with no fingers may have the rows of `BODY_POINTS` alone: see `compact`.
    """

    t: Floats
    points: Floats

    @classmethod
    def of(cls, frames: Iterable[Frame]) -> "Recording":
        listed = list(frames)
        points = np.array([with_every_row(frame.points) for frame in listed], dtype=np.float64)
        return cls(
            np.array([frame.t for frame in listed], dtype=np.float64), points.reshape(-1, len(POINTS), 3)
        )

    @classmethod
    def joined(cls, pieces: Iterable["Recording"]) -> "Recording":
        """Concatenate one or more consecutive pieces."""
        times, points = zip(*((piece.t, piece.points) for piece in pieces), strict=True)
        return cls(np.concatenate(times), np.concatenate(points))

    def __len__(self) -> int:
        return len(self.t)

    def __iter__(self) -> Iterator[Frame]:
        return map(Frame, self.t.tolist(), map(with_every_row, self.points))

    @cached_property
    def restarts(self) -> Ints:
        """The indices of the frames at which the clock has been set back."""
        return np.flatnonzero(np.diff(self.t) <= -SMALLEST_JUMP_S) + 1

    def compact(self) -> "Recording":
        """Drop the fingers' rows if none is ever seen, which saves three quarters of the memory."""
        fingers = self.points[:, len(BODY_POINTS) :, 0]
        if not fingers.shape[1] or np.isfinite(fingers).any():
            return self
        return Recording(self.t, self.points[:, : len(BODY_POINTS)].copy())

    def between(self, start: float, end: float) -> "Recording":
        """The frames from `start` to `end`, both included."""
        kept = (self.t >= start) & (self.t <= end)
        return Recording(self.t[kept], self.points[kept])

    def held(self, before_s: float, after_s: float) -> "Recording":
        """A copy with the first pose held for `before_s` beforehand, and the last for `after_s`."""
        if not len(self):
            return self
        before, after = (
            np.arange(1, round(span_s / _HELD_STEP_S) + 1) * _HELD_STEP_S for span_s in (before_s, after_s)
        )
        t = np.concatenate([self.t[0] - before[::-1], self.t, self.t[-1] + after])
        return Recording(t, np.pad(self.points, ((len(before), len(after)), (0, 0), (0, 0)), mode="edge"))

    def mirrored(self) -> "Recording":
        """The same movement made by the other side of the body."""
        rows = OPPOSITE[: self.points.shape[1]]
        return Recording(self.t, self.points[:, rows] * np.array([-1, 1, 1], self.points.dtype))
