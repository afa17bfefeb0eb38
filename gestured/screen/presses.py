"""The three ways to press: closing the hand, pushing it toward the screen, and dwelling.

A press holds the cursor where it was when the press began. It is a click if it ends there, and becomes a
drag if the hand moves off.
"""

import math

from gestured.jit import inlined
from gestured.screen import tuning
from gestured.screen.onset import ONSET, follow_onset, reset_onset
from gestured.screen.records import Record, record

#: `kind` is one of these, which are in the order of `events.Press`.
NO_PRESS, GRAB, PUSH, DWELL = range(-1, 3)

_REST = record("x y count dwelt_s stayed_s", "spent")
#: `x` and `y` are where the cursor is shown. `closing`, `pushing` and `releasing` are the onsets of a grab, a
#: push and a release, and `grip` is the moment at which the press settled. `shift` is how far the press threw
#: the cursor aside. `wide` and `tall` are the screen's sides as shares of the longer one.
PRESSES = record(
    "dwell_s dwell_radius wide tall x y progress shift_x shift_y deepest furthest "
    "pressed_t most_open dwell_from",
    "can_grab can_push can_dwell pressed dragging clicked cancelled was_closed",
    kind=int,
    closing=ONSET,
    pushing=ONSET,
    releasing=ONSET,
    grip=ONSET,
    rest=_REST,
)


@inlined
def begin_presses(state: Record, cursor: Record, hand: Record) -> None:
    """The cursor has just appeared. A hand that is already closed does not press."""
    state.pressed = state.dragging = state.cancelled = state.rest.spent = False
    state.was_closed, state.most_open, state.rest.count = hand.closed, hand.closure, 0
    reset_onset(state.closing, hand.closure, cursor, hand)
    reset_onset(state.pushing, hand.forward, cursor, hand)


@inlined
def follow_presses(state: Record, cursor: Record, hand: Record, elapsed: float, pace: float) -> None:
    """`pace` is that of a dwell, and says how surely the hand is meant for the screen."""
    closes, state.was_closed = hand.closed and not state.was_closed, hand.closed
    if state.pressed:
        _follow_press(state, cursor, hand)
        return
    state.x, state.y, state.kind, state.progress = cursor.x, cursor.y, NO_PRESS, 0.0
    dwell, push = _dwell(state, cursor, hand, elapsed * pace), _push(state, cursor, hand, pace > 0)
    grab = _grab(state, cursor, hand, closes)
    if max(grab, push) > 0:
        dwell = min(dwell, tuning.NEARLY)
        onset = state.closing if grab >= push else state.pushing
        hold = min(2 * max(grab, push), 1.0)
        state.x, state.y = state.x + hold * (onset.x - state.x), state.y + hold * (onset.y - state.y)
    for kind, progress in enumerate((grab, push, dwell)):
        if progress > state.progress:
            state.kind, state.progress = kind, progress
    if state.progress == 1:
        if state.kind == DWELL:
            state.x, state.y = cursor.seen_x, cursor.seen_y
        state.pressed, state.pressed_t = True, cursor.t
        state.deepest, state.furthest = hand.forward, hand.reach
        reset_onset(state.grip, _effort(state, hand), cursor, hand)
        reset_onset(state.releasing, -_effort(state, hand), cursor, hand)


@inlined
def _dwell(state: Record, cursor: Record, hand: Record, dwelt_s: float) -> float:
    """A dwell's progress. The cursor has to leave a spot before it can dwell there again."""
    rest, x, y = state.rest, shown(cursor.x), shown(cursor.y)
    if _on_screen_length(state, x - rest.x, y - rest.y) > state.dwell_radius:
        rest.count, rest.spent = 0, False
    if rest.count == 0 or dwelt_s == 0 or not _is_on_screen(cursor):
        rest.dwelt_s = rest.stayed_s = 0.0
    else:
        rest.stayed_s += dwelt_s
        creep = _on_screen_length(state, cursor.x - cursor.seen_x, cursor.y - cursor.seen_y)
        steadiness = 1 - (hand.speed / tuning.DWELL_SPEED) ** 2 - (creep / tuning.DWELL_CREEP) ** 2
        rest.dwelt_s += dwelt_s * steadiness
        rest.dwelt_s = max(rest.dwelt_s, tuning.UNSTEADY_PACE * rest.stayed_s)
    rest.spent |= cursor.t < max(state.dwell_from, cursor.intent.settled_from)
    rest.count += 1
    rest.x += (x - rest.x) / rest.count
    rest.y += (y - rest.y) / rest.count
    return min(float(rest.dwelt_s / state.dwell_s), 1.0) * (state.can_dwell and not rest.spent)


