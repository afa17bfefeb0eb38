"""Where each hand is from its shoulder, in arm lengths, so that any body and any unit look alike.

A source with no shoulders gets imagined ones: above where a wrist has rested, or behind where a hand that
shows its fingers came into view.
"""

import math

from gestured.jit import inlined
from gestured.motion.body import BODY_POINTS, FINGERS, ROW, SIDES
from gestured.motion.cleaning import CLOCK, METRE, NOISE, PLACE, squared_distance
from gestured.screen.box import BOX_HEIGHT, BOX_OUTWARD, BOX_UPWARD, BOX_WIDTH
from gestured.screen.records import Record, record
from gestured.screen.smoothing import SMOOTHED, restart, smooth
from gestured.support.arrays import Floats

#: An arm that reaches this far forward is outstretched.
OUTSTRETCHED = 0.75
#: A hand that is unseen for longer is gone.
LONGEST_DROPOUT_S = 0.5

_VECTOR = record("x y z")
#: `x`, `y` and `z` are the wrist's from `origin`, the real shoulder as last seen. So is `shoulder`,
#: which is 0 unless imagined. In arms: `right` is from the middle of the box, `up` and `forward` (NaN without
#: depth) are from the shoulder, and `reach` is the three together. `speed` is across the screen, and `peak`
#: the stroke's top speed.
#: `lift` is positive while the hand is raised, and `height` while it is high enough to go on steering.
#: `closure` grows as the fingers close, in palm lengths. The last three flags are the recogniser's to set.
HAND = record(
    "arm samples wrist_t shoulder_t right up forward reach speed peak climb noise "
    "from_head from_body lift height seen_s raised_s still_s closure",
    "seen has_body alone points closed fingers_lost",
    x=SMOOTHED,
    y=SMOOTHED,
    z=SMOOTHED,
    origin=_VECTOR,
    shoulder=_VECTOR,
    ripple=record("trend bend sd"),
)

_HEAD = ROW["head"]
_SHOULDERS, _ELBOWS, _WRISTS, _THUMBS, _INDEXES, _KNUCKLES = (
    tuple(ROW[f"{side}_{joint}"] for side in SIDES)
    for joint in ("shoulder", "elbow", "wrist", "thumb", "index", "middle1")
)
_TIPS = tuple(tuple(ROW[f"{side}_{finger}"] for finger in FINGERS[1:]) for side in SIDES)

_ARM_M, _ARM_PER_SHOULDERS, _ARM_PER_NECK = 0.55, 1.6, 1.9
#: A tracker of hands alone sees a small space, so its box is that of a short arm.
_LONE_ARM_M, _LONE_ARM_PER_PALM = 0.4, 4.5
#: The arm's length is a mean over this long, and is all but fixed while the hand is raised.
_ARM_MEMORY_S, _RAISED_ARM_MEMORY_S = 1.0, 30.0
_BODY_MEMORY_S = 3.0
#: The shoulder's time constant for each arm of noise, and the deviations of movement that it follows at once.
_SHOULDER_S, _SHOULDER_SDS = 10.0, 8.0
#: An imagined shoulder is this far above the wrist's rest, and behind it. So long a stillness is a rest.
_ABOVE_REST, _RESTING_FORWARD, _RESTING_S = 0.75, 0.2, 15.0
#: An imagined shoulder is pulled along by a hand that is this many boxes from the middle.
_LEASH = 0.65
#: A hand is raised from this height. One that reaches toward the screen may be lower, by this share of that.
_RAISED_FROM, _REACH_COUNTS = -0.1, 0.4
#: An outstretched arm is raised from this height, which is above that of a hand on a desk.
_OUTSTRETCHED_FROM = -0.55
#: Once it steers, it may go this low however it reaches.
_BELOW_BOX = BOX_UPWARD - 0.6 * BOX_HEIGHT
#: Ripple is what changes within this long. Its estimate starts at this, and changes by this share a second.
_RIPPLE_S, _FIRST_RIPPLE, _RIPPLE_RATE = 0.3, 0.02, 1.0
#: How far forward a hand is taken to be if that is unknown.
USUAL_FORWARD = 0.5
#: A hand this near the spine is at the body. The spine is this far inside the middle of the box.
AT_BODY, _SPINE = 0.38, 0.4
#: In arms a second: a hand that is slower than this is aiming, and not on its way.
CALM_SPEED = 0.3
#: A hand that is calm for this long has stopped, and its next move is a new stroke. A peak fades in a while.
STOP_S, _PEAK_MEMORY_S = 0.15, 3.0


