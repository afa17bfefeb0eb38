"""The last half minute of frames, kept in memory only, for studying a false alarm."""

from collections import deque
from math import isfinite
from typing import Any

from gestured.motion.body import POINTS, Frame

KEPT_S = 30.0
_MAX_FRAMES = 30_000


class History:
    def __init__(self) -> None:
        self._frames: deque[Frame] = deque(maxlen=_MAX_FRAMES)

    def add(self, frame: Frame) -> None:
        frames = self._frames
        if frames and frame.t <= frames[-1].t:
            if frame.t == frames[-1].t:
                return
            frames.clear()  # The clock went back, and a recording's times must rise.
        frames.append(frame)
        while frames[0].t < frame.t - KEPT_S:
            frames.popleft()

    def as_json(self) -> list[dict[str, Any]]:
        return [{"t": frame.t, "points": named_points(frame)} for frame in self._frames]


def named_points(frame: Frame) -> dict[str, list[float]]:
    """The tracked points, each as [x, y, z], or [x, y] from a 2-D source."""
    return {
        name: point if isfinite(point[2]) else point[:2]
        for name, point in zip(POINTS, frame.points.tolist(), strict=True)
        if isfinite(point[0]) and isfinite(point[1])
    }