@inlined
def _push(state: Record, cursor: Record, hand: Record, offered: bool) -> float:
    onset = state.pushing
    follow_onset(onset, hand.forward, tuning.PUSH_SPEED, cursor, hand)
    if _strayed(onset, hand) > tuning.PUSH_STRAY * onset.rise + tuning.DRAG_FROM / 2 or not offered:
        reset_onset(onset, hand.forward, cursor, hand)
    if not (state.can_push and onset.still_s >= tuning.PUSH_AIM_S and _is_on_screen(onset)):
        return 0.0
    return _progress(onset.rise / _push_length(hand))


@inlined
def _grab(state: Record, cursor: Record, hand: Record, closes: bool) -> float:
    """A grab's progress. The recogniser says when the hand is closed, and the closure when that began."""
    onset = state.closing
    follow_onset(onset, hand.closure, tuning.GRAB_RATE, cursor, hand)
    if not state.most_open < hand.closure:
        state.most_open = hand.closure
    if not (state.can_grab and onset.speed < tuning.GRAB_SPEED and (cursor.ray == 0 or _is_on_screen(onset))):
        return 0.0
    if closes and hand.closure - state.most_open > tuning.LEAST_GRAB:
        return 1.0
    return 0.0 if hand.closed else min(_progress(onset.rise / tuning.GRAB_CLOSURE), tuning.NEARLY)


@inlined
def _follow_press(state: Record, cursor: Record, hand: Record) -> None:
    grip, effort = state.grip, _effort(state, hand)
    follow_onset(state.releasing, -effort, tuning.RELEASE_RATE, cursor, hand)
    thrown = tuning.PUSH_STRAY * tuning.PUSH_LENGTH * abs(effort - grip.signal)
    if state.kind == DWELL or _lets_go(state, cursor, hand):
        _release(state, cursor, hand)
    elif state.dragging:
        is_releasing = state.releasing.rise > tuning.RELEASING
        at_x, at_y = (state.releasing.x, state.releasing.y) if is_releasing else (cursor.x, cursor.y)
        state.x, state.y = at_x + state.shift_x, at_y + state.shift_y
    elif cursor.t < state.pressed_t + tuning.SETTLING_S:
        reset_onset(grip, effort, cursor, hand)
    elif _strayed(grip, hand) > tuning.DRAG_FROM + 2 * hand.noise + thrown:
        state.dragging, state.shift_x, state.shift_y = True, state.x - grip.x, state.y - grip.y
    elif effort > grip.signal + tuning.TIGHTENING:
        reset_onset(grip, effort, cursor, hand)


@inlined
def _lets_go(state: Record, cursor: Record, hand: Record) -> bool:
    if state.kind == GRAB:
        state.cancelled = hand.fingers_lost
        return not hand.closed
    # A drag in an arc loses depth and one in a plane loses reach, but only drawing back loses both.
    state.deepest, state.furthest = max(state.deepest, hand.forward), max(state.furthest, hand.reach)
    if min(state.deepest - hand.forward, state.furthest - hand.reach) > _push_length(hand) / 2:
        return True
    return bool(not state.dragging and cursor.t - state.pressed_t > tuning.PUSH_DWELLS * state.dwell_s)


@inlined
def _release(state: Record, cursor: Record, hand: Record) -> None:
    state.clicked = not (state.dragging or state.cancelled)
    state.pressed = state.dragging = False
    state.progress, state.rest.spent = 0.0, True
    if state.kind != DWELL:
        state.dwell_from = cursor.t + tuning.NO_DWELL_S
    reset_onset(state.closing, hand.closure, cursor, hand)
    reset_onset(state.pushing, hand.forward, cursor, hand)


@inlined
def _effort(state: Record, hand: Record) -> float:
    """The depth of the press, in whole presses. Only its changes mean anything."""
    return float(
        hand.closure / tuning.GRAB_CLOSURE if state.kind == GRAB else hand.forward / _push_length(hand)
    )


@inlined
def _push_length(hand: Record) -> float:
    return max(tuning.PUSH_LENGTH, tuning.PUSH_SDS * float(hand.ripple.sd))


@inlined
def _progress(share: float) -> float:
    return min(max((share - tuning.UNSHOWN) / (1 - tuning.UNSHOWN), 0.0), 1.0)


@inlined
def _strayed(onset: Record, hand: Record) -> float:
    return math.hypot(hand.right - onset.right, hand.up - onset.up)


@inlined
def shown(coordinate: float) -> float:
    """A cursor that is past an edge is shown on it."""
    return min(max(coordinate, 0.0), 1.0)


@inlined
def _on_screen_length(state: Record, across: float, down: float) -> float:
    """The length of a move, as a share of the screen's longer side."""
    return math.hypot(across * state.wide, down * state.tall)


@inlined
def _is_on_screen(place: Record) -> bool:
    return bool(max(abs(place.x - 0.5), abs(place.y - 0.5)) <= 0.5 + tuning.EDGE_MARGIN)
