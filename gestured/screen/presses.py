"""The three ways to press: closing the hand, pushing it toward the screen, and dwelling.

A press holds the cursor where it was when the press began. It is a click if it ends there, and becomes a
drag if the hand moves off.
"""

import math

from gestured.jit import inlined
from gestured.screen.onset import ONSET, mark, watch
from gestured.screen.records import Record, record

#: `kind` is one of these, which are in the order of `events.Press`.
NO_PRESS, GRAB, PUSH, DWELL = range(-1, 3)

_REST = record("x y count dwelt_s stayed_s", "spent")
#: `x` and `y` are where the cursor is shown. `grip` is the hand when the press had settled, `easing` when it
#: began to let go, and `shift` is how far the press had thrown the cursor aside.
PRESSES = record(
    "dwell_s dwell_radius wide tall x y progress shift_x shift_y deepest furthest "
    "pressed_t most_open dwell_from",
    "can_grab can_push can_dwell pressed dragging clicked cancelled was_closed",
    kind=int,
    closing=ONSET,
    pushing=ONSET,
    easing=ONSET,
    grip=ONSET,
    rest=_REST,
)

#: A push goes this far, in arms, or this many deviations of the depth's noise. It is at least this fast.
_PUSH, _PUSH_SDS, _PUSH_RATE = 0.16, 5.0, 0.2
#: It strays sideways by no more than this share of its length, and follows this long an aim.
_PUSH_STRAY, _AIM_S = 0.7, 0.2
#: The closure, in palms, that is shown as a whole grab; the least that counts; and its least rate.
_GRAB, _LEAST_GRAB, _GRAB_RATE = 0.8, 0.25, 0.8
#: A hand that closes while it is faster than this is on its way. One that has pressed settles for this long.
_GRAB_SPEED, _SETTLING_S = 1.0, 0.12
#: A pressed hand drags once it has moved this far in arms, beyond what noise explains.
_SLOP = 0.045
#: A dwell stands still at this many arms a second, or this share of the screen from the aim, and beyond that
#: it runs back. An unsteady hand, or tracker, that keeps to the spot still gets there at this pace.
_DWELL_SPEED, _DWELL_CREEP, _UNSTEADY_PACE = 0.12, 0.008, 0.45
#: Whoever has grabbed or pushed knows a quicker way, and may look without dwelling for this long.
_NO_DWELL_S = 10.0
#: A push that is left out for this many dwells is a click.
_PUSH_DWELLS = 2.0
#: The progress of a press that has to wait: a grab for the hand's shape, and a dwell for a grab or push.
_NEARLY = 0.9
#: How far past an edge of the screen a press still counts.
_MARGIN = 0.1


@inlined
def begin_presses(own: Record, cursor: Record, hand: Record) -> None:
    """The cursor has just appeared. A hand that is already closed does not press."""
    own.pressed = own.dragging = own.cancelled = own.rest.spent = False
    own.was_closed, own.most_open, own.rest.count = hand.closed, hand.closure, 0
    mark(own.closing, hand.closure, cursor, hand)
    mark(own.pushing, hand.forward, cursor, hand)


@inlined
def follow_presses(own: Record, cursor: Record, hand: Record, elapsed: float, pace: float) -> None:
    """`pace` is that of a dwell, and says how surely the hand is meant for the screen."""
    closes, own.was_closed = hand.closed and not own.was_closed, hand.closed
    if own.pressed:
        _follow_press(own, cursor, hand)
        return
    own.x, own.y, own.kind, own.progress = cursor.x, cursor.y, NO_PRESS, 0.0
    dwell, push = _dwell(own, cursor, hand, elapsed * pace), _push(own, cursor, hand, pace > 0)
    grab = _grab(own, cursor, hand, closes)
    if max(grab, push) > 0:
        dwell = min(dwell, _NEARLY)
        onset = own.closing if grab >= push else own.pushing
        hold = min(2 * max(grab, push), 1.0)
        own.x, own.y = own.x + hold * (onset.x - own.x), own.y + hold * (onset.y - own.y)
    for kind, progress in enumerate((grab, push, dwell)):
        if progress > own.progress:
            own.kind, own.progress = kind, progress
    if own.progress == 1:
        if own.kind == DWELL:
            own.x, own.y = cursor.aim_x, cursor.aim_y
        own.pressed, own.pressed_t = True, cursor.t
        own.deepest, own.furthest = hand.forward, hand.reach
        mark(own.grip, _effort(own, hand), cursor, hand)
        mark(own.easing, -_effort(own, hand), cursor, hand)


