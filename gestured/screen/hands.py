"""Where each hand is from its shoulder, in arm lengths, so that any body and any unit look alike.

A source that tracks no shoulders gets virtual ones: above where a wrist has rested or, for a hand that shows
its fingers, behind where it came into view.
"""

import math

from gestured.jit import inlined
from gestured.motion.body import (
    BODY_POINTS,
    ELBOWS,
    FINGERS,
    INDEX_TIPS,
    ROW,
    SHOULDERS,
    SIDES,
    THUMB_TIPS,
    WRISTS,
)
from gestured.motion.cleaning import CLOCK, METRE, NOISE, PLACE
from gestured.motion.vectors import distance
from gestured.screen import tuning
from gestured.screen.box import BOX_HEIGHT, BOX_UPWARD, BOX_WIDTH, box_centre
from gestured.screen.records import Record, record
from gestured.screen.smoothing import SMOOTHED, restart, smooth
from gestured.support.arrays import Floats

_VECTOR = record("x y z")
#: The state of one hand.
#: - In the source's units: `origin` is the real shoulder as last seen. The wrist (`x`, `y`, `z`) and the
#:   virtual `shoulder`, which is 0 if there is a real one, are measured from it. `arm` is the arm's length.
#: - In arms: `right` is from the centre of the box. `up`, and `forward` (NaN with no depth), are from the
#:   shoulder, and `reach` is the length of the three. `speed` is across the screen, `climb` is upward, and
#:   `peak` is the stroke's top speed. `lift` is positive while the hand is raised, and `height` while it is
#:   high enough to go on steering.
#: - `closure` grows as the fingers close, in palm lengths. `alone` is true of a hand that has no body.
#: - `pointing`, `closed` and `fingers_lost` come from the recogniser's events.
HAND = record(
    "arm samples wrist_t shoulder_t right up forward reach speed peak climb noise "
    "from_head from_body lift height seen_s raised_s still_s closure",
    "seen has_body alone pointing closed fingers_lost",
    x=SMOOTHED,
    y=SMOOTHED,
    z=SMOOTHED,
    origin=_VECTOR,
    shoulder=_VECTOR,
    ripple=record("trend bend sd"),
)

_HEAD = ROW["head"]
_KNUCKLES = ROW["left_middle1"], ROW["right_middle1"]
_TIPS = tuple(tuple(ROW[f"{side}_{finger}"] for finger in FINGERS[1:]) for side in SIDES)

_box_centre = inlined(box_centre)


@inlined
def forget_hand(hand: Record) -> None:
    hand.wrist_t = hand.shoulder_t = hand.lift = hand.height = -math.inf
    hand.arm = hand.closure = hand.ripple.trend = math.nan
    _set(hand.origin, 0.0, 0.0, 0.0)
    _set(hand.shoulder, math.nan, math.nan, math.nan)
    hand.samples = hand.peak = hand.seen_s = hand.raised_s = hand.still_s = 0.0
    hand.ripple.sd = tuning.FIRST_RIPPLE
    hand.seen = hand.alone = False


@inlined
def follow_hand(
    hand: Record, side: int, now: float, elapsed: float, points: Floats, cleaned: Floats, steers: bool
) -> None:
    """points (P, 3) are as tracked, and `cleaned` says which of them to trust."""
    hand.seen, had_body = _is_seen(cleaned, WRISTS[side]), now - hand.shoulder_t < tuning.BODY_MEMORY_S
    has_shoulder = _is_seen(cleaned, SHOULDERS[side])
    hand.has_body = has_body = had_body or has_shoulder
    hand.alone = not has_body and (_is_seen(cleaned, INDEX_TIPS[side]) or (hand.alone and steers))
    if has_shoulder or (hand.seen and not has_body):
        _measure_arm(hand, side, elapsed, points, cleaned)
    if has_shoulder:
        _follow_shoulder(hand, now, points[SHOULDERS[side]], cleaned[SHOULDERS[side], NOISE])
    if now - hand.wrist_t > tuning.LONGEST_DROPOUT_S:
        hand.lift = hand.height = -math.inf
        hand.raised_s = 0.0
    hand.seen_s = hand.seen_s + elapsed if hand.seen else 0.0
    if not hand.seen:
        return
    _follow_wrist(hand, side, now, points, cleaned, has_body != had_body)
    _measure_speed(hand, elapsed)
    if hand.alone:
        _put_shoulder_behind(hand, side, steers)
    elif not has_body:
        _put_shoulder_above(hand, side, elapsed, cleaned)
    _measure_place(hand, side, points, cleaned)
    _measure_ripple(hand.ripple, hand.forward, elapsed, hand.still_s > tuning.STOP_S)
    hand.raised_s = hand.raised_s + elapsed if hand.lift > 0 else 0.0
    closure = _closure(side, points)
    if math.isfinite(closure):
        hand.closure = closure


