"""Whether a raised hand is meant for the screen, and whether it is steering or swiping.

People also raise a hand to talk, drink and type. A wrong cursor costs little and a wrong click much, so any
raised hand steers, but the less it looks meant for the screen, the longer its first dwell takes.
"""

import math

from gestured.jit import inlined
from gestured.screen import tuning
from gestured.screen.box import BOX_UPWARD
from gestured.screen.hands import is_tracked
from gestured.screen.records import Record, record

#: `busy` says that a gesture other than a point is held, and `proven` that the hand has clicked. Since its
#: last gesture it has aimed for `aimed_s` and made `stops` stops, the last at `stop_t`, `stop_right` and
#: `stop_up`. Dwells are slow until the time `doubt_until`, and cannot begin before `settled_from`.
INTENT = record("doubt_until settled_from aimed_s stops stop_t stop_right stop_up", "busy proven")


@inlined
def forget_intent(intent: Record) -> None:
    intent.aimed_s = intent.stops = 0.0
    intent.proven = False


@inlined
def notice_distraction(intent: Record, now: float, left: Record, right: Record) -> None:
    """Doubt the hands if both move or one is at the face. Call it on every frame, even with no cursor."""
    both_move = min(left.lift, right.lift) > -tuning.LEVEL and left.still_s == right.still_s == 0
    if (both_move and is_tracked(left) and is_tracked(right)) or _is_at_face(left) or _is_at_face(right):
        intent.doubt_until = now + tuning.DOUBT_S


@inlined
def follow_intent(intent: Record, now: float, elapsed: float, hand: Record) -> None:
    """Count the time spent aiming, and the stops. Call it on every frame on which this hand steers."""
    if hand.height < 0 and hand.still_s > tuning.LOW_REST_S:
        intent.aimed_s = intent.stops = 0.0
    if now < intent.settled_from or hand.height < 0:
        return
    intent.aimed_s += elapsed * (1.0 if hand.still_s > 0 else tuning.MOVING_COUNTS)
    if hand.still_s > tuning.STOP_S:
        apart = math.hypot(hand.right - intent.stop_right, hand.up - intent.stop_up)
        intent.stops += apart > tuning.STOP_APART or intent.stops == 0
        intent.stop_t, intent.stop_right, intent.stop_up = now, hand.right, hand.up


@inlined
def dwell_pace(intent: Record, now: float, hand: Record, other: Record) -> float:
    """From 1 for a hand that is surely meant for the screen to 0 for one that is doing something else."""
    if intent.busy or now < intent.settled_from:
        return 0.0
    if hand.pointing:
        return 1.0
    if hand.alone:  # Its cursor begins in the middle, and one that is still there has not been steered.
        has_moved = math.hypot(hand.right, hand.up - BOX_UPWARD) > tuning.STOP_APART / 2
        return 1.0 if intent.proven or has_moved else tuning.DOUBTFUL_PACE
    if hand.height < 0:
        return 0.0
    if intent.proven:
        return tuning.DOUBTFUL_PACE if _is_at_face(hand) else 1.0
    two_handed = is_tracked(other) and other.lift > hand.lift - tuning.LEVEL
    if two_handed or _is_at_face(hand) or hand.from_body < tuning.AT_BODY:
        return 0.0
    is_low = hand.up < tuning.TALKING_HEIGHT and hand.has_body
    if is_low or now < intent.doubt_until or hand.raised_s > tuning.WORKING_S:
        return tuning.DOUBTFUL_PACE
    return 1.0 if hand.forward > tuning.OUTSTRETCHED else tuning.LIKELY_PACE


@inlined
def note_click(intent: Record, hand: Record, dwelt: bool) -> None:
    """A click proves that the hand is meant for the screen, unless it is a dwell late in other work."""
    intent.proven |= not dwelt or hand.raised_s < tuning.WORKING_S


def is_steering(intent: Record, hand: Record) -> bool:
    """Whether the stroke that is under way, or has just ended, is only a move of the cursor."""
    needed = tuning.FLICK_SPEED if _has_steered(intent) else tuning.SWIPE_SPEED
    needed *= min(intent.aimed_s / tuning.AIMED_S, 1)
    return bool(intent.aimed_s > tuning.LEAST_AIM_S and hand.peak < needed)


def stopped_since(intent: Record, t: float) -> bool:
    """Whether the hand has stopped since `t`. One that steers to and fro does, but not one that waves."""
    return _has_steered(intent) and bool(intent.stop_t > t + tuning.STOP_S)


def _has_steered(intent: Record) -> bool:
    return bool(intent.stops > 1 or intent.proven)


@inlined
def _is_at_face(hand: Record) -> bool:
    """With no depth, a hand at the face cannot be told from one in front of it."""
    return bool(hand.seen and hand.from_head < tuning.AT_FACE and hand.forward < tuning.AT_BODY)
