"""Frame rate and delay, second by second."""


class Meter:
    def __init__(self, now: float) -> None:
        self.frames = 0
        #: The last whole period's figures, under their keys in a status message.
        self.figures = {"fps": 0.0, "delay_ms": 0.0, "max_delay_ms": 0.0}
        self._since, self._frames_before = now, 0
        self._delays_s: list[float] = []

    def count(self, frames: int, delay_s: float) -> None:
        self.frames += frames
        self._delays_s.append(delay_s)

    def close_period(self, now: float) -> None:
        frames = self.frames - self._frames_before
        self.figures = {
            "fps": round(frames / (now - self._since), 1),
            "delay_ms": round(1000 * sum(self._delays_s) / max(frames, 1), 3),
            "max_delay_ms": round(1000 * max(self._delays_s, default=0.0), 3),
        }
        self._since, self._frames_before, self._delays_s = now, self.frames, []
