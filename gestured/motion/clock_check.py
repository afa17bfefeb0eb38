"""Times that cannot be seconds in order: another unit, lost digits, or rows that were moved."""

from collections import deque

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.errors import InputError
from gestured.motion.recording import SMALLEST_JUMP_S
from gestured.motion.table import Table

MIN_RATE_HZ = 1.1
MAX_RATE_HZ = 2000.0

_MOST_JUMPS = 5
_FEWEST_STEPS = 3


class ClockCheck:
    """Follows a file's times block by block. Pauses, repeated times and a clock that jumps are allowed."""

    def __init__(self, table: Table) -> None:
        self._table = table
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
            self._check_unit(np.diff(t), lines[0])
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

    def _check_unit(self, steps: Floats, line: int) -> None:
        if len(steps) < _FEWEST_STEPS:
            return
        if np.mean(steps == 0) > 0.8:
            raise self._table.error(
                line,
                "most rows repeat the t before them; was it rounded? Save it with at least three decimals",
            )
        if np.mean(steps < 0) > 0.2 and np.sum(steps < 0) > 1:
            raise self._disorder(line, "t keeps going back")
        step = self._usual_step_s = float(np.median(np.abs(steps[steps != 0])))
        if step > 1 / MIN_RATE_HZ:
            raise self._table.error(line, f"t rises by {step:.4g} a row, so it {_likely_unit(step)}")
        if step < 0.99 / MAX_RATE_HZ:
            raise self._table.error(
                line,
                f"{1 / step:,.0f} frames a second is over the limit of {MAX_RATE_HZ:,.0f}; is t in seconds?",
            )

    def _check_break(self, before: float, after: float, line: int) -> None:
        """Moved rows give themselves away: once sorted, their run would fit seamlessly against another."""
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
        return self._table.error(line, f"{evidence}; the rows seem to be out of order, so sort them by t")


def _likely_unit(step: float) -> str:
    if step == 1:
        return "seems to count frames or milliseconds; give seconds"
    for unit, per_second in (("milliseconds", 10**3), ("microseconds", 10**6), ("nanoseconds", 10**9)):
        if step < per_second:
            return f"seems to be in {unit}; divide it by {per_second:,} to give seconds"
    return "is not in seconds"
