"""The features of a hand's fingers.

They are taken from the wrist of the same frame and in palm sizes, so neither the noise in a hand's place nor
its size shows in them. The palm's size is the root mean square of the sides of the triangle that the wrist
makes with the knuckles of the index and little fingers.
"""

import math

import numpy as np

from gestured.jit import inlined
from gestured.motion.body import HAND, HAND_JOINTS, POINTS, SIDES
from gestured.motion.cleaning import LONGEST_GAP_S
from gestured.motion.feature_names import HAND_MEASURES, PALM_JOINTS
from gestured.motion.shapes import SHAPES, WORK, shape_probabilities
from gestured.motion.vectors import distance, squared_distance
from gestured.support.arrays import Bools, Floats

_JOINTS = len(HAND_JOINTS)
_ROWS = np.array([HAND[side] for side in SIDES])
_WRIST, _INDEX, _LITTLE = map(HAND_JOINTS.index, PALM_JOINTS)
_SPAN, _FIRST_SHAPE = map(HAND_MEASURES.index, ("span", SHAPES[0]))
#: In palm sizes. Points that lie nearer or further are a tracker's placeholders.
_NARROWEST, _LONGEST = 0.02, 6.0

_SHAPE_MEMORY_S = 0.15

# Each hand's state has a row for each joint, with the first set of columns. Then come a header row with the
# second set, the shapes' smoothed probabilities, those of the newest frame, and scratch space.
_NOW, _BEFORE, _AT_TICK = 0, 3, 6
_NOW_T, _BEFORE_T, _PALM, _COUNT = range(4)
_SHAPES, _NEWEST_SHAPES, _SCRATCH = _JOINTS + 1, _JOINTS + 2, _JOINTS + 3


def empty_state() -> Floats:
    return np.full((len(SIDES), _SCRATCH + 1, WORK), np.nan)


def joint_of(point: str) -> int:
    """The point's index among the joints of the left hand followed by those of the right."""
    side, _, joint = point.partition("_")
    return SIDES.index(side) * _JOINTS + HAND_JOINTS.index(joint)


def tracked(state: Floats) -> Bools:
    """Which coordinates the newest row has, shape (len(POINTS), 3)."""
    has = np.zeros((len(POINTS), 3), bool)
    has[_ROWS] = ~np.isnan(state[:, :_JOINTS, _AT_TICK : _AT_TICK + 3])
    return has


@inlined
def observe(now: float, points: Floats, state: Floats) -> None:
    """Take in one frame. A hand that is lost, or lacks joints that it had, stays as it was for a moment."""
    for side in range(2):
        hand, rows = state[side], _ROWS[side]
        header = hand[_JOINTS]
        continues = now - header[_NOW_T] <= LONGEST_GAP_S
        wrist, index, little = points[rows[_WRIST]], points[rows[_INDEX]], points[rows[_LITTLE]]
        width = squared_distance(index, little)
        palm = math.sqrt((width + squared_distance(index, wrist) + squared_distance(little, wrist)) / 3)
        count = 0
        if width > (_NARROWEST * palm) ** 2:
            for row in rows:
                count += squared_distance(points[row], wrist) < (_LONGEST * palm) ** 2
        if not count or (continues and count < header[_COUNT]):
            if not (continues or math.isnan(header[_NOW_T])):
                hand.fill(np.nan)
            continue
        for joint in range(_JOINTS):
            point = points[rows[joint]]
            scale = 1 / palm if squared_distance(point, wrist) < (_LONGEST * palm) ** 2 else np.nan
            for axis in range(3):
                offset, before = (point[axis] - wrist[axis]) * scale, hand[joint, _NOW + axis]
                hand[joint, _NOW + axis] = offset
                hand[joint, _BEFORE + axis] = before if continues and not math.isnan(before) else offset
        if shape_probabilities(points, side, hand[_SCRATCH], hand[_NEWEST_SHAPES]):
            gain = 1 - math.exp((header[_NOW_T] - now) / _SHAPE_MEMORY_S)
            for shape in range(len(SHAPES)):
                newest, before = hand[_NEWEST_SHAPES, shape], hand[_SHAPES, shape]
                hand[_SHAPES, shape] = newest if math.isnan(before) else before + gain * (newest - before)
        header[_BEFORE_T] = header[_NOW_T] if continues else now - 1
        header[_NOW_T], header[_PALM], header[_COUNT] = now, palm, count


@inlined
def interpolate(tick: float, state: Floats) -> None:
    """Place each joint at the tick, between its last two sightings or at the last."""
    for hand in state:
        header = hand[_JOINTS]
        if math.isnan(header[_NOW_T]):
            continue
        back = min(max((header[_NOW_T] - tick) / (header[_NOW_T] - header[_BEFORE_T]), 0.0), 1.0)
        for joint in hand[:_JOINTS]:
            for axis in range(3):
                now = joint[_NOW + axis]
                joint[_AT_TICK + axis] = now + back * (joint[_BEFORE + axis] - now)


@inlined
def measure_hand(state: Floats, point: int, origin: int, measure: int) -> float:
    """One feature's value. `point` and `origin` are from `joint_of`, and `measure` indexes HAND_MEASURES."""
    hand = state[point // _JOINTS]
    a, b = hand[point % _JOINTS, _AT_TICK:], hand[origin % _JOINTS, _AT_TICK:]
    if measure < _SPAN:
        return float(a[measure] - b[measure])
    if measure == _SPAN:
        return distance(a, b)
    return float(hand[_JOINTS, _PALM] if measure < _FIRST_SHAPE else hand[_SHAPES, measure - _FIRST_SHAPE])
