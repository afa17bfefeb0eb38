"""From frames at any rate to rows of features on a steady clock."""

import math
from collections.abc import Sequence

import numpy as np

from gestured.errors import InputError
from gestured.jit import inlined, realtime_kernel
from gestured.motion import cleaning, hand_features
from gestured.motion.body import BODY_POINTS, POINTS, ROW, SHOULDERS
from gestured.motion.cleaning import ASTRAY, LONGEST_GAP_S, NOISE, PLACE, clean
from gestured.motion.feature_names import HAND_MEASURES, MEASURES, Feature, lacking_points
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats, Ints, Singles, evenly

RATE_HZ = 30.0
#: Half a row, rounded up. A row this near to a stretch of time counts as within it.
HALF_ROW_S = 0.017
#: The most rows that one frame can complete.
ROWS_PER_FRAME = math.ceil(LONGEST_GAP_S * RATE_HZ) + 2

#: Columns of a row's stamp: its time, that of the frame that completed it, and whether anybody is seen.
TICK, FRAME, SEEN = range(3)

_VELOCITY_SMOOTHING_S = 0.04
_MEAN_SPEED_ROWS = 15
_EARLY_S = 0.002  # Timestamps are rounded, so a frame this far short of a tick still completes it.
_LATEST_S = 1e12  # Beyond this a float cannot count ticks.
_ARM_PER_NECK = 1.6  # Few arms are shorter than this many times the distance from shoulder to head.
#: An arm's length is a mean over this many rows. With no elbow it follows the reach, with one of these gains.
_ARM_ROWS, _GROWING, _SHRINKING = 150, 0.05, 0.002

# The state has one row per point, then one per arm, then one for the clock. These are their columns.
_NOW, _BEFORE, _AT_TICK, _VELOCITY, _NOW_T, _BEFORE_T, _WIDTH = 0, 3, 6, 9, 12, 13, 14
_POINTS = len(BODY_POINTS)
_ARMS, _CLOCK = _POINTS, _POINTS + 2
_LENGTH, _SAMPLES, _STRETCH = range(3)
_LAST_T, _NEXT_TICK = range(2)
_HEAD = ROW["head"]
_OF_HAND = len(MEASURES)
_SPEED_X, _DIRECTION_X, _DISTANCE, _AZIMUTH, _NOISE, _DEPTH_NOISE = map(
    MEASURES.index, ("sx", "dx", "distance", "azimuth", "noise", "depth_noise")
)


class FeatureStream:
    """Cleans and resamples frames, bridges short gaps, and measures the named features.

    A feature whose points are lost is NaN. A break in the clock gives one row that is all NaN.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        recipes = [_recipe(Feature.parse(name)) for name in names]
        self._recipes = np.array(recipes, dtype=np.int64).reshape(-1, 3)
        self._state = np.full((_CLOCK + 1, _WIDTH), np.nan)
        self._cleaned = cleaning.empty_state()
        self._hands = hand_features.empty_state()
        self._speeds = np.full(len(recipes), np.nan)

    @property
    def started(self) -> bool:
        return not math.isnan(self._state[_CLOCK, _LAST_T])

    def reset(self) -> None:
        self._state[:] = self._cleaned[:] = self._hands[:] = self._speeds[:] = np.nan

    def push(self, t: Floats, points: Floats, rows: Singles, stamps: Floats, at: int) -> int:
        """Write the rows that these frames complete into `rows` and `stamps` from `at`. Return their end."""
        return _push(
            t, points, self._recipes, self._cleaned, self._state, self._hands, self._speeds, rows, stamps, at
        )

    def lacking(self, names: Sequence[str]) -> tuple[str, ...]:
        """The points that these features need and the newest row lacks."""
        tracked = hand_features.tracked(self._hands)
        tracked[:_POINTS] |= ~np.isnan(self._state[:_POINTS, _AT_TICK : _AT_TICK + 3])
        return lacking_points(names, tracked)


def _recipe(feature: Feature) -> tuple[int, int, int]:
    """The indices by which the kernel knows the feature's point, origin and measure."""
    point, origin, measure = feature
    if not feature.is_of_hand:
        return ROW[point], ROW.get(origin, -1), MEASURES.index(measure)
    joint, base = map(hand_features.joint_of, (point, origin or f"{point.partition('_')[0]}_wrist"))
    return joint, base, _OF_HAND + HAND_MEASURES.index(measure)


def measure(recording: Recording, names: Sequence[str]) -> tuple[Singles, Floats]:
    """A whole recording's rows, shape (ticks, len(names)), and the time of each."""
    steps = np.diff(recording.t)
    bridged = (steps >= 0) & (steps <= LONGEST_GAP_S)
    room = int(steps[bridged].sum() * RATE_HZ) + (ROWS_PER_FRAME + 2) * int((~bridged).sum() + 1)
    rows, stamps = np.empty((room, len(names)), np.float32), np.empty((room, 3))
    count = FeatureStream(names).push(*as_kernel_input(recording), rows, stamps, 0)
    return rows[:count], stamps[:count, TICK]


