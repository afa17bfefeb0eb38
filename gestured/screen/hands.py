"""Where each hand is from its shoulder, in arm lengths, so that any body and any unit look alike.

A source with no shoulders gets imagined ones: above where a wrist has rested, or behind where a hand that
shows its fingers came into view.
"""

import math

from gestured.arrays import Floats
from gestured.jit import inlined
from gestured.motion.body import BODY_POINTS, FINGERS, ROW, SIDES
from gestured.motion.cleaning import CLOCK, METRE, NOISE, PLACE, squared_distance
from gestured.screen.records import Record, record
from gestured.screen.smoothing import SMOOTHED, restart, smooth

#: The box that stands for the screen, in arms. Its middle is a little outside the shoulder, and above it.
BOX_WIDTH, BOX_HEIGHT, BOX_OUTWARD, BOX_UPWARD = 0.9, 0.72, 0.08, 0.07
#: A hand that is unseen for longer is gone.
LONGEST_DROPOUT_S = 0.5

_POINT = record("seen_t", x=SMOOTHED, y=SMOOTHED, z=SMOOTHED)
#: `right` is from the middle of the box, `up` and `forward` (NaN without depth) from the shoulder.
#: `speed` is
#: across the screen. `closure` grows as the fingers close, in palm lengths. `lift` is positive if raised.
HAND = record(
    "arm samples right up forward speed peak climb noise depth_noise closure fingers_t "
    "from_head from_body lift raised_s still_s",
    "seen alone closed",
    wrist=_POINT,
    shoulder=_POINT,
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
#: An imagined shoulder is this far above the wrist's rest. A wrist that is still for this long is resting.
_ABOVE_REST, _RESTING_S = 0.75, 15.0
#: A hand is raised from this height. One that reaches toward the screen may be lower, by this share of that.
_RAISED_FROM, _REACH_COUNTS = -0.1, 0.4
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
    hand.wrist.seen_t = hand.shoulder.seen_t = hand.fingers_t = hand.lift = -math.inf
    hand.arm = hand.closure = hand.shoulder.x.value = hand.shoulder.y.value = math.nan
    hand.samples = hand.peak = hand.raised_s = hand.still_s = 0.0
    hand.seen = hand.alone = hand.closed = False


@inlined
def follow_hand(
    hand: Record, side: int, now: float, elapsed: float, points: Floats, cleaned: Floats, steers: bool
) -> None:
    """points (P, 3) are as tracked, and `cleaned` says which of them to trust."""
    wrist, shoulder = hand.wrist, hand.shoulder
    hand.seen = _is_seen(cleaned, _WRISTS[side])
    has_shoulder = _is_seen(cleaned, _SHOULDERS[side])
    has_body = has_shoulder or now - shoulder.seen_t < _BODY_MEMORY_S
    if has_shoulder or not has_body:
        hand.alone = not has_body and (_is_seen(cleaned, _INDEXES[side]) or (hand.alone and steers))
        _measure_arm(hand, side, elapsed, points, cleaned, has_body)
    if has_shoulder:
        _follow_point(shoulder, _SHOULDERS[side], now, hand.arm, points, cleaned)
    if not hand.seen:
        if now - wrist.seen_t > LONGEST_DROPOUT_S:
            hand.lift, hand.raised_s = -math.inf, 0.0
        return
    _follow_point(wrist, _WRISTS[side], now, hand.arm, points, cleaned)
    hand.speed = math.hypot(wrist.x.velocity, wrist.y.velocity) / hand.arm
    hand.climb = wrist.y.velocity / hand.arm
    if hand.speed >= CALM_SPEED:
        hand.peak = max(hand.speed, hand.peak * (1 - elapsed / _PEAK_MEMORY_S) * (hand.still_s < STOP_S))
    hand.still_s = hand.still_s + elapsed if hand.speed < CALM_SPEED else 0.0
    if hand.alone:
        _imagine_behind(hand, side, steers)
    elif not has_body:
        _imagine_above(hand, side, elapsed, cleaned)
    hand.right = (wrist.x.value - shoulder.x.value) / hand.arm - BOX_OUTWARD * (2 * side - 1)
    hand.up = (wrist.y.value - shoulder.y.value) / hand.arm
    hand.forward = (shoulder.z.value - wrist.z.value) / hand.arm
    hand.noise = (cleaned[_WRISTS[side], NOISE] + cleaned[_WRISTS[side], NOISE + 1]) / hand.arm
    hand.depth_noise = cleaned[_WRISTS[side], NOISE + 2] / hand.arm
    hand.from_head = _distance(cleaned[_WRISTS[side], PLACE:], cleaned[_HEAD, PLACE:]) / hand.arm
    hand.from_body = math.hypot(hand.right + _SPINE * (2 * side - 1), hand.forward) if has_body else math.nan
    forward = USUAL_FORWARD if math.isnan(hand.forward) else min(max(hand.forward, 0.0), 0.8)
    hand.lift = hand.up + _REACH_COUNTS * forward - _RAISED_FROM
    if hand.alone:
        hand.lift = -1.0 if _hangs(side, points) else 1.0
    hand.raised_s = hand.raised_s + elapsed if hand.lift > 0 else 0.0
    closure = _closure(side, points)
    if math.isfinite(closure):
        hand.closure, hand.fingers_t = closure, now


@inlined
def _is_seen(cleaned: Floats, row: int) -> bool:
    return not math.isnan(cleaned[row, PLACE])


@inlined
def _follow_point(point: Record, row: int, now: float, arm: float, points: Floats, cleaned: Floats) -> None:
    elapsed, point.seen_t = now - point.seen_t, now
    for axis, own in enumerate((point.x, point.y, point.z)):
        if elapsed > LONGEST_DROPOUT_S:
            restart(own, points[row, axis], cleaned[row, NOISE + axis], arm)
        else:
            smooth(own, points[row, axis], cleaned[row, NOISE + axis], arm, elapsed)


@inlined
def _measure_arm(
    hand: Record, side: int, elapsed: float, points: Floats, cleaned: Floats, has_body: bool
) -> None:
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
        if not (has_body or hand.seen):
            return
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
    """The cursor begins in the middle, and a hand that goes past an edge of the box takes the box along."""
    wrist, shoulder, slack = hand.wrist, hand.shoulder, 0.52 * hand.arm * steers
    _leash(shoulder.x, wrist.x.value - BOX_OUTWARD * (2 * side - 1) * hand.arm, slack * BOX_WIDTH)
    _leash(shoulder.y, wrist.y.value - BOX_UPWARD * hand.arm, slack * BOX_HEIGHT)
    _leash(shoulder.z, wrist.z.value + USUAL_FORWARD * hand.arm, math.inf if steers else 0.0)


@inlined
def _imagine_above(hand: Record, side: int, elapsed: float, cleaned: Floats) -> None:
    """The rest is the lowest that either wrist has lately been."""
    wrist, shoulder, arm = hand.wrist, hand.shoulder, hand.arm
    other = cleaned[_WRISTS[1 - side], PLACE + 1]
    height = _ABOVE_REST * arm + (other if other < wrist.y.value else wrist.y.value)
    if not shoulder.y.value < height or hand.still_s > _RESTING_S:
        shoulder.y.value = height
    elif hand.lift < 0 or other < wrist.y.value:
        shoulder.y.value += (height - shoulder.y.value) * elapsed / (elapsed + _RESTING_S)
    slack = 0.0 if wrist.y.value - shoulder.y.value < (0.1 - _ABOVE_REST) * arm else arm
    _leash(shoulder.x, wrist.x.value - BOX_OUTWARD * (2 * side - 1) * arm, slack * 0.6)
    _leash(shoulder.z, wrist.z.value + 0.2 * arm, slack)


@inlined
def _leash(own: Record, to: float, slack: float) -> None:
    own.value = min(max(own.value, to - slack), to + slack) if math.isfinite(own.value) else to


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