@inlined
def is_tracked(hand: Record) -> bool:
    """Whether the hand is seen steadily. Pose networks give glimpses of a hand that is out of view."""
    return bool(hand.seen_s > tuning.LONGEST_DROPOUT_S)


@inlined
def _is_seen(cleaned: Floats, row: int) -> bool:
    return not math.isnan(cleaned[row, PLACE])


@inlined
def _set(vector: Record, x: float, y: float, z: float) -> None:
    vector.x, vector.y, vector.z = x, y, z


@inlined
def _follow_shoulder(hand: Record, now: float, at: Floats, noise: float) -> None:
    """A low-pass filter that is slower for a noisier tracker, and opens when the body really moves."""
    origin, elapsed, hand.shoulder_t = hand.origin, now - hand.shoulder_t, now
    moved = math.hypot(at[0] - origin.x, at[1] - origin.y)
    opening = (moved / (tuning.SHOULDER_SDS * noise)) ** 4
    gain = elapsed / (elapsed + tuning.SHOULDER_S * noise / hand.arm) + opening
    if gain < 1 and math.isnan(at[2]) == math.isnan(origin.z):
        origin.x += gain * (at[0] - origin.x)
        origin.y += gain * (at[1] - origin.y)
        origin.z += gain * (at[2] - origin.z)
    else:
        _set(origin, at[0], at[1], at[2])
    _set(hand.shoulder, 0.0, 0.0, 0.0)


@inlined
def _follow_wrist(hand: Record, side: int, now: float, points: Floats, cleaned: Floats, afresh: bool) -> None:
    """Smooth the wrist relative to the shoulder, so that a body that sways leaves the cursor at rest."""
    elapsed, hand.wrist_t = now - hand.wrist_t, now
    origin, hand.noise = (hand.origin.x, hand.origin.y, hand.origin.z), 0.0
    for axis, state in enumerate((hand.x, hand.y, hand.z)):
        value, noise = points[WRISTS[side], axis] - origin[axis], cleaned[WRISTS[side], NOISE + axis]
        hand.noise += noise / hand.arm / 2 if axis < 2 else 0.0
        if afresh or elapsed > tuning.LONGEST_DROPOUT_S:
            restart(state, value, noise, hand.arm)
        else:
            smooth(state, value, noise, hand.arm, elapsed)


@inlined
def _measure_speed(hand: Record, elapsed: float) -> None:
    hand.speed = math.hypot(hand.x.velocity, hand.y.velocity) / hand.arm
    hand.climb = hand.y.velocity / hand.arm
    if hand.speed < tuning.CALM_SPEED:
        hand.still_s += elapsed
    else:
        faded = hand.peak * (1 - elapsed / tuning.PEAK_MEMORY_S) if hand.still_s < tuning.STOP_S else 0.0
        hand.peak = max(hand.speed, faded)
        hand.still_s = 0.0


@inlined
def _measure_place(hand: Record, side: int, points: Floats, cleaned: Floats) -> None:
    outward, shoulder = 2 * side - 1, hand.shoulder
    hand.right = (hand.x.value - shoulder.x) / hand.arm - _box_centre(side)
    hand.up = (hand.y.value - shoulder.y) / hand.arm
    hand.forward = (shoulder.z - hand.z.value) / hand.arm
    hand.reach = math.sqrt(hand.right**2 + hand.up**2 + hand.forward**2)
    hand.from_head = distance(cleaned[WRISTS[side], PLACE:], cleaned[_HEAD, PLACE:]) / hand.arm
    aside = hand.right + tuning.SPINE * outward
    hand.from_body = math.hypot(aside, hand.forward) if hand.has_body else math.nan
    forward = max(hand.forward, 0.0) if hand.forward < tuning.USUAL_FORWARD else tuning.USUAL_FORWARD
    lowest = tuning.RAISED_FROM - tuning.REACH_COUNTS * forward
    if hand.forward > tuning.OUTSTRETCHED:
        lowest = tuning.OUTSTRETCHED_FROM
    hand.lift = hand.height = hand.up - lowest
    if hand.pointing:
        hand.lift = hand.height = 1.0
    elif hand.alone:
        hand.lift = hand.height = -1.0 if _hangs(side, points) else 1.0
    elif not hand.from_body < tuning.AT_BODY:
        hand.height = max(hand.lift, hand.up - (BOX_UPWARD - tuning.BELOW_BOX * BOX_HEIGHT))


@inlined
def _measure_ripple(state: Record, forward: float, elapsed: float, still: bool) -> None:
    """Estimate how much the depth wavers. A pose network's wavers slowly, unlike frame-to-frame noise.

    Two high-pass filters take out steady movement, and a running median of the rest ignores brief moves.
    It learns only while the hand is `still` across the screen, since steering changes the depth too.
    """
    if not math.isfinite(state.trend + forward):
        state.trend, state.bend = forward, 0.0
        return
    gain, step = elapsed / (elapsed + tuning.RIPPLE_S), 1 + tuning.RIPPLE_RATE * elapsed
    ripple = forward - state.trend - state.bend
    state.trend += gain * (forward - state.trend)
    state.bend += gain * ripple
    if still:  # The median size of a normal variable is 0.67 deviations.
        is_larger = abs(ripple) > 0.67 * state.sd
        state.sd = state.sd * step if is_larger else max(state.sd / step, tuning.FIRST_RIPPLE / 2)


