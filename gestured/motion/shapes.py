"""How likely each shape is, from one hand's points in one frame. docs/hands.md describes the shapes.

Every measure is a ratio within the hand, so neither its side, its turn nor the unit matters. A shape is a few
conditions on them. Its logit is its margin on the condition that it meets worst, and that of `none` is zero.
"""

import math

from gestured.arrays import Floats
from gestured.jit import inlined
from gestured.motion.body import HAND, HAND_JOINTS, SIDES

#: In the order of `events.Shape`.
SHAPES = ("open", "fist", "index", "pinch", "victory", "thumb_up", "thumb_down", "none")
NONE = SHAPES.index("none")
#: The length of the scratch array that `shape_probabilities` needs.
WORK = 3 * len(HAND_JOINTS)

_ROWS = tuple(tuple(HAND[side].tolist()) for side in SIDES)
_WRIST = 0
#: The first joint of each finger, and how many places on its tip is.
_THUMB, _INDEX, _MIDDLE, _RING, _LITTLE, _TIP = 1, 5, 9, 13, 17, 3
#: In hand lengths: across the knuckles, from the wrist to their middle, and along each finger.
_PALM_WIDTH, _PALM_LENGTH, _FINGER_LENGTHS = 0.34, 0.48, (0.49, 0.54, 0.51, 0.4)
#: A finger that measures less than this share of its expected length is foreshortened, or lacks joints.
_SHORTEST = 0.65

Vector = tuple[float, float, float]


@inlined
def shape_probabilities(points: Floats, side: int, work: Floats, out: Floats) -> bool:
    """Fill `out`, shape (len(SHAPES),), for the hand SIDES[side] of `points`, shape (len(POINTS), 3).

    False if too little of the hand is seen. `work` is float64 scratch space, shape (WORK,).
    """
    if not _gather(points, side, work):
        return False
    _margins(work, out)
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
def _margins(hand: Floats, out: Floats) -> None:
    wrist_to_knuckles = _towards_knuckles(hand)
    across = _between(hand, _LITTLE, _INDEX)
    # Each of these is too short when it is foreshortened, or when a tracker's wrist is really the palm.
    size = max(_length(across) / _PALM_WIDTH, _length(wrist_to_knuckles) / _PALM_LENGTH)
    for finger in range(4):
        size = max(size, _bones(hand, _INDEX + 4 * finger) / _FINGER_LENGTHS[finger])
    straight_1, raised_1 = _finger(hand, 0, size, wrist_to_knuckles)
    straight_2, raised_2 = _finger(hand, 1, size, wrist_to_knuckles)
    straight_3, raised_3 = _finger(hand, 2, size, wrist_to_knuckles)
    straight_4, raised_4 = _finger(hand, 3, size, wrist_to_knuckles)
    curled_1, curled_2 = _curled(straight_1, raised_1), _curled(straight_2, raised_2)
    last_two_curled = min(_curled(straight_3, raised_3), _curled(straight_4, raised_4))

    thumb_tip = _THUMB + _TIP
    gap = _length(_between(hand, thumb_tip, _INDEX + _TIP)) / size
    spread = _length(_between(hand, _INDEX + _TIP, _MIDDLE + _TIP)) / size
    clearance = math.inf
    for joint in (_INDEX, _INDEX + 1, _INDEX + 2, _MIDDLE + 1, _MIDDLE + 2):
        clearance = min(clearance, _length(_between(hand, thumb_tip, joint)) / size)
    thumb_aside = _dot(_between(hand, _INDEX, thumb_tip), across) / max(_length(across) * size, 1e-30)
    thumb = _between(hand, _THUMB + 1, thumb_tip)
    thumb_rise = thumb[1] / max(_length(thumb), 1e-30)

    closed = min(curled_1, curled_2, last_two_curled)
    thumb_out = (clearance - 0.2) / 0.02
    pinch = min((0.14 - gap) / 0.015, (straight_1 - 0.6) / 0.04, (raised_1 + 0.2) / 0.05)
    out[0] = min(
        (min(straight_1, straight_2, straight_3, straight_4) - 0.9) / 0.015,
        (min(raised_1, raised_2, raised_3, raised_4) - 0.65) / 0.05,
        (thumb_aside + 0.03) / 0.03,
        -pinch,
    )
    out[1] = min(closed, -thumb_out, -pinch)
    out[2] = min(_extended(straight_1, raised_1), curled_2, last_two_curled, -pinch)
    out[3] = pinch
    out[4] = min(
        _extended(straight_1, raised_1),
        _extended(straight_2, raised_2),
        last_two_curled,
        (spread - 0.165) / 0.015,
        (0.1 - thumb_aside) / 0.03,
    )
    out[5] = min(closed, thumb_out, (thumb_rise - 0.7) / 0.04)
    out[6] = min(closed, thumb_out, (-thumb_rise - 0.5) / 0.04)
    out[NONE] = 0.0


@inlined
def _extended(straight: float, raised: float) -> float:
    return min((straight - 0.88) / 0.02, (raised - 0.35) / 0.07)


@inlined
def _curled(straight: float, raised: float) -> float:
    return max((0.05 - raised) / 0.07, min((0.35 - raised) / 0.07, (0.68 - straight) / 0.04))


@inlined
def _finger(hand: Floats, finger: int, size: float, along: Vector) -> tuple[float, float]:
    """How far its tip is from its knuckle, and how far beyond it along the palm, in its own lengths."""
    knuckle = _INDEX + 4 * finger
    length = max(_bones(hand, knuckle), _SHORTEST * size * _FINGER_LENGTHS[finger])
    chord = _between(hand, knuckle, knuckle + _TIP)
    return _length(chord) / length, _dot(chord, along) / (length * _length(along))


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
    """Put each unseen one of four joints in line with the two nearest. False if fewer than two are seen."""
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
def _towards_knuckles(hand: Floats) -> Vector:
    x = y = z = 0.0
    for knuckle in range(_INDEX, _LITTLE + 1, 4):
        dx, dy, dz = _between(hand, _WRIST, knuckle)
        x, y, z = x + dx / 4, y + dy / 4, z + dz / 4
    return x, y, z


@inlined
def _bones(hand: Floats, knuckle: int) -> float:
    total = 0.0
    for joint in range(knuckle, knuckle + _TIP):
        total += _length(_between(hand, joint, joint + 1))
    return total


@inlined
def _between(hand: Floats, start: int, end: int) -> Vector:
    a, b = 3 * start, 3 * end
    return hand[b] - hand[a], hand[b + 1] - hand[a + 1], hand[b + 2] - hand[a + 2]


@inlined
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def _length(vector: Vector) -> float:
    return math.sqrt(_dot(vector, vector))