def complete_rows(rows: Singles | Floats, fewest: int) -> Floats:
    """The rows that lack no feature, with some repeated if there are not `fewest` of them."""
    complete = rows[np.isfinite(rows).all(axis=1)].astype(np.float64)
    if not 0 < len(complete) < fewest:
        return complete
    return evenly(complete, fewest)


def as_kernel_input(recording: Recording) -> tuple[Floats, Floats]:
    """The recording's times and points in one array type, so that a kernel is compiled only once."""
    t, points = (np.require(array, np.float64, ["C", "W"]) for array in (recording.t, recording.points))
    if points.shape not in [(*t.shape, len(rows), 3) for rows in (BODY_POINTS, POINTS)] or t.ndim != 1:
        raise InputError(f"points has shape {points.shape}, where ({len(t)}, {len(POINTS)}, 3) is needed")
    return t, points


@realtime_kernel
def _push(
    t: Floats,
    points: Floats,
    recipes: Ints,
    cleaned: Floats,
    state: Floats,
    hands: Floats,
    mean_speeds: Floats,
    rows: Singles,
    stamps: Floats,
    at: int,
) -> int:
    """t (frames,), points (frames, P, 3), recipes (F, 3), mean_speeds (F,), rows (room, F), stamps (room, 3).

    Ticks are whole multiples of 1/30 s on the source's clock, so rows do not depend on where a file begins.
    """
    clock, has_fingers = state[_CLOCK], points.shape[1] > _POINTS
    for frame in range(len(t)):
        stamp = t[frame]
        step = stamp - clock[_LAST_T]
        if not abs(stamp) < _LATEST_S:
            continue
        if not 0 <= step <= LONGEST_GAP_S:
            if not math.isnan(step):
                rows[at].fill(np.nan)
                stamps[at, TICK], stamps[at, FRAME], stamps[at, SEEN] = stamp, stamp, 0
                at += 1
            state.fill(np.nan)
            cleaned.fill(np.nan)
            hands.fill(np.nan)
            mean_speeds.fill(np.nan)
            clock[_NEXT_TICK] = math.ceil((stamp - _EARLY_S) * RATE_HZ)
        clock[_LAST_T] = stamp
        now = clean(stamp, points[frame], cleaned)
        if math.isnan(now):
            continue
        _observe(now, cleaned, state)
        if has_fingers:
            hand_features.observe(now, points[frame], hands)
        while clock[_NEXT_TICK] <= (now + _EARLY_S) * RATE_HZ:
            tick = clock[_NEXT_TICK] / RATE_HZ
            stamps[at, TICK], stamps[at, FRAME] = min(tick, stamp), stamp
            stamps[at, SEEN] = _interpolate(tick, state)
            hand_features.interpolate(tick, hands)
            for arm in range(2):
                _measure_arm(state, arm)
            _measure_row(recipes, cleaned, state, hands, mean_speeds, rows[at])
            clock[_NEXT_TICK] += 1
            at += 1
    return at


@inlined
def _observe(now: float, cleaned: Floats, state: Floats) -> None:
    """Take in one frame. A velocity spans the real time between sightings, so a gap causes no spike."""
    for row in range(_POINTS):
        point = state[row]
        elapsed = now - point[_NOW_T]
        continues = elapsed <= LONGEST_GAP_S
        if math.isnan(cleaned[row, PLACE]):
            if cleaned[row, ASTRAY] or not continues:
                point.fill(np.nan)
            continue
        gain = 1 - math.exp(-elapsed / _VELOCITY_SMOOTHING_S)
        for axis in range(3):
            value, before = cleaned[row, PLACE + axis], point[_NOW + axis]
            velocity = point[_VELOCITY + axis]
            velocity += gain * ((value - before) / elapsed - velocity)
            if not (continues and math.isfinite(velocity)):
                before, velocity = value, 0.0 if math.isfinite(value) else np.nan
            point[_NOW + axis], point[_BEFORE + axis], point[_VELOCITY + axis] = value, before, velocity
        point[_BEFORE_T] = point[_NOW_T] if continues else now - 1
        point[_NOW_T] = now


@inlined
def _interpolate(tick: float, state: Floats) -> bool:
    """Place each point at the tick, between its last two sightings or at the last. True if there is any."""
    seen = False
    for row in range(_POINTS):
        point = state[row]
        back = (point[_NOW_T] - tick) / (point[_NOW_T] - point[_BEFORE_T])
        back = min(back, 1.0) if back > 0 else 0.0
        for axis in range(3):
            point[_AT_TICK + axis] = point[_NOW + axis] + back * (point[_BEFORE + axis] - point[_NOW + axis])
        seen |= not math.isnan(point[_AT_TICK])
    return seen