@inlined
def _measure_arm(hand: Record, side: int, elapsed: float, points: Floats, cleaned: Floats) -> None:
    """The longest of several estimates, since a part that is turned from a camera can only look shorter."""
    shoulder, elbow = cleaned[SHOULDERS[side], PLACE:], cleaned[ELBOWS[side], PLACE:]
    wrist, length = cleaned[WRISTS[side], PLACE:], 0.0
    for estimate in (
        distance(shoulder, elbow) + distance(elbow, wrist),
        tuning.ARM_PER_SHOULDERS * distance(shoulder, cleaned[SHOULDERS[1 - side], PLACE:]),
        tuning.ARM_PER_NECK * distance(shoulder, cleaned[_HEAD, PLACE:]),
    ):
        length = estimate if estimate > length else length
    if length == 0:
        palm = distance(wrist, points[_KNUCKLES[side]]) if len(points) > len(BODY_POINTS) else math.nan
        length = (tuning.LONE_ARM_M if hand.alone else tuning.ARM_M) * cleaned[CLOCK, METRE]
        if math.isnan(wrist[2]) and palm > 0:
            length = tuning.ARM_PER_PALM * palm
    hand.samples += 1
    memory_s = tuning.RAISED_ARM_MEMORY_S if hand.raised_s > 0 else tuning.ARM_MEMORY_S
    gain = max(1 / hand.samples, elapsed / (elapsed + memory_s))
    hand.arm = length if hand.samples == 1 else hand.arm + gain * (length - hand.arm)


@inlined
def _put_shoulder_behind(hand: Record, side: int, steers: bool) -> None:
    """For a hand with no body. The cursor begins at the centre, and the box follows a hand far past it."""
    shoulder, arm, slack = hand.shoulder, hand.arm, tuning.LEASH * hand.arm * steers
    shoulder.x = _leash(shoulder.x, hand.x.value - _box_centre(side) * arm, slack * BOX_WIDTH)
    shoulder.y = _leash(shoulder.y, hand.y.value - BOX_UPWARD * arm, slack * BOX_HEIGHT)
    shoulder.z = _leash(shoulder.z, hand.z.value + tuning.USUAL_FORWARD * arm, math.inf if steers else 0.0)


@inlined
def _put_shoulder_above(hand: Record, side: int, elapsed: float, cleaned: Floats) -> None:
    """For a bare wrist. The shoulder is put above the lowest place where either wrist has lately been."""
    shoulder, arm = hand.shoulder, hand.arm
    other = cleaned[WRISTS[1 - side], PLACE + 1] - hand.origin.y
    height = tuning.ABOVE_REST * arm + (other if other < hand.y.value else hand.y.value)
    if not shoulder.y < height or hand.still_s > tuning.REST_S:
        shoulder.y = height
    elif hand.height < 0 or other < hand.y.value:
        shoulder.y += (height - shoulder.y) * elapsed / (elapsed + tuning.REST_S)
    slack = 0.0 if hand.y.value - shoulder.y < (tuning.NEAR_REST - tuning.ABOVE_REST) * arm else arm
    shoulder.x = _leash(shoulder.x, hand.x.value - _box_centre(side) * arm, tuning.LEASH * slack * BOX_WIDTH)
    shoulder.z = _leash(shoulder.z, hand.z.value + tuning.BEHIND_REST * arm, slack)


@inlined
def _leash(value: float, to: float, slack: float) -> float:
    return min(max(value, to - slack), to + slack) if math.isfinite(value) else to


@inlined
def _hangs(side: int, points: Floats) -> bool:
    """Whether the hand points at the floor."""
    wrist, toward = points[WRISTS[side]], points[INDEX_TIPS[side]]
    if len(points) > len(BODY_POINTS) and not math.isnan(points[_KNUCKLES[side], 1]):
        toward = points[_KNUCKLES[side]]
    return bool(wrist[1] - toward[1] > tuning.HANGING * distance(wrist, toward))


@inlined
def _closure(side: int, points: Floats) -> float:
    """How closed the hand is, or NaN. A fist brings the tips to the wrist, and a pinch index to thumb."""
    if len(points) == len(BODY_POINTS):
        return math.nan
    wrist = points[WRISTS[side]]
    opening = distance(points[THUMB_TIPS[side]], points[INDEX_TIPS[side]])
    for tip in _TIPS[side]:
        opening += distance(points[tip], wrist) / 4
    return -opening / distance(points[_KNUCKLES[side]], wrist)
