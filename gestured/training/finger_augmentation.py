"""A recording's hands again: as other people might have held them, or with one finger made wrong."""

import math
from typing import NamedTuple

import numpy as np

from gestured.jit import inlined, kernel
from gestured.motion.body import BODY_POINTS, FINGERS, HAND, HAND_JOINTS, with_every_row
from gestured.motion.vectors import Vector, cross, norm, plus, scaled, unit
from gestured.simulation.geometry import OUTWARD
from gestured.support.arrays import Floats, Ints, Singles

_THUMB, _INDEX, _MIDDLE, _RING, _LITTLE = (HAND_JOINTS.index(f"{finger}1") for finger in FINGERS)
#: How far each bone of a curled finger has turned from the palm's plane.
_CURL = np.radians([75, 170, 220])
_NOISE_FRAMES = 509


class HandChanges(NamedTuple):
    """What to do to both hands, on each frame."""

    #: (frames, 5): how far each finger moves toward straight, which is 1, or curled, which is −1.
    bends: Singles
    #: (frames, 3, 3), which turns and stretches the hand about its wrist.
    warps: Singles
    #: (frames,): the noise in each joint, as a share of the hand's length.
    noise: Floats


def with_hands(body: Singles, original: Floats, changes: HandChanges, seed: int) -> tuple[Floats, Floats]:
    """The body with the original's hands on its wrists, changed.

    Also how far the fingertip that bent most has moved on each frame, as a share of its hand's length.
    """
    strayed = np.zeros(len(body))
    if original.shape[1] == len(BODY_POINTS):
        return body.astype(np.float64), strayed
    points = with_every_row(body.astype(np.float64))
    draws = np.random.default_rng(seed).standard_normal((_NOISE_FRAMES, len(HAND_JOINTS), 3))
    for side, rows in HAND.items():
        _attach(original, rows, OUTWARD[side], *changes, draws, points, strayed)
    return points, strayed


@kernel
def _attach(
    original: Floats,
    rows: Ints,
    outward: float,
    bends: Singles,
    warps: Singles,
    noise: Floats,
    draws: Floats,
    points: Floats,
    strayed: Floats,
) -> None:
    """Vectors are tuples, and a missing coordinate counts as 0 until it is written back as missing."""
    hand = np.empty((len(rows), 3))
    for frame in range(len(original)):
        if math.isnan(original[frame, rows[_MIDDLE], 0] + original[frame, rows[0], 0]):
            continue
        for joint in range(len(rows)):
            for axis in range(3):
                offset = original[frame, rows[joint], axis] - original[frame, rows[0], axis]
                hand[joint, axis] = 0.0 if math.isnan(offset) else offset
        length = norm(_at(hand, _MIDDLE))
        for joint in range(_MIDDLE, _MIDDLE + 3):
            length += norm(plus(_at(hand, joint + 1), _at(hand, joint), -1))
        for finger in range(len(FINGERS)):
            moved = _bend(hand, _THUMB + 4 * finger, bends[frame, finger], outward)
            strayed[frame] = max(strayed[frame], moved / (length + 1e-12))
        for joint in range(1, len(rows)):
            for axis in range(3):
                offset = noise[frame] * length * draws[frame % len(draws), joint, axis]
                for other in range(3):
                    offset += hand[joint, other] * warps[frame, other, axis]
                seen = not math.isnan(original[frame, rows[joint], axis])
                points[frame, rows[joint], axis] = points[frame, rows[0], axis] + offset if seen else np.nan


@inlined
def _bend(hand: Floats, knuckle: int, share: float, outward: float) -> float:
    """Move one finger of a hand (21, 3), which is taken from its wrist, and say how far its tip went."""
    along, index, little = unit(_at(hand, _MIDDLE)), _at(hand, _INDEX), _at(hand, _LITTLE)
    inward = unit(scaled(cross(index, little), outward))
    # The thumb swings out to the side and in across the palm, from its second joint.
    first = knuckle + (knuckle == _THUMB)
    before = placed = _at(hand, first)
    straight = unit(plus(along, unit(before), 1))
    for joint in range(first + 1, knuckle + 4):
        if knuckle == _THUMB:
            palm = plus(_at(hand, _RING), inward, 0.4 * norm(index))
            aim = plus(along, unit(plus(index, little, -1)), 1.3) if share > 0 else plus(palm, placed, -1)
        else:
            angle = 0.0 if share > 0 else _CURL[joint - knuckle - 1]
            aim = plus(scaled(straight, math.cos(angle)), inward, math.sin(angle))
        bone, before = plus(_at(hand, joint), before, -1), _at(hand, joint)
        turned = unit(plus(scaled(unit(bone), 1 - abs(share)), unit(aim), abs(share)))
        placed = plus(placed, turned, norm(bone))
        hand[joint, 0], hand[joint, 1], hand[joint, 2] = placed
    return norm(plus(placed, before, -1))


@inlined
def _at(hand: Floats, joint: int) -> Vector:
    return hand[joint, 0], hand[joint, 1], hand[joint, 2]