@inlined
def forget_hand(hand: Record) -> None:
    hand.wrist_t = hand.shoulder_t = hand.lift = hand.height = -math.inf
    hand.arm = hand.closure = hand.ripple.trend = math.nan
    _set(hand.origin, 0.0, 0.0, 0.0)
    _set(hand.shoulder, math.nan, math.nan, math.nan)
    hand.samples = hand.peak = hand.seen_s = hand.raised_s = hand.still_s = 0.0
    hand.ripple.sd = _FIRST_RIPPLE
    hand.seen = hand.alone = False


@inlined
def follow_hand(
    hand: Record, side: int, now: float, elapsed: float, points: Floats, cleaned: Floats, steers: bool
) -> None:
    """points (P, 3) are as tracked, and `cleaned` says which of them to trust."""
    hand.seen, had_body = _is_seen(cleaned, _WRISTS[side]), now - hand.shoulder_t < _BODY_MEMORY_S
    has_shoulder = _is_seen(cleaned, _SHOULDERS[side])
    hand.has_body = has_body = had_body or has_shoulder
    hand.alone = not has_body and (_is_seen(cleaned, _INDEXES[side]) or (hand.alone and steers))
    if has_shoulder or (hand.seen and not has_body):
        _measure_arm(hand, side, elapsed, points, cleaned)
    if has_shoulder:
        _follow_shoulder(hand, now, points[_SHOULDERS[side]], cleaned[_SHOULDERS[side], NOISE])
    if now - hand.wrist_t > LONGEST_DROPOUT_S:
        hand.lift = hand.height = -math.inf
        hand.raised_s = 0.0
    hand.seen_s = hand.seen_s + elapsed if hand.seen else 0.0
    if not hand.seen:
        return
    _follow_wrist(hand, side, now, points, cleaned, has_body != had_body)
    _measure_speed(hand, elapsed)
    if hand.alone:
        _imagine_behind(hand, side, steers)
    elif not has_body:
        _imagine_above(hand, side, elapsed, cleaned)
    _measure_place(hand, side, points, cleaned)
    _measure_ripple(hand.ripple, hand.forward, elapsed, hand.still_s > STOP_S)
    hand.raised_s = hand.raised_s + elapsed if hand.lift > 0 else 0.0
    closure = _closure(side, points)
    if math.isfinite(closure):
        hand.closure = closure


@inlined
def is_tracked(hand: Record) -> bool:
    """A pose network gives a hand that is out of view in glimpses, often beside the other one."""
    return bool(hand.seen_s > LONGEST_DROPOUT_S)


@inlined
def _is_seen(cleaned: Floats, row: int) -> bool:
    return not math.isnan(cleaned[row, PLACE])


@inlined
def _set(vector: Record, x: float, y: float, z: float) -> None:
    vector.x, vector.y, vector.z = x, y, z


@inlined
def _follow_shoulder(hand: Record, now: float, at: Floats, noise: float) -> None:
    """A low-pass filter, which is as slow as the noise asks and opens when the body really moves."""
    origin, elapsed, hand.shoulder_t = hand.origin, now - hand.shoulder_t, now
    moved = math.hypot(at[0] - origin.x, at[1] - origin.y)
    gain = elapsed / (elapsed + _SHOULDER_S * noise / hand.arm) + (moved / (_SHOULDER_SDS * noise)) ** 4
    if gain < 1 and math.isnan(at[2]) == math.isnan(origin.z):
        _set(
            origin,
            origin.x + gain * (at[0] - origin.x),
            origin.y + gain * (at[1] - origin.y),
            origin.z + gain * (at[2] - origin.z),
        )
    else:
        _set(origin, at[0], at[1], at[2])
    _set(hand.shoulder, 0.0, 0.0, 0.0)


