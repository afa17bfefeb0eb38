"""Frame rate and delay, second by second."""

from typing import NamedTuple


class Figures(NamedTuple):
    fps: float = 0.0
    delay_ms: float = 0.0
    max_delay_ms: float = 0.0


class Meter:
    def __init__(self, now: float) -> None:
        self.frames = 0
        self.figures = Figures()
        self._since, self._frames_before = now, 0
        self._total_delay_s = self._max_delay_s = 0.0

    def count(self, frames: int, delay_s: float) -> None:
        self.frames += frames
        self._total_delay_s += delay_s
        self._max_delay_s = max(self._max_delay_s, delay_s)

    def close_period(self, now: float) -> None:
        frames = self.frames - self._frames_before
        self.figures = Figures(
            fps=round(frames / (now - self._since), 1),
            delay_ms=round(1000 * self._total_delay_s / max(frames, 1), 3),
            max_delay_ms=round(1000 * self._max_delay_s, 3),
        )
        self._since, self._frames_before = now, self.frames
        self._total_delay_s = self._max_delay_s = 0.0
