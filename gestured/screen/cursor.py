"""The cursor, frame by frame: which hand steers, where it is, and when it stops. It does no I/O."""

import math
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from gestured.jit import inlined, realtime_kernel
from gestured.motion import cleaning
from gestured.motion.body import SIDES, no_points
from gestured.motion.cleaning import clean
from gestured.screen import tuning
from gestured.screen.box import BOX_HEIGHT, BOX_WIDTH, place_in_box
from gestured.screen.geometry import Screen
from gestured.screen.hands import HAND, follow_hand, forget_hand, is_tracked
from gestured.screen.intent import (
    INTENT,
    dwell_pace,
    follow_intent,
    forget_intent,
    is_steering,
    note_click,
    notice_distraction,
    stopped_since,
)
from gestured.screen.onset import ONSET, follow_onset, reset_onset
from gestured.screen.path_shape import PathShape
from gestured.screen.placing import has_direction
from gestured.screen.presses import DWELL, GRAB, NO_PRESS, PRESSES, begin_presses, follow_presses, shown
from gestured.screen.records import Record, record
from gestured.screen.settings import ScreenSettings
from gestured.screen.smoothing import SMOOTHED, restart, smooth
from gestured.spotting.events import Detection, Hand, Hold, Press, Progress
from gestured.support.arrays import Floats


class Step(NamedTuple):
    """The cursor on one frame. `side` is an index of SIDES, and `kind` one of `presses`."""

    frame: int
    side: int
    kind: int
    visible: bool
    pressed: bool
    clicked: bool
    x: float
    y: float
    progress: float
    right: float
    up: float
    forward: float


_STEP = np.dtype((np.record, list(Step.__annotations__.items())), align=True)
_NOBODY = -1
#: `x` and `y` follow the hand, past the screen's edges too. `ray` blends from the hand's place in its box (0)
#: to where the arm points (1). `goal` is where the cursor would be at full gain, and `seen` where it was one
#: reaction time ago. `low_s` is how long the hand has been too low, and `dropping` where it began to fall.
_CURSOR = record(
    "stamp t x y seen_x seen_y goal_x goal_y speed ray low_s",
    side=int,
    last_side=int,
    intent=INTENT,
    ray_x=SMOOTHED,
    ray_y=SMOOTHED,
    dropping=ONSET,
    presses=PRESSES,
)

_place_in_box = inlined(place_in_box)


class CursorTracker:
    def __init__(self) -> None:
        self._state, self._hands = np.zeros(1, _CURSOR), np.zeros(len(SIDES), HAND)
        self._cursor = self._state[0]
        self._cleaned = cleaning.empty_state()
        self._steps = np.zeros(1, _STEP)
        self.reset()
        # One empty frame loads the kernel now, so that the first real one is not late.
        self.push(np.zeros(1), no_points()[None], np.empty((0, 2, 3)), every_frame=False)
        self.reset()

    def configure(self, settings: ScreenSettings, screen: Screen | None) -> None:
        state = self._cursor.presses
        state.dwell_s, state.dwell_radius = settings.dwell_s, settings.dwell_radius
        state.can_grab, state.can_push, state.can_dwell = (k in settings.presses for k in get_args(Press))
        width, height = (screen.width_m, screen.height_m) if screen else (BOX_WIDTH, BOX_HEIGHT)
        state.wide, state.tall = width / max(width, height), height / max(width, height)

    def reset(self) -> None:
        """The kernel forgets the rest on the next frame, as after any break in the clock."""
        self._cursor.stamp, self._cursor.side, self._cursor.last_side = math.nan, _NOBODY, _NOBODY

    def push(self, t: Floats, points: Floats, rays: Floats, *, every_frame: bool) -> list[Step]:
        """The frames on which the cursor appears, clicks or stops, or all on which it is shown.

        `rays` is what `RayCaster.follow` gives for these frames, or empty if no screen is calibrated.
        """
        if len(t) > len(self._steps):
            self._steps = np.zeros(len(t), _STEP)
        count = _push(t, points, rays, every_frame, self._cleaned, self._hands, self._state, self._steps)
        return [Step(*step) for step in self._steps[:count].tolist()] if count else []

    def is_steering(self, event: Detection | Progress, shape: PathShape | None) -> bool:
        """Whether this swipe or wave is only the moving of the cursor, or the lowering of its hand.

        A hand with no body has a cursor whenever it is in view, so it counts as steering only while it drags.
        """
        cursor = self._cursor
        if not shape or cursor.last_side == _NOBODY or event.arm != SIDES[cursor.last_side]:
            return False
        hand, presses = self._hands[cursor.last_side], cursor.presses
        # A swipe often comes forward as a push does, so only a grab tells against one.
        dragging = presses.pressed and (presses.kind == GRAB or shape is PathShape.TO_AND_FRO)
        if cursor.side != _NOBODY and dragging:
            return True
        if hand.alone:
            return False
        if shape is PathShape.ONE_WAY:
            return is_steering(cursor.intent, hand)
        return isinstance(event, Detection) and stopped_since(cursor.intent, event.start)

    def note_shape(self, event: Hand) -> None:
        hand = self._hands[SIDES.index(event.arm)]
        # A fist whose thumb strays is still closed.
        hand.closed = event.shape in ("fist", "pinch") or (hand.closed and event.shape.startswith("thumb"))
        hand.fingers_lost = event.confidence == 0

    def note_hold(self, event: Hold) -> None:
        """A held point shows that the screen is meant, and any other held gesture that it is not."""
        held, is_point = not event.released, has_direction(event)
        self._cursor.intent.busy = held and not is_point
        self._hands["pointing"] = [held and is_point and event.arm == side for side in SIDES]

    def note_gesture(self) -> None:
        """The hand's last movement was a gesture, so its pause and its way back are no press."""
        intent = self._cursor.intent
        intent.aimed_s, intent.stops = 0.0, 0
        intent.settled_from = self._cursor.t + tuning.AFTER_GESTURE_S


