"""The bones of a hand: from joint angles to its 21 points.

A hand's own frame is in hand lengths from the wrist: x to the thumb's side, y along the palm, z out of it.
Its channels are three angles for each finger (radians, as in `Finger`), the thumb's tip, and the roll.
"""

import math

import numpy as np

from gestured.motion.body import HAND_JOINTS, Side
from gestured.simulation.geometry import FORWARD, OUTWARD, UP, dot, length, unit
from gestured.simulation.grips import Grip
from gestured.simulation.person import Person
from gestured.support.arrays import Floats

_ANGLES, _THUMB_TIP, _ROLL = slice(0, 12), slice(12, 15), 15
#: How much each channel differs between one showing of a shape and the next.
VARIETY = np.array([*np.radians((6.0, 6.0, 2.5) * 4), 0.02, 0.02, 0.02, math.radians(10.0)])

_KNUCKLES = np.array([(0.13, 0.5, 0.0), (0.01, 0.51, -0.01), (-0.1, 0.48, 0.0), (-0.2, 0.43, 0.02)])
_BONES = np.array([(0.235, 0.14, 0.115), (0.26, 0.16, 0.12), (0.24, 0.15, 0.12), (0.19, 0.11, 0.105)])
_LAST_JOINT = 0.65
_THUMB_BASE, _THUMB_BONES = np.array([0.13, 0.13, 0.05]), np.array([0.235, 0.18, 0.15])
#: The side to which a bent thumb's joints stand out, and the way it goes to open a pinch.
_THUMB_BACK, _THUMB_AWAY = np.array([1.0, -0.4, -0.1]), np.array([0.35, -1.0, 0.5])
#: A thumb bends equally at both joints. These are its bones' headings for each bend, and how far it spans.
_HEADINGS = np.linspace(1.4, 0.0, 32)[:, None] * np.arange(3)
_SPANS = np.abs(np.exp(1j * _HEADINGS) @ _THUMB_BONES)


def channels(grip: Grip, person: Person, variation: Floats | float = 0.0) -> Floats:
    """`variation` is added to them, but leaves any gap between thumb and finger exact."""
    values: Floats = variation + np.array(
        [*np.radians(grip[:4]).ravel(), *grip.thumb, math.radians(grip.roll_deg)]
    )
    if grip.gap_m is not None:
        index = _fingers(values[None, _ANGLES], person)[0, 0, -1] - _THUMB_BASE
        far, gap = math.hypot(*index), grip.gap_m / person.hand_m
        span = min(max(0.93 * _SPANS[-1], far - gap), far + gap, _SPANS[-1])
        angle = math.acos(min(1.0, max(0.0, (far**2 + span**2 - gap**2) / (2 * far * span))))
        toward, away = index / far, _across(_THUMB_AWAY, index / far)
        values[_THUMB_TIP] = _THUMB_BASE + span * (math.cos(angle) * toward + math.sin(angle) * away)
    return values


def hand_points(values: Floats, person: Person, side: Side, aim: Floats) -> Floats:
    """Metres from the wrist; shape (frames, 21, 3). A straight index finger's tip lies along `aim`."""
    own = np.zeros((len(values), len(HAND_JOINTS), 3))
    own[:, 1:5] = _thumb(values[:, _THUMB_TIP])
    own[:, 5:] = _fingers(values[:, _ANGLES], person).reshape(-1, 16, 3)
    # With no roll, a hand is turned as if it had swung straight from ahead, where its thumb is on top.
    halfway = unit(aim + FORWARD)
    top, inward = (way - 2 * dot(halfway, way) * halfway for way in (UP, np.array([-OUTWARD[side], 0, 0])))
    cos, sin = np.cos(values[:, _ROLL, None]), np.sin(values[:, _ROLL, None])
    thumbward, palm = cos * top + sin * inward, cos * inward - sin * top
    x, y, _ = unit(_fingers(np.zeros((1, 12)), person)[0, 0, -1])
    axes = np.stack([y * thumbward + x * aim, y * aim - x * thumbward, palm], axis=1)
    points: Floats = person.hand_m * own @ axes
    return points


def _fingers(angles: Floats, person: Person) -> Floats:
    """Shape (frames, 4 fingers, 4 points, 3)."""
    knuckle, middle, spread = angles.reshape(-1, 4, 3, 1).transpose(2, 0, 1, 3)
    bend = knuckle + np.maximum(middle, -0.1) * (0.0, 1.0, 1.0 + _LAST_JOINT)
    ways = np.stack([np.sin(spread) * np.cos(bend), np.cos(spread) * np.cos(bend), np.sin(bend)], axis=-1)
    bones = ways * (person.finger_length * _BONES[:, :, None])
    knuckles = _KNUCKLES * (person.palm_width, 2 - person.finger_length, 1.0)
    joints: Floats = np.concatenate([np.zeros_like(bones[:, :, :1]), bones.cumsum(axis=2)], axis=2)
    joints += knuckles[:, None]
    return joints


def _thumb(tip: Floats) -> Floats:
    """Bent just enough to put its tip there, or else straight toward it; shape (frames, 4, 3)."""
    toward = unit(tip - _THUMB_BASE)
    bend = np.interp(length(tip - _THUMB_BASE), _SPANS, _HEADINGS[:, 1])
    # In the plane of the bend, as complex numbers whose real axis runs to the tip.
    joints = np.cumsum(_THUMB_BONES * np.exp(-1j * bend * np.arange(3)), axis=1)
    joints = np.pad(joints * np.exp(-1j * np.angle(joints[:, -1:])), ((0, 0), (1, 0)))[:, :, None]
    placed: Floats = joints.real * toward[:, None] + joints.imag * _across(_THUMB_BACK, toward)[:, None]
    placed += _THUMB_BASE
    return placed


def _across(way: Floats, axis: Floats) -> Floats:
    """The direction nearest to `way` that is square to a unit `axis`."""
    return unit(way - dot(way, axis) * axis)
