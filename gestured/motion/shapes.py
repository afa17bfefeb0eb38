"""How likely each shape is, from one hand's points in one frame. docs/cursor.md describes the shapes.

Every measure is a ratio within the hand, so its side, its rotation and the unit do not matter. A shape is a
few conditions on them. Its logit is its margin on the condition that it meets worst, and that of `none` is
zero.
"""

import math

from gestured.jit import inlined
from gestured.motion.body import HAND, HAND_JOINTS, SIDES
from gestured.motion.vectors import Vector, dot, norm
from gestured.support.arrays import Floats

#: In the order of `events.Shape`.
SHAPES = ("open", "fist", "index", "pinch", "victory", "thumb_up", "thumb_down", "none")
_OPEN, _FIST, _POINTING, _PINCH, _VICTORY, _THUMB_UP, _THUMB_DOWN, NONE = range(len(SHAPES))
#: The length of the scratch array that `shape_probabilities` needs.
WORK = 3 * len(HAND_JOINTS)

_ROWS = tuple(tuple(HAND[side].tolist()) for side in SIDES)
_WRIST = 0
#: The index of each finger's first joint, and the offset from that to its tip.
_THUMB, _INDEX, _MIDDLE, _RING, _LITTLE, _TIP = 1, 5, 9, 13, 17, 3
_THUMB_TIP = _THUMB + _TIP
#: In hand lengths: across the knuckles, from the wrist to their middle, and along each finger.
_PALM_WIDTH, _PALM_LENGTH, _FINGER_LENGTHS = 0.34, 0.48, (0.49, 0.54, 0.51, 0.4)
#: A finger that measures less than this share of its expected length is foreshortened, or lacks joints.
_SHORTEST = 0.65


@inlined
def shape_probabilities(points: Floats, side: int, work: Floats, out: Floats) -> bool:
    """Fill `out`, shape (len(SHAPES),), for the hand SIDES[side] of `points`, shape (len(POINTS), 3).

    False if too little of the hand is seen. `work` is float64 scratch space, shape (WORK,).
    """
    if not _gather(points, side, work):
        return False
    _margins(work, math.isfinite(points[_ROWS[side][_WRIST], 2]), out)
    highest, total = 0.0, 0.0
    for shape in range(len(SHAPES)):
        highest = max(highest, out[shape])
    for shape in range(len(SHAPES)):
        out[shape] = math.exp(out[shape] - highest)
        total += out[shape]
    for shape in range(len(SHAPES)):
        out[shape] /= total
    return math.isfinite(total)


@inlined
def _margins(hand: Floats, has_depth: bool, out: Floats) -> None:
    """A margin is (measure - limit) / softness. `min` joins margins with "and", and `max` with "or"."""
    palm = _to_knuckles(hand)
    size = _size(hand, palm)
    straight_1, raised_1 = _finger(hand, 0, size, palm)
    straight_2, raised_2 = _finger(hand, 1, size, palm)
    straight_3, raised_3 = _finger(hand, 2, size, palm)
    straight_4, raised_4 = _finger(hand, 3, size, palm)
    spread = _distance(hand, _INDEX + _TIP, _MIDDLE + _TIP) / size
    # How far the thumb's tip is from the index finger's, from the little knuckle, and from the fist's side.
    gap = _distance(hand, _THUMB_TIP, _INDEX + _TIP) / size
    reach = _distance(hand, _THUMB_TIP, _LITTLE) / size
    clearance = math.inf
    for joint in (_INDEX, _INDEX + 1, _INDEX + 2, _MIDDLE + 1, _MIDDLE + 2):
        clearance = min(clearance, _distance(hand, _THUMB_TIP, joint) / size)
    knuckles = _between(hand, _LITTLE, _INDEX)
    thumb_aside = dot(_between(hand, _INDEX, _THUMB_TIP), knuckles) / (size * size * _PALM_WIDTH)
    thumb_rise = _rise(_between(hand, _LITTLE, _THUMB_TIP))

    # A relaxed, hanging hand often looks open or pinched. So it must be held up, or have fingers spread.
    is_held_up = (_rise(palm) + 0.65) / 0.05
    thumb_spread = (clearance - 0.27) / 0.03
    # In a fist the thumb may lie near the index finger's tip too, but the finger is tucked in under it.
    loop = _distance(hand, _THUMB_TIP, _INDEX + 1) / size - gap
    not_tucked = min((straight_1 - 0.55) / 0.04, (raised_1 + 0.2) / 0.05, (loop - 0.06) / 0.02)
    touching = 0.15 if has_depth else 0.1  # A picture hides the part of the gap that is in depth.
    pinch = min(
        (touching - gap) / 0.015,
        (0.6 - raised_1) / 0.05,
        max(not_tucked, (raised_2 - 0.35) / 0.07),
        max(is_held_up, (spread - 0.2) / 0.03),
    )
    flat = min(
        (min(straight_1, straight_2, straight_3, straight_4) - 0.9) / 0.015,
        (min(raised_1, raised_2, raised_3, raised_4) - 0.65) / 0.05,
    )
    closed = min(
        _curled(straight_1, raised_1),
        _curled(straight_2, raised_2),
        _curled(straight_3, raised_3),
        _curled(straight_4, raised_4),
    )
    thumb_out = clearance + reach
    thumb_up = min(closed, (thumb_out - 0.7) / 0.04, (thumb_rise - 0.7) / 0.04)
    thumb_down = min(closed, (thumb_out - 0.7) / 0.04, (-thumb_rise - 0.7) / 0.04)

    out[_OPEN] = min(
        flat + min(max(thumb_spread, 0.0), 2.0),
        min(
            (reach - 0.35) / 0.025, (thumb_aside + 0.05) / 0.025
        ),  # With the thumb folded in, it shows "four".
        max(is_held_up, thumb_spread),
    )
    out[_FIST] = min(closed, (0.8 - thumb_out) / 0.04, -max(pinch, thumb_up, thumb_down))
    out[_POINTING] = min(_stands_out(straight_1, raised_1, max(raised_2, raised_3, raised_4)), -pinch)
    out[_PINCH] = pinch
    out[_VICTORY] = min(
        _stands_out(min(straight_1, straight_2), min(raised_1, raised_2), max(raised_3, raised_4)),
        (spread - 0.15) / 0.015,
        (0.48 - reach) / 0.025,
    )
    out[_THUMB_UP], out[_THUMB_DOWN], out[NONE] = thumb_up, thumb_down, 0.0