@realtime_kernel
def _push(
    t: Floats,
    points: Floats,
    rays: Floats,
    every_frame: bool,
    cleaned: Floats,
    hands: NDArray[Any],
    state: NDArray[Any],
    steps: NDArray[Any],
) -> int:
    """t (frames,), points (frames, P, 3), rays (frames or 0, 2, 3), hands (2,), steps (frames,)."""
    cursor, count = state[0], 0
    for frame in range(len(t)):
        before = cursor.side
        cursor.presses.clicked = False
        if not abs(t[frame] - cursor.stamp) <= tuning.LONGEST_DROPOUT_S:
            _forget(cursor, hands, cleaned, t[frame])
        cursor.stamp = t[frame]
        now = clean(t[frame], points[frame], cleaned)
        if now >= cursor.t:
            elapsed, cursor.t = now - cursor.t, now
            for side in range(2):
                follow_hand(hands[side], side, now, elapsed, points[frame], cleaned, side == cursor.side)
            _advance(cursor, hands, rays, frame, elapsed)
        side = max(before, cursor.side)
        if side != _NOBODY and (every_frame or before != cursor.side or cursor.presses.clicked):
            _report(steps[count], frame, side, cursor, hands[side])
            count += 1
    return count


@inlined
def _forget(cursor: Record, hands: NDArray[Any], cleaned: Floats, stamp: float) -> None:
    cleaned.fill(np.nan)
    for side in range(2):
        forget_hand(hands[side])
    forget_intent(cursor.intent)
    cursor.intent.doubt_until = cursor.intent.settled_from = -math.inf
    cursor.t, cursor.side, cursor.presses.dwell_from = stamp, _NOBODY, -math.inf


@inlined
def _advance(cursor: Record, hands: NDArray[Any], rays: Floats, frame: int, elapsed: float) -> None:
    intent, presses, begins = cursor.intent, cursor.presses, cursor.side == _NOBODY
    notice_distraction(intent, cursor.t, hands[0], hands[1])
    if begins and not _begin(cursor, hands, elapsed):
        return
    hand, other = hands[cursor.side], hands[1 - cursor.side]
    if hand.seen:
        x, y = _place_in_box(hand.right, hand.up)
        if len(rays):
            _follow_ray(cursor, hand, rays[frame, cursor.side], elapsed, begins)
        if cursor.ray > 0:
            x, y = x + cursor.ray * (cursor.ray_x.value - x), y + cursor.ray * (cursor.ray_y.value - y)
        if begins or 0 < cursor.ray < 1:
            _jump(cursor, x, y)
        else:
            _move(cursor, hand, x, y, elapsed)
        if begins:
            reset_onset(cursor.dropping, -hand.up, cursor, hand)
            begin_presses(presses, cursor, hand)
        _steer(cursor, hand, other, elapsed)
    patience_s = 0 if hand.lift < tuning.LOWERED else tuning.SAGGING_S
    lowered = hand.lift == -math.inf or cursor.low_s > patience_s
    takes_over = other.pointing or (other.raised_s < tuning.IDLE_S < hand.still_s and is_tracked(other))
    relieved = takes_over and _is_ready(other) and not presses.pressed
    if not begins and (lowered or relieved or presses.cancelled):
        cursor.side, cursor.low_s = _NOBODY, 0.0
        if cursor.dropping.rise > 0 and not presses.pressed:
            presses.x, presses.y = cursor.dropping.x, cursor.dropping.y


@inlined
def _jump(cursor: Record, x: float, y: float) -> None:
    cursor.speed = 0.0
    cursor.x = cursor.goal_x = cursor.seen_x = x
    cursor.y = cursor.goal_y = cursor.seen_y = y