@inlined
def _dwell(own: Record, cursor: Record, hand: Record, dwelt_s: float) -> float:
    """Each rest presses once: the cursor, as it is shown, has to leave the spot before it can dwell again."""
    rest, x, y = own.rest, shown(cursor.x), shown(cursor.y)
    if _on_screen_length(own, x - rest.x, y - rest.y) > own.dwell_radius:
        rest.count, rest.spent = 0, False
    if rest.count == 0 or dwelt_s == 0 or not _is_on_screen(cursor):
        rest.dwelt_s = rest.stayed_s = 0.0
    else:
        rest.stayed_s += dwelt_s
        creep = _on_screen_length(own, cursor.x - cursor.aim_x, cursor.y - cursor.aim_y)
        rest.dwelt_s += dwelt_s * (1 - (hand.speed / _DWELL_SPEED) ** 2 - (creep / _DWELL_CREEP) ** 2)
        rest.dwelt_s = max(rest.dwelt_s, _UNSTEADY_PACE * rest.stayed_s)
    rest.spent |= cursor.t < max(own.dwell_from, cursor.intent.settled_from)
    rest.count += 1
    rest.x += (x - rest.x) / rest.count
    rest.y += (y - rest.y) / rest.count
    return min(float(rest.dwelt_s / own.dwell_s), 1.0) * (own.can_dwell and not rest.spent)


@inlined
def _push(own: Record, cursor: Record, hand: Record, offered: bool) -> float:
    onset = own.pushing
    watch(onset, hand.forward, _PUSH_RATE, cursor, hand)
    if _strayed(onset, hand) > _PUSH_STRAY * onset.gain + _SLOP / 2 or not offered:
        mark(onset, hand.forward, cursor, hand)
    if not (own.can_push and onset.still_s >= _AIM_S and _is_on_screen(onset)):
        return 0.0
    return _progress(onset.gain / _push_length(hand))


@inlined
def _grab(own: Record, cursor: Record, hand: Record, closes: bool) -> float:
    """The recogniser says when the hand is closed. The closure says when that began."""
    onset = own.closing
    watch(onset, hand.closure, _GRAB_RATE, cursor, hand)
    if not own.most_open < hand.closure:
        own.most_open = hand.closure
    if not (own.can_grab and onset.speed < _GRAB_SPEED and (cursor.ray == 0 or _is_on_screen(onset))):
        return 0.0
    if closes and hand.closure - own.most_open > _LEAST_GRAB:
        return 1.0
    return 0.0 if hand.closed else min(_progress(onset.gain / _GRAB), _NEARLY)


@inlined
def _follow_press(own: Record, cursor: Record, hand: Record) -> None:
    grip, effort = own.grip, _effort(own, hand)
    watch(own.easing, -effort, 1.0, cursor, hand)
    if own.kind == DWELL or _lets_go(own, cursor, hand):
        _release(own, cursor, hand)
    elif own.dragging:
        at_x, at_y = (own.easing.x, own.easing.y) if own.easing.gain > 0.3 else (cursor.x, cursor.y)
        own.x, own.y = at_x + own.shift_x, at_y + own.shift_y
    elif cursor.t < own.pressed_t + _SETTLING_S:
        mark(grip, effort, cursor, hand)
    elif _strayed(grip, hand) > _SLOP + 2 * hand.noise + _PUSH_STRAY * _PUSH * abs(effort - grip.signal):
        own.dragging, own.shift_x, own.shift_y = True, own.x - grip.x, own.y - grip.y
    elif effort > grip.signal + 0.2:
        mark(grip, effort, cursor, hand)


@inlined
def _lets_go(own: Record, cursor: Record, hand: Record) -> bool:
    if own.kind == GRAB:
        own.cancelled = hand.fingers_lost
        return not hand.closed
    # A drag in an arc loses depth and one in a plane loses reach, but only drawing back loses both.
    own.deepest, own.furthest = max(own.deepest, hand.forward), max(own.furthest, hand.reach)
    if min(own.deepest - hand.forward, own.furthest - hand.reach) > _push_length(hand) / 2:
        return True
    return bool(not own.dragging and cursor.t - own.pressed_t > _PUSH_DWELLS * own.dwell_s)


@inlined
def _release(own: Record, cursor: Record, hand: Record) -> None:
    own.clicked = not (own.dragging or own.cancelled)
    own.pressed = own.dragging = False
    own.progress, own.rest.spent = 0.0, True
    if own.kind != DWELL:
        own.dwell_from = cursor.t + _NO_DWELL_S
    mark(own.closing, hand.closure, cursor, hand)
    mark(own.pushing, hand.forward, cursor, hand)


@inlined
def _effort(own: Record, hand: Record) -> float:
    """How far the press has gone, from anywhere, in whole presses."""
    return float(hand.closure / _GRAB if own.kind == GRAB else hand.forward / _push_length(hand))


@inlined
def _push_length(hand: Record) -> float:
    return max(_PUSH, _PUSH_SDS * float(hand.ripple.sd))


@inlined
def _progress(share: float) -> float:
    """The first quarter of a press is not shown, since a resting hand does that much."""
    return min(max((share - 0.25) / 0.75, 0.0), 1.0)


@inlined
def _strayed(onset: Record, hand: Record) -> float:
    return math.hypot(hand.right - onset.right, hand.up - onset.up)


@inlined
def shown(coordinate: float) -> float:
    """A cursor that is past an edge is shown on it."""
    return min(max(coordinate, 0.0), 1.0)


@inlined
def _on_screen_length(own: Record, across: float, down: float) -> float:
    """As a share of the screen's longer side."""
    return math.hypot(across * own.wide, down * own.tall)


@inlined
def _is_on_screen(place: Record) -> bool:
    return bool(max(abs(place.x - 0.5), abs(place.y - 0.5)) <= 0.5 + _MARGIN)