@inlined
def _follow_wrist(hand: Record, side: int, now: float, points: Floats, cleaned: Floats, afresh: bool) -> None:
    """It is smoothed from the shoulder, so that a body that sways leaves the cursor at rest."""
    elapsed, hand.wrist_t = now - hand.wrist_t, now
    origin, hand.noise = (hand.origin.x, hand.origin.y, hand.origin.z), 0.0
    for axis, own in enumerate((hand.x, hand.y, hand.z)):
        value, noise = points[_WRISTS[side], axis] - origin[axis], cleaned[_WRISTS[side], NOISE + axis]
        hand.noise += noise / hand.arm / 2 if axis < 2 else 0.0
        if afresh or elapsed > LONGEST_DROPOUT_S:
            restart(own, value, noise, hand.arm)
        else:
            smooth(own, value, noise, hand.arm, elapsed)


@inlined
def _measure_speed(hand: Record, elapsed: float) -> None:
    hand.speed = math.hypot(hand.x.velocity, hand.y.velocity) / hand.arm
    hand.climb = hand.y.velocity / hand.arm
    if hand.speed < CALM_SPEED:
        hand.still_s += elapsed
    else:
        hand.peak = max(hand.speed, hand.peak * (1 - elapsed / _PEAK_MEMORY_S) * (hand.still_s < STOP_S))
        hand.still_s = 0.0


@inlined
def _measure_place(hand: Record, side: int, points: Floats, cleaned: Floats) -> None:
    outward, shoulder = 2 * side - 1, hand.shoulder
    hand.right = (hand.x.value - shoulder.x) / hand.arm - BOX_OUTWARD * outward
    hand.up = (hand.y.value - shoulder.y) / hand.arm
    hand.forward = (shoulder.z - hand.z.value) / hand.arm
    hand.reach = math.sqrt(hand.right**2 + hand.up**2 + hand.forward**2)
    hand.from_head = _distance(cleaned[_WRISTS[side], PLACE:], cleaned[_HEAD, PLACE:]) / hand.arm
    hand.from_body = math.hypot(hand.right + _SPINE * outward, hand.forward) if hand.has_body else math.nan
    forward = USUAL_FORWARD if math.isnan(hand.forward) else min(max(hand.forward, 0.0), USUAL_FORWARD)
    lowest = _OUTSTRETCHED_FROM if hand.forward > OUTSTRETCHED else _RAISED_FROM - _REACH_COUNTS * forward
    hand.lift = hand.height = hand.up - lowest
    if hand.points:
        hand.lift = hand.height = 1.0
    elif hand.alone:
        hand.lift = hand.height = -1.0 if _hangs(side, points) else 1.0
    elif not hand.from_body < AT_BODY:
        hand.height = max(hand.lift, hand.up - _BELOW_BOX)


@inlined
def _measure_ripple(own: Record, forward: float, elapsed: float, still: bool) -> None:
    """How much the depth wavers. A pose network's does so slowly, which frame-to-frame noise does not show.

    Two high-pass filters take out steady movement, and a running median of the rest ignores brief moves.
    It learns only while the hand is `still` across the screen, since steering changes the depth too.
    """
    if not math.isfinite(own.trend + forward):
        own.trend, own.bend = forward, 0.0
        return
    gain, step = elapsed / (elapsed + _RIPPLE_S), 1 + _RIPPLE_RATE * elapsed
    ripple = forward - own.trend - own.bend
    own.trend += gain * (forward - own.trend)
    own.bend += gain * ripple
    if still:
        own.sd = own.sd * step if abs(ripple) > 0.67 * own.sd else max(own.sd / step, _FIRST_RIPPLE / 2)