@inlined
def _move(cursor: Record, hand: Record, x: float, y: float, elapsed: float) -> None:
    """A slow hand moves the cursor less, for precision. Any quick move makes up what it has fallen behind."""
    cursor.speed += (hand.speed - cursor.speed) * elapsed / (elapsed + tuning.MEAN_SPEED_S)
    quick = min(max(cursor.speed / tuning.FINE_SPEED - 1, 0.0), 1.0)
    step_x, step_y = x - cursor.goal_x, y - cursor.goal_y
    lost = (1 - tuning.FINE_GAIN) * (1 - quick)
    behind_x, behind_y = cursor.goal_x - cursor.x + lost * step_x, cursor.goal_y - cursor.y + lost * step_y
    kept = min(
        math.exp(-quick * math.hypot(step_x, step_y) / tuning.MOST_BEHIND),
        tuning.MOST_BEHIND / math.hypot(behind_x, behind_y),
    )
    cursor.goal_x, cursor.goal_y = x, y
    cursor.x, cursor.y = x - kept * behind_x, y - kept * behind_y
    gain = elapsed / (elapsed + min(hand.still_s, tuning.REACTION_S))
    cursor.seen_x += gain * (cursor.x - cursor.seen_x)
    cursor.seen_y += gain * (cursor.y - cursor.seen_y)


@inlined
def _begin(cursor: Record, hands: NDArray[Any], elapsed: float) -> bool:
    """Show the cursor if a hand is ready. The intent is kept for a moment, to cover an arm's way down."""
    intent = cursor.intent
    cursor.side, cursor.ray, cursor.low_s = _choose(hands), 0.0, cursor.low_s + elapsed
    if cursor.low_s > tuning.SAGGING_S:
        forget_intent(intent)
    if cursor.side == _NOBODY:
        return False
    cursor.last_side = cursor.side
    return True


@inlined
def _steer(cursor: Record, hand: Record, other: Record, elapsed: float) -> None:
    """Follow the intent and the presses. A hand on its way down leaves the cursor where it was."""
    intent, presses, dropping = cursor.intent, cursor.presses, cursor.dropping
    follow_intent(intent, cursor.t, elapsed, hand)
    if hand.height > 0:
        least_speed = math.inf if hand.still_s > tuning.STOP_S else tuning.CALM_SPEED / 2
        follow_onset(dropping, -hand.up, least_speed, cursor, hand)
    raised = hand.height > 0 and (intent.proven or not hand.from_body < tuning.AT_BODY)
    cursor.low_s = 0.0 if raised or cursor.ray > 0 else cursor.low_s + elapsed
    if dropping.rise == 0 or hand.lift + tuning.LOOK_AHEAD_S * min(hand.climb, 0.0) > tuning.LOWERED:
        follow_presses(presses, cursor, hand, elapsed, dwell_pace(intent, cursor.t, hand, other))
        if presses.clicked:
            note_click(intent, hand, presses.kind == DWELL)
    elif not presses.pressed:
        presses.x, presses.y, presses.progress = dropping.x, dropping.y, 0.0


@inlined
def _choose(hands: NDArray[Any]) -> int:
    """Of two raised hands, the one that points, or came up later, or else the higher."""
    left, right = hands[0], hands[1]
    if _is_ready(left) and _is_ready(right):
        if left.pointing or right.pointing:
            return int(right.pointing)
        together = abs(left.raised_s - right.raised_s) < tuning.IDLE_S
        return int(right.lift >= left.lift if together else right.raised_s < left.raised_s)
    return 0 if _is_ready(left) else 1 if _is_ready(right) else _NOBODY


@inlined
def _is_ready(hand: Record) -> bool:
    arrived = hand.seen and hand.raised_s >= tuning.RAISED_S and hand.speed < tuning.ARRIVING_SPEED
    return bool(arrived and (hand.pointing or not hand.from_body < tuning.AT_BODY))


@inlined
def _follow_ray(cursor: Record, hand: Record, ray: Floats, elapsed: float, begins: bool) -> None:
    """Smooth the ray and blend to or from it. A press bends the arm, so the blend waits unless it drags."""
    outstretched = hand.reach > (tuning.STRAIGHT if cursor.ray == 0 else tuning.BENT)
    has_ray, arm = (outstretched or hand.pointing) and not math.isnan(ray[0]), ray[2]
    if has_ray:
        noise = arm * hand.noise
        for axis, state in enumerate((cursor.ray_x, cursor.ray_y)):
            if begins or cursor.ray == 0:
                restart(state, ray[axis], noise, arm)
            else:
                smooth(state, ray[axis], noise, arm, elapsed)
    if begins:
        cursor.ray = 1.0 if has_ray else 0.0
    elif cursor.presses.dragging or not cursor.presses.pressed:
        cursor.ray = min(max(cursor.ray + (elapsed if has_ray else -elapsed) / tuning.GLIDE_S, 0.0), 1.0)


@inlined
def _report(step: Record, frame: int, side: int, cursor: Record, hand: Record) -> None:
    presses, visible = cursor.presses, cursor.side != _NOBODY
    step.frame, step.side, step.visible = frame, side, visible
    step.pressed, step.clicked = visible and presses.pressed, visible and presses.clicked
    step.x, step.y = shown(presses.x), shown(presses.y)
    step.progress = presses.progress * visible
    step.kind = presses.kind if step.progress > 0 or step.clicked else NO_PRESS
    step.right, step.up = hand.right, hand.up
    step.forward = tuning.USUAL_FORWARD if math.isnan(hand.forward) else hand.forward
