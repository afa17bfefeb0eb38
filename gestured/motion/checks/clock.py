"""Checks of a file's times: for a unit other than seconds, lost decimals, and rows out of order."""

from collections import deque
from pathlib import Path

import numpy as np

from gestured.errors import InputError
from gestured.motion.conventions import SECONDS, Finding
from gestured.motion.formats.table import line_error
from gestured.motion.recording import SMALLEST_JUMP_S
from gestured.support.arrays import Floats, Ints

MIN_RATE_HZ = 1.1
MAX_RATE_HZ = 2000.0

_MOST_JUMPS = 5
_FEWEST_STEPS = 3
_NAMES = {"ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}
#: A unit is accepted without asking if it gives a rate in this range. No step fits two units.
_USUAL_HZ = 4.0, 260.0
#: Times in minutes look like seconds at a rate above this. The wrists then seem to move impossibly fast.
MINUTES_ABOVE_HZ = 400.0
_FASTEST_M_PER_S, _SPEED_OVER_S = 30.0, 0.005


def usual_step(t: Floats) -> float:
    """The median step of the clock, or 0 if too few frames show it."""
    steps = np.abs(np.diff(t))
    return float(np.median(steps[steps > 0])) if len(steps) >= _FEWEST_STEPS and steps.any() else 0.0


def infer_time_unit(step: float, wrists_m: Floats | None = None) -> Finding | None:
    """None for seconds. `step` is the usual step, and `wrists_m` (frames, 2, 3) are consecutive frames."""
    if step > 1 / MIN_RATE_HZ:
        for unit, name in _NAMES.items():
            if _USUAL_HZ[0] <= 1 / (step * SECONDS[unit]) <= _USUAL_HZ[1]:
                return Finding("plain", f"t is in {name}", _times(SECONDS[unit]), {"time_unit": unit})
        evidence = f"t rises by {step:.4g} a row, so it seems to count frames"
        otherwise = 'that is for 30 frames a second; if it is in milliseconds, say so (time_unit = "ms")'
        return Finding("ambiguous", evidence, "divide t by 30", {"rate": 30}, otherwise)
    if 0 < step < 0.99 / MAX_RATE_HZ:
        evidence = f"{1 / step:,.0f} frames a second is over the limit of {MAX_RATE_HZ:,.0f}"
    elif 0 < step < 1 / MINUTES_ABOVE_HZ and wrists_m is not None and _is_too_fast(wrists_m, step):
        evidence = f"at {1 / step:,.0f} frames a second the wrists move faster than anybody's can"
    else:
        return None
    seconds, name = (60, "minutes") if step * 60 > 1 / _USUAL_HZ[1] else (3600, "hours")
    return Finding(
        "ambiguous", f"{evidence}, so t seems to be in {name}", _times(seconds), {"time_unit": seconds}
    )


def _is_too_fast(wrists_m: Floats, step: float) -> bool:
    lag = round(_SPEED_OVER_S / step)
    speeds = np.linalg.norm(wrists_m[lag:] - wrists_m[:-lag], axis=-1) / (lag * step)
    # A marker that jumps looks fast for `lag` frames on its way out, and as many on its way back.
    return bool((speeds > _FASTEST_M_PER_S).sum() > max(2 * lag, 0.01 * speeds.size))


def _times(seconds: float) -> str:
    change = f"multiply t by {seconds:,g}" if seconds > 1 else f"divide t by {1 / seconds:,.0f}"
    return f"{change} to give seconds"


class OrderCheck:
    """Follows a file's times block by block. Pauses, repeated times and a clock that jumps are allowed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._usual_step_s = 0.0
        self._last: Floats = np.empty(0)
        self._last_line = 0
        # The times at which unbroken runs of rows began and ended, and the lines where the clock went back.
        self._starts: deque[float] = deque(maxlen=1000)
        self._ends: deque[float] = deque(maxlen=1000)
        self._jump_lines: deque[int] = deque(maxlen=_MOST_JUMPS)

    def add(self, t: Floats, lines: Ints) -> None:
        if not self._starts:
            self._starts.append(t[0])
            self._usual_step_s = usual_step(t)
            self.check_steps(t, lines[0])
        t = np.concatenate([self._last, t])
        lines = lines[1 - len(self._last) :]
        steps = np.diff(t)
        for index in np.flatnonzero((steps < 0) | (steps > max(SMALLEST_JUMP_S, 3 * self._usual_step_s))):
            self._check_break(t[index], t[index + 1], lines[index])
        self._last, self._last_line = t[-1:], lines[-1] if len(lines) else 0

    def finish(self) -> None:
        if not self._ends:
            return
        last = self._last[0]
        are_strays = self._starts[-1] < self._ends[-1] and last - self._starts[-1] < SMALLEST_JUMP_S
        if are_strays or self._joins(last, self._starts):
            raise self._disorder(self._last_line, f"t {last} belongs before earlier rows")

    def check_steps(self, t: Floats, line: int) -> None:
        steps = np.diff(t)
        if len(steps) < _FEWEST_STEPS:
            return
        if np.mean(steps == 0) > 0.8:
            raise line_error(
                self._path,
                line,
                "most rows repeat the t before them; was it rounded? Save it with at least three decimals",
            )
        if np.mean(steps < 0) > 0.2 and np.sum(steps < 0) > 1:
            raise self._disorder(line, "t keeps going back")

    def _check_break(self, before: float, after: float, line: int) -> None:
        """Refuse a break in the times if the rows on one side of it would continue some other run of rows."""
        fits = self._joins(before, self._starts) or self._joins(np.array(self._ends), after)
        if fits or (after < before and not self._can_be_a_jump(before, after, line)):
            raise self._disorder(line, f"t goes from {before} to {after}")
        self._ends.append(before)
        self._starts.append(after)

    def _can_be_a_jump(self, before: float, after: float, line: int) -> bool:
        self._jump_lines.append(line)
        keeps_jumping = len(self._jump_lines) == _MOST_JUMPS and line - self._jump_lines[0] < 100
        follows_strays = not self._ends and before - self._starts[0] < SMALLEST_JUMP_S
        return before - after >= SMALLEST_JUMP_S and not keeps_jumping and not follows_strays

    def _joins(self, ends: float | Floats, starts: float | deque[float]) -> bool:
        gaps = np.array(starts) - ends
        return bool(np.any((gaps > 0.5 * self._usual_step_s) & (gaps < 1.5 * self._usual_step_s)))

    def _disorder(self, line: int, evidence: str) -> InputError:
        return line_error(
            self._path, line, f"{evidence}; the rows seem to be out of order, so sort them by t"
        )
