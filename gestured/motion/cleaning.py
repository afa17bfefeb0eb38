"""Repairing what a rough tracker gives, frame by frame, before any feature is measured.

Placeholders, spikes and fingertips that stick become missing points. Noise is measured and filtered out, and
timestamps that come in bunches are spread. The frames of a clean tracker pass through unchanged.
"""

import math

import numpy as np

from gestured.jit import inlined
from gestured.motion.body import BODY_POINTS, ROW, is_placeholder
from gestured.motion.vectors import squared_distance
from gestured.support.arrays import Floats

#: A point that is missing for longer is lost, and a longer step of the clock is a break.
LONGEST_GAP_S = 0.35

# The state has a row for each point, with these columns, and then a row for the clock.
#: The cleaned position or NaN, the noise's deviation on each axis, and 1 for a mistracked fingertip.
PLACE, NOISE, ASTRAY = 0, 3, 6
#: `_STEP` and `_BEND` are the first and second differences of `_RAW`, the last sample. `_WRIST_THEN` is where
#: the wrist was when a fingertip last changed.
_RAW, _FILTERED, _VELOCITY, _STEP, _BEND, _WRIST_THEN = 7, 10, 13, 16, 19, 22
_SEEN_T, _STEP_S, _SAMPLES, _HAS_MOVED, _WIDTH = 25, 26, 27, 28, 29
CLOCK = len(BODY_POINTS)
#: The last timestamp as given and as corrected, the mean period, its frame count, and the units in a metre.
_STAMP, _TIME, _PERIOD, _FRAMES, METRE = range(5)

#: For a fingertip, the row of its wrist.
_WRIST_OF = tuple(
    ROW[f"{name.partition('_')[0]}_wrist"] if name.endswith(("index", "thumb")) else -1
    for name in BODY_POINTS
)
_LONGEST_HAND_M = 0.32
_STUCK_AFTER_M = 0.03
_NEIGHBOUR_M = 0.45
#: A sample is a spike if it misses the prediction by this much more than noise and acceleration explain.
_SPIKE_M, _SPIKE_SDS, _HARDEST_ACCELERATION = 0.09, 5.0, 30.0
#: The filter expects this acceleration in m/s² of a point at rest, and this much more for each m/s of speed.
_RESTING_ACCELERATION, _ACCELERATION_PER_SPEED = 1.0, 4.0
_MEMORY_FRAMES = 30
#: The mean size of the third difference of white noise, in standard deviations.
_THIRD_DIFFERENCE = math.sqrt(20 * 2 / math.pi)

_is_placeholder = inlined(is_placeholder)


def empty_state() -> Floats:
    return np.full((CLOCK + 1, _WIDTH), np.nan)


@inlined
def clean(stamp: float, points: Floats, state: Floats) -> float:
    """Take in a frame (P, 3) and return its time, or NaN to skip it. The result is in `state[:, PLACE:]`.

    After a break in the clock the caller fills `state` with NaN first.
    """
    clock = state[CLOCK]
    if stamp == clock[_STAMP] and _repeats(points, state):
        return math.nan
    now = _even_out(stamp, clock)
    if math.isnan(now):
        return now
    _find_unit(points, clock)
    for row in range(CLOCK):
        point = state[row]
        point[PLACE : PLACE + 3].fill(np.nan)
        point[ASTRAY] = 0
        if not math.isfinite(points[row, 0] + points[row, 1]) or _is_lost(points, row, point):
            continue
        if _WRIST_OF[row] >= 0 and _is_astray(points[row], point, state[_WRIST_OF[row]], clock[METRE]):
            point[ASTRAY] = 1
        else:
            _filter(now, points[row], point, clock[METRE])
    return now


@inlined
def _repeats(points: Floats, state: Floats) -> bool:
    for row in range(CLOCK):  # noqa: SIM110 (a kernel has no generators)
        if squared_distance(points[row], state[row, _RAW:]) > 0:
            return False
    return True


@inlined
def _even_out(stamp: float, clock: Floats) -> float:
    """The frame's corrected time. One that comes far sooner than usual is put one period after the last."""
    step, now = stamp - clock[_STAMP], stamp
    if math.isnan(step):
        clock[_FRAMES] = clock[_PERIOD] = 0
    else:
        clock[_FRAMES] = min(clock[_FRAMES] + 1, _MEMORY_FRAMES)
        clock[_PERIOD] += (step - clock[_PERIOD]) / clock[_FRAMES]
        least = clock[_PERIOD] if step < clock[_PERIOD] / 4 else min(step, clock[_PERIOD]) / 2
        now = min(max(stamp, clock[_TIME] + least), stamp + LONGEST_GAP_S)
    clock[_STAMP] = stamp
    if now <= clock[_TIME]:
        return math.nan
    clock[_TIME] = now
    return now