@inlined
def _measure_arm(hand: Record, side: int, elapsed: float, points: Floats, cleaned: Floats) -> None:
    """The longest of several estimates, since a part that is turned from a camera can only look shorter."""
    shoulder, elbow = cleaned[_SHOULDERS[side], PLACE:], cleaned[_ELBOWS[side], PLACE:]
    wrist, length = cleaned[_WRISTS[side], PLACE:], 0.0
    for estimate in (
        _distance(shoulder, elbow) + _distance(elbow, wrist),
        _ARM_PER_SHOULDERS * _distance(shoulder, cleaned[_SHOULDERS[1 - side], PLACE:]),
        _ARM_PER_NECK * _distance(shoulder, cleaned[_HEAD, PLACE:]),
    ):
        length = estimate if estimate > length else length
    if length == 0:
        palm = _distance(wrist, points[_KNUCKLES[side]]) if len(points) > len(BODY_POINTS) else math.nan
        length = (_LONE_ARM_M if hand.alone else _ARM_M) * cleaned[CLOCK, METRE]
        if math.isnan(wrist[2]) and palm > 0:
            length = _LONE_ARM_PER_PALM * palm
    hand.samples += 1
    memory_s = _RAISED_ARM_MEMORY_S if hand.raised_s > 0 else _ARM_MEMORY_S
    gain = max(1 / hand.samples, elapsed / (elapsed + memory_s))
    hand.arm = length if hand.samples == 1 else hand.arm + gain * (length - hand.arm)


@inlined
def _imagine_behind(hand: Record, side: int, steers: bool) -> None:
    """The cursor begins in the middle, and a hand that goes well past an edge takes the box along."""
    shoulder, arm, slack = hand.shoulder, hand.arm, _LEASH * hand.arm * steers
    shoulder.x = _leash(shoulder.x, hand.x.value - BOX_OUTWARD * (2 * side - 1) * arm, slack * BOX_WIDTH)
    shoulder.y = _leash(shoulder.y, hand.y.value - BOX_UPWARD * arm, slack * BOX_HEIGHT)
    shoulder.z = _leash(shoulder.z, hand.z.value + USUAL_FORWARD * arm, math.inf if steers else 0.0)


@inlined
def _imagine_above(hand: Record, side: int, elapsed: float, cleaned: Floats) -> None:
    """The rest is the lowest that either wrist has lately been. A resting wrist takes the shoulder along."""
    shoulder, arm = hand.shoulder, hand.arm
    other = cleaned[_WRISTS[1 - side], PLACE + 1] - hand.origin.y
    height = _ABOVE_REST * arm + (other if other < hand.y.value else hand.y.value)
    if not shoulder.y < height or hand.still_s > _RESTING_S:
        shoulder.y = height
    elif hand.height < 0 or other < hand.y.value:
        shoulder.y += (height - shoulder.y) * elapsed / (elapsed + _RESTING_S)
    slack = 0.0 if hand.y.value - shoulder.y < (0.1 - _ABOVE_REST) * arm else arm
    shoulder.x = _leash(
        shoulder.x, hand.x.value - BOX_OUTWARD * (2 * side - 1) * arm, _LEASH * slack * BOX_WIDTH
    )
    shoulder.z = _leash(shoulder.z, hand.z.value + _RESTING_FORWARD * arm, slack)


@inlined
def _leash(value: float, to: float, slack: float) -> float:
    return min(max(value, to - slack), to + slack) if math.isfinite(value) else to


@inlined
def _hangs(side: int, points: Floats) -> bool:
    """Whether the hand points at the floor."""
    wrist, toward = points[_WRISTS[side]], points[_INDEXES[side]]
    if len(points) > len(BODY_POINTS) and not math.isnan(points[_KNUCKLES[side], 1]):
        toward = points[_KNUCKLES[side]]
    return bool(wrist[1] - toward[1] > 0.6 * _distance(wrist, toward))


@inlined
def _closure(side: int, points: Floats) -> float:
    """A fist brings the fingertips to the wrist, and a pinch the index to the thumb. NaN with no fingers."""
    if len(points) == len(BODY_POINTS):
        return math.nan
    wrist = points[_WRISTS[side]]
    opening = _distance(points[_THUMBS[side]], points[_INDEXES[side]])
    for tip in _TIPS[side]:
        opening += _distance(points[tip], wrist) / 4
    return -opening / _distance(points[_KNUCKLES[side]], wrist)


@inlined
def _distance(a: Floats, b: Floats) -> float:
    return math.sqrt(squared_distance(a, b))
