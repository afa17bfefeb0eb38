"""The last half minute of frames, kept in memory only, for studying a false alarm."""

from collections import deque
from typing import Any

from gestured.motion.body import Frame
from gestured.motion.named_points import named_points
from gestured.motion.snapshot import Tuning

KEPT_S = 30.0
_MAX_FRAMES = 30_000


class History:
    def __init__(self) -> None:
        self._frames: deque[tuple[Frame, Tuning]] = deque(maxlen=_MAX_FRAMES)

    def add(self, frame: Frame, tuning: Tuning) -> None:
        frames = self._frames
        if frames and frame.t < frames[-1][0].t:
            frames.clear()  # The clock went back, and a recording's times must not.
        frames.append((frame, tuning))
        while frames[0][0].t < frame.t - KEPT_S:
            frames.popleft()

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {"t": frame.t, "points": named_points(frame), **tuning._asdict()}
            for frame, tuning in self._frames
        ]