@inlined
def _measure_arm(state: Floats, arm: int) -> None:
    """Keep a running arm length: from its bones if there is an elbow, else from how far it reaches."""
    shoulder, estimate = SHOULDERS[arm], state[_ARMS + arm]
    elbow, wrist = shoulder + 1, shoulder + 2
    length = _distance(state, shoulder, elbow) + _distance(state, elbow, wrist)
    if length > 0:
        estimate[_SAMPLES] = min(estimate[_SAMPLES] + 1, _ARM_ROWS) if estimate[_SAMPLES] > 0 else 1
        gain = 1 / estimate[_SAMPLES]
        stretch = abs(length - estimate[_LENGTH]) if estimate[_SAMPLES] > 1 else 0.0
        before = estimate[_STRETCH] if estimate[_STRETCH] > 0 else 0.0
        estimate[_STRETCH] = before + (stretch - before) / _MEAN_SPEED_ROWS
    else:
        length = _distance(state, shoulder, wrist)
        shortest = _ARM_PER_NECK * _distance(state, shoulder, _HEAD)
        if shortest > length:
            length = shortest
        gain = _GROWING if length > estimate[_LENGTH] else _SHRINKING
    if math.isnan(state[shoulder, _AT_TICK]):
        estimate.fill(np.nan)
    elif length > 0:
        known = estimate[_LENGTH] > 0
        estimate[_LENGTH] = estimate[_LENGTH] + gain * (length - estimate[_LENGTH]) if known else length


@inlined
def _offset(state: Floats, point: int, origin: int, column: int) -> float:
    return float(state[point, column] - (state[origin, column] if origin >= 0 else 0.0))


@inlined
def _distance(state: Floats, point: int, origin: int) -> float:
    x, y = _offset(state, point, origin, _AT_TICK), _offset(state, point, origin, _AT_TICK + 1)
    z = _offset(state, point, origin, _AT_TICK + 2)
    return math.sqrt(x * x + y * y + (0.0 if math.isnan(z) else z * z))


@inlined
def _measure_row(
    recipes: Ints, cleaned: Floats, state: Floats, hands: Floats, mean_speeds: Floats, row: Singles
) -> None:
    for column in range(len(recipes)):
        point, origin, measure = recipes[column, 0], recipes[column, 1], recipes[column, 2]
        if measure < _SPEED_X:
            row[column] = _scaled(state, point, origin, _AT_TICK + measure)
        elif measure < _DIRECTION_X:
            speed = abs(_scaled(state, point, origin, _VELOCITY + measure - _SPEED_X))
            before = mean_speeds[column] if mean_speeds[column] > 0 else 0.0
            row[column] = mean_speeds[column] = before + (speed - before) / _MEAN_SPEED_ROWS
        elif measure < _NOISE:
            row[column] = _polar(state, point, origin, measure)
        elif measure < _OF_HAND:
            row[column] = _roughness(cleaned, state, point, measure)
        else:
            row[column] = hand_features.measure_hand(hands, point, origin, measure - _OF_HAND)


@inlined
def _scaled(state: Floats, point: int, origin: int, column: int) -> float:
    value = _offset(state, point, origin, column)
    for arm in range(2):
        if origin == SHOULDERS[arm]:
            value /= state[_ARMS + arm, _LENGTH]
    return value


@inlined
def _polar(state: Floats, point: int, origin: int, measure: int) -> float:
    if measure < _DISTANCE:
        along = _offset(state, point, origin, _AT_TICK + measure - _DIRECTION_X)
        return along / _distance(state, point, origin)
    if measure == _DISTANCE:
        return _distance(state, point, origin)
    x, z = _offset(state, point, origin, _AT_TICK), _offset(state, point, origin, _AT_TICK + 2)
    if measure == _AZIMUTH:
        return math.atan2(x, -z)
    return math.atan2(_offset(state, point, origin, _AT_TICK + 1), math.sqrt(x * x + z * z))


@inlined
def _roughness(cleaned: Floats, state: Floats, point: int, measure: int) -> float:
    if measure == _NOISE:
        return float(cleaned[point, NOISE] + cleaned[point, NOISE + 1]) / 2
    if measure == _DEPTH_NOISE:
        excess = cleaned[point, NOISE + 2] - max(cleaned[point, NOISE], cleaned[point, NOISE + 1])
        return 0.0 if excess < 0 else float(excess)
    return float(state[_ARMS + (point >= SHOULDERS[1]), _STRETCH])