@inlined
def _stands_out(straight: float, raised: float, others_raised: float) -> float:
    return min((straight - 0.88) / 0.02, (raised - others_raised - 0.55) / 0.06)


@inlined
def _curled(straight: float, raised: float) -> float:
    """The tip is back at the level of its knuckle, or a little short of that and close to it."""
    return max((0.2 - raised) / 0.07, min((0.35 - raised) / 0.07, (0.68 - straight) / 0.04))


@inlined
def _size(hand: Floats, palm: Vector) -> float:
    """The hand's length: the mean of the larger two of three estimates, since one may be foreshortened."""
    by_width, by_palm = _distance(hand, _LITTLE, _INDEX) / _PALM_WIDTH, norm(palm) / _PALM_LENGTH
    by_fingers = 0.0
    for finger in range(4):
        by_fingers = max(by_fingers, _bones(hand, _INDEX + 4 * finger) / _FINGER_LENGTHS[finger])
    return (by_width + by_palm + by_fingers - min(by_width, by_palm, by_fingers)) / 2


@inlined
def _finger(hand: Floats, finger: int, size: float, along: Vector) -> tuple[float, float]:
    """How far its tip is from its knuckle, and how far beyond it along the palm, in its own lengths."""
    knuckle = _INDEX + 4 * finger
    length = max(_bones(hand, knuckle), _SHORTEST * size * _FINGER_LENGTHS[finger])
    chord = _between(hand, knuckle, knuckle + _TIP)
    return norm(chord) / length, dot(chord, along) / (length * norm(along))


@inlined
def _gather(points: Floats, side: int, hand: Floats) -> bool:
    """Copy a hand's points, with zero for the depth of a 2-D source, and guess the joints that it lacks."""
    rows = _ROWS[side]
    if math.isnan(points[rows[_MIDDLE], 0]) and math.isnan(points[rows[_MIDDLE + _TIP], 0]):
        return False
    for joint in range(len(HAND_JOINTS)):
        x, y, z = points[rows[joint], 0], points[rows[joint], 1], points[rows[joint], 2]
        hand[3 * joint] = x if math.isfinite(x + y) else math.nan
        hand[3 * joint + 1], hand[3 * joint + 2] = y, z if math.isfinite(z) else 0.0
    _fill(hand, _INDEX, 4)
    whole = math.isfinite(hand[_WRIST])
    for first in range(_THUMB, _LITTLE + 1, 4):
        whole &= _fill(hand, first, 1)
    return whole


@inlined
def _fill(hand: Floats, first: int, step: int) -> bool:
    """Place the unseen among four joints on the line through the nearest two. False if two are not seen."""
    for place in range(4):
        if math.isnan(hand[3 * (first + step * place)]):
            near = far = -1
            for offset in (-1, 1, -2, 2, -3, 3):
                other = place + offset
                if far < 0 and 0 <= other < 4 and math.isfinite(hand[3 * (first + step * other)]):
                    near, far = (other, -1) if near < 0 else (near, other)
            if far < 0:
                return False
            for axis in range(3):
                a, b = hand[3 * (first + step * near) + axis], hand[3 * (first + step * far) + axis]
                hand[3 * (first + step * place) + axis] = a + (b - a) * (place - near) / (far - near)
    return True


@inlined
def _to_knuckles(hand: Floats) -> Vector:
    x = y = z = 0.0
    for knuckle in range(_INDEX, _LITTLE + 1, 4):
        dx, dy, dz = _between(hand, _WRIST, knuckle)
        x, y, z = x + dx / 4, y + dy / 4, z + dz / 4
    return x, y, z


@inlined
def _bones(hand: Floats, knuckle: int) -> float:
    total = 0.0
    for joint in range(knuckle, knuckle + _TIP):
        total += _distance(hand, joint, joint + 1)
    return total


@inlined
def _between(hand: Floats, start: int, end: int) -> Vector:
    a, b = 3 * start, 3 * end
    return hand[b] - hand[a], hand[b + 1] - hand[a + 1], hand[b + 2] - hand[a + 2]


@inlined
def _distance(hand: Floats, start: int, end: int) -> float:
    return norm(_between(hand, start, end))


@inlined
def _rise(vector: Vector) -> float:
    """From -1 for straight down to 1 for straight up."""
    return vector[1] / norm(vector)
