"""Whether a raised hand is meant for the screen, and whether it is steering or swiping.

People also raise a hand to talk, drink and type. A wrong cursor costs little and a wrong click much, so any
raised hand steers, but the less it looks meant for the screen, the longer its first dwell takes.
"""

import math

from gestured.jit import inlined
from gestured.screen.box import BOX_UPWARD
from gestured.screen.hands import AT_BODY, OUTSTRETCHED, STOP_S, is_tracked
from gestured.screen.records import Record, record

#: `busy` says that a gesture other than a point is held, and `proven` that the hand has clicked.
#: Since its last gesture it has aimed for `aimed_s` and made `stops` stops.
INTENT = record("doubt_until settled_from aimed_s stops stop_t stop_right stop_up", "busy proven")

#: The pace of a dwell by a bent arm that has not clicked yet, and by one that there is reason to doubt.
_LIKELY, _DOUBTFUL = 0.7, 0.3
#: In arms. People gesticulate below `_LOW`.
_AT_FACE, _LOW = 0.5, -0.15
#: Two hands whose heights differ by less are at one task.
_LEVEL = 0.2
#: Having moved both hands or touched the face casts doubt for this long.
_DOUBT_S = 3.0
#: A hand that has been up for this long without a click is at some other work.
_WORKING_S = 20.0
#: A stop is this far from the last. One below the box that lasts this long is a rest.
_STOP_APART, _RESTING_S = 0.1, 0.5
#: A hand may be steering once it has aimed for the first time, and surely is after the second.
_LEAST_AIM_S, _AIMED_S = 0.5, 1.2
#: Time on the move counts as aiming by this share.
_MOVING_COUNTS = 0.3
#: In arms a second: a swipe by a hand that has only waited, and by one that has gone from stop to stop.
_SWIPE_SPEED, _FLICK_SPEED = 3.0, 4.5


@inlined
def forget_intent(own: Record) -> None:
    own.aimed_s = own.stops = 0.0
    own.proven = False


@inlined
def notice_distraction(own: Record, now: float, left: Record, right: Record) -> None:
    """On every frame, with or without a cursor."""
    both_move = min(left.lift, right.lift) > -_LEVEL and left.still_s == right.still_s == 0
    if (both_move and is_tracked(left) and is_tracked(right)) or _is_at_face(left) or _is_at_face(right):
        own.doubt_until = now + _DOUBT_S


@inlined
def follow_intent(own: Record, now: float, elapsed: float, hand: Record) -> None:
    """On every frame on which this hand steers."""
    if hand.height < 0 and hand.still_s > _RESTING_S:
        own.aimed_s = own.stops = 0.0
    if now < own.settled_from or hand.height < 0:
        return
    own.aimed_s += elapsed * (1.0 if hand.still_s > 0 else _MOVING_COUNTS)
    if hand.still_s > STOP_S:
        apart = math.hypot(hand.right - own.stop_right, hand.up - own.stop_up) > _STOP_APART
        own.stops += apart or own.stops == 0
        own.stop_t, own.stop_right, own.stop_up = now, hand.right, hand.up


@inlined
def dwell_pace(own: Record, now: float, hand: Record, other: Record) -> float:
    """From 1 for a hand that is surely meant for the screen to 0 for one that is doing something else."""
    if own.busy or now < own.settled_from:
        return 0.0
    if hand.points:
        return 1.0
    if hand.alone:  # Its cursor begins in the middle, and one that is still there has not been steered.
        return (
            1.0 if own.proven or math.hypot(hand.right, hand.up - BOX_UPWARD) > _STOP_APART / 2 else _DOUBTFUL
        )
    if hand.height < 0:
        return 0.0
    if own.proven:
        return _DOUBTFUL if _is_at_face(hand) else 1.0
    two_handed = is_tracked(other) and other.lift > hand.lift - _LEVEL
    if two_handed or _is_at_face(hand) or hand.from_body < AT_BODY:
        return 0.0
    if (hand.up < _LOW and hand.has_body) or now < own.doubt_until or hand.raised_s > _WORKING_S:
        return _DOUBTFUL
    return 1.0 if hand.forward > OUTSTRETCHED else _LIKELY


@inlined
def note_click(own: Record, hand: Record, dwelt: bool) -> None:
    """A pause in some other work proves nothing."""
    own.proven |= not dwelt or hand.raised_s < _WORKING_S


def is_steering(own: Record, hand: Record) -> bool:
    """Whether the stroke that is under way, or has just ended, is only a move of the cursor."""
    needed = _FLICK_SPEED if _has_steered(own) else _SWIPE_SPEED
    return bool(own.aimed_s > _LEAST_AIM_S and hand.peak < needed * min(own.aimed_s / _AIMED_S, 1))


def stopped_since(own: Record, t: float) -> bool:
    """A hand that steers to and fro stops at each end, and one that waves does not."""
    return _has_steered(own) and bool(own.stop_t > t + STOP_S)


def _has_steered(own: Record) -> bool:
    return bool(own.stops > 1 or own.proven)


@inlined
def _is_at_face(hand: Record) -> bool:
    """With no depth, a hand at the face cannot be told from one in front of it."""
    return bool(hand.seen and hand.from_head < _AT_FACE and hand.forward < AT_BODY)