@inlined
def _find_unit(points: Floats, clock: Floats) -> None:
    """A 2-D source may be in pixels. Its largest coordinate, about the picture's size, stands for a metre."""
    metre = clock[METRE] if clock[METRE] > 1 else 1.0
    for row in range(CLOCK):
        if math.isnan(points[row, 2]) and points[row, 0] != points[row, 1]:
            size = max(abs(points[row, 0]), abs(points[row, 1]))
            metre = size if size > metre else metre
    clock[METRE] = metre


@inlined
def _is_lost(points: Floats, row: int, point: Floats) -> bool:
    """Whether the tracker has put a placeholder in this row.

    A point that has always been at 0, with another close by, is the source's origin and is not lost.
    """
    if not _is_placeholder(points[row, 0], points[row, 1], points[row, 2]):
        point[_HAS_MOVED] = 1
        return False
    if points[row, 0] != 0 or point[_HAS_MOVED] == 1:
        return True
    nearest = math.inf
    for other in range(CLOCK):
        squared = squared_distance(points[other], points[row])
        if other != row and squared < nearest:
            nearest = squared
    return not 0 < nearest < _NEIGHBOUR_M**2


@inlined
def _is_astray(raw: Floats, tip: Floats, wrist: Floats, metre: float) -> bool:
    """Whether a fingertip is too far from its wrist, or has not changed at all while the wrist moved."""
    if squared_distance(raw, tip[_RAW:]) != 0:
        for axis in range(3):
            tip[_WRIST_THEN + axis] = wrist[PLACE + axis]
    elif squared_distance(wrist[PLACE:], tip[_WRIST_THEN:]) > (_STUCK_AFTER_M * metre) ** 2:
        return True
    return squared_distance(raw, wrist[PLACE:]) > (_LONGEST_HAND_M * metre) ** 2


@inlined
def _filter(now: float, raw: Floats, point: Floats, metre: float) -> None:
    """An α–β filter whose gain follows the noise and the speed. It leaves `PLACE` empty for a spike."""
    elapsed = now - point[_SEEN_T]
    if not elapsed <= LONGEST_GAP_S:
        _restart(now, raw, point)
        return
    speed = miss = noise = 0.0
    for axis in range(2 if math.isnan(raw[2] + point[_FILTERED + 2]) else 3):
        speed += point[_VELOCITY + axis] ** 2
        miss += (raw[axis] - point[_FILTERED + axis] - elapsed * point[_VELOCITY + axis]) ** 2
        noise += point[NOISE + axis] ** 2 / 3
    speed = math.sqrt(speed)
    explained = _SPIKE_SDS * math.sqrt(noise) + speed * elapsed / 2
    if math.sqrt(miss) > metre * (_SPIKE_M + _HARDEST_ACCELERATION * elapsed**2) + explained:
        return
    _measure_noise(elapsed, raw, point, metre)
    acceleration = _RESTING_ACCELERATION * metre + _ACCELERATION_PER_SPEED * speed
    for axis in range(3):
        alpha = min(elapsed * math.sqrt(2 * acceleration / (point[NOISE + axis] + 1e-12)), 1.0)
        innovation = raw[axis] - point[_FILTERED + axis] - elapsed * point[_VELOCITY + axis]
        if not math.isfinite(innovation):
            innovation = point[_VELOCITY + axis] = 0.0
        point[_VELOCITY + axis] += alpha * alpha / (2 - alpha) * innovation / elapsed
        point[PLACE + axis] = point[_FILTERED + axis] = raw[axis] - (1 - alpha) * innovation
    point[_SEEN_T] = now


@inlined
def _restart(now: float, raw: Floats, point: Floats) -> None:
    """Restart the filter of a point that was lost. Its noise estimate is kept."""
    for axis in range(3):
        point[PLACE + axis] = point[_FILTERED + axis] = point[_RAW + axis] = raw[axis]
        point[_VELOCITY + axis], point[_STEP + axis], point[_BEND + axis] = 0.0, np.nan, np.nan
        if math.isnan(point[NOISE + axis]):
            point[NOISE + axis] = point[_SAMPLES] = 0.0
    point[_SEEN_T] = now


@inlined
def _measure_noise(elapsed: float, raw: Floats, point: Floats, metre: float) -> None:
    """Estimate noise from third differences, which hardly show smooth movement. Outliers are clipped."""
    ratio = min(elapsed / point[_STEP_S], 3.0)
    if math.isfinite(point[_BEND]):
        point[_SAMPLES] = min(point[_SAMPLES] + 1, _MEMORY_FRAMES)
    for axis in range(3):
        step = raw[axis] - point[_RAW + axis]
        bend = step - ratio * point[_STEP + axis]
        sample = abs(bend - point[_BEND + axis]) / _THIRD_DIFFERENCE
        if math.isfinite(sample):
            if point[_SAMPLES] > 4:
                sample = min(sample, 3 * point[NOISE + axis] + 0.0005 * metre)
            point[NOISE + axis] += (sample - point[NOISE + axis]) / point[_SAMPLES]
        point[_RAW + axis], point[_STEP + axis], point[_BEND + axis] = raw[axis], step, bend
    point[_STEP_S] = elapsed
