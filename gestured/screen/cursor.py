"""The cursor, frame by frame: which hand steers, where it is, and when it stops. It does no I/O."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured.jit import inlined, realtime_kernel
from gestured.motion import cleaning
from gestured.motion.body import SIDES, no_points
from gestured.motion.cleaning import clean
from gestured.screen.box import BOX_HEIGHT, BOX_UPWARD, BOX_WIDTH
from gestured.screen.geometry import Screen
from gestured.screen.hands import (
    AT_BODY,
    CALM_SPEED,
    HAND,
    LONGEST_DROPOUT_S,
    STOP_S,
    USUAL_FORWARD,
    follow_hand,
    forget_hand,
    is_tracked,
)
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
from gestured.screen.onset import ONSET, mark, watch
from gestured.screen.placing import has_direction
from gestured.screen.presses import DWELL, GRAB, NO_PRESS, PRESSES, begin_presses, follow_presses, shown
from gestured.screen.records import Record, record
from gestured.screen.settings import ScreenSettings
from gestured.screen.smoothing import SMOOTHED, restart, smooth
from gestured.screen.strokes import Stroke
from gestured.spotting.events import Detection, Hand, Hold, Progress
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
#: `x` and `y` follow the hand, past the screen's edges too. `ray` is how far they are where the arm points,
#: and not where the hand is in its box. `goal` is where they would be at full gain, and `aim` where they
#: were when whoever watches them last could react.
_CURSOR = record(
    "stamp t x y aim_x aim_y goal_x goal_y speed ray low_s",
    side=int,
    last_side=int,
    intent=INTENT,
    ray_x=SMOOTHED,
    ray_y=SMOOTHED,
    dropping=ONSET,
    presses=PRESSES,
)

#: A hand steers once it has been raised for this long and has slowed to this many arms a second.
_RAISED_S, _ARRIVING_SPEED = 0.12, 1.0
#: It stops at once when it is this far below being raised, and after this long if it is only a little below.
_LOWERED, _SAGGING_S = -0.25, 1.0
#: A hand that will be lowered in this long, at its present speed, is on its way down.
_LOOK_AHEAD_S = 0.2
#: Below this many arms a second the cursor has this gain, until it is this share of the screen behind.
_FINE_SPEED, _FINE_GAIN, _MOST_BEHIND = 0.1, 0.5, 0.04
#: That speed is a mean over this long, or each jolt of noise would shift a resting cursor for good.
_JOLT_S = 0.1
#: People press in answer to what they saw this long ago.
_REACTION_S = 0.2
#: The other hand takes over from one that has been still for this long.
_IDLE_S = 1.5
#: An arm points from the first reach until it is under the second. The cursor changes over in this long.
_STRAIGHT, _BENT, _GLIDE_S = 0.8, 0.65, 0.2
#: After a gesture, the hand comes back and settles for this long without pressing.
_AFTER_GESTURE_S = 1.2


class CursorTracker:
    def __init__(self) -> None:
        self._state, self._hands = np.zeros(1, _CURSOR), np.zeros(len(SIDES), HAND)
        self._cursor = self._state[0]
        self._cleaned = cleaning.empty_state()
        self._steps = np.zeros(1, _STEP)
        self.reset()
        self.push(np.zeros(1), no_points()[None], np.empty((0, 2, 3)), every_frame=False)
        self.reset()

    def configure(self, settings: ScreenSettings, screen: Screen | None) -> None:
        own = self._cursor.presses
        own.dwell_s, own.dwell_radius = settings.dwell_s, settings.dwell_radius
        own.can_grab, own.can_push, own.can_dwell = (k in settings.presses for k in ("grab", "push", "dwell"))
        width, height = (screen.width_m, screen.height_m) if screen else (BOX_WIDTH, BOX_HEIGHT)
        own.wide, own.tall = width / max(width, height), height / max(width, height)

    def reset(self) -> None:
        """The kernel forgets the rest on the next frame, as after any break in the clock."""
        self._cursor.stamp, self._cursor.side, self._cursor.last_side = math.nan, _NOBODY, _NOBODY

    def push(self, t: Floats, points: Floats, aims: Floats, *, every_frame: bool) -> list[Step]:
        """The frames on which the cursor appears, clicks or stops, or all on which it is shown.

        `aims` is empty, or has for each frame and side what `Aim.follow` gives.
        """
        if len(t) > len(self._steps):
            self._steps = np.zeros(len(t), _STEP)
        count = _push(t, points, aims, every_frame, self._cleaned, self._hands, self._state, self._steps)
        return [Step(*step) for step in self._steps[:count].tolist()] if count else []

    def is_steering(self, event: Detection | Progress, stroke: Stroke | None) -> bool:
        """Whether this swipe or wave is only the moving of the cursor, or the lowering of its hand.

        A hand with no body is in view whether or not it steers, so only its drags count.
        """
        cursor = self._cursor
        if not stroke or cursor.last_side == _NOBODY or event.arm != SIDES[cursor.last_side]:
            return False
        hand, presses = self._hands[cursor.last_side], cursor.presses
        if cursor.side != _NOBODY and presses.pressed and presses.kind == GRAB:
            return True
        if hand.alone:
            return False
        if stroke is Stroke.ONE_WAY:
            return is_steering(cursor.intent, hand)
        return isinstance(event, Detection) and stopped_since(cursor.intent, event.start)

    def note_shape(self, event: Hand) -> None:
        hand = self._hands[SIDES.index(event.arm)]
        # A fist whose thumb strays is still closed.
        hand.closed = event.shape in ("fist", "pinch") or (hand.closed and event.shape.startswith("thumb"))
        hand.fingers_lost = event.confidence == 0

    def note_hold(self, event: Hold) -> None:
        """A held point shows that the screen is meant, and any other held gesture that it is not."""
        held, points = not event.released, has_direction(event)
        self._cursor.intent.busy = held and not points
        self._hands["points"] = [held and points and event.arm == side for side in SIDES]

    def note_gesture(self) -> None:
        """The hand's last movement was a gesture, so its pause and its way back are no press."""
        intent = self._cursor.intent
        intent.aimed_s, intent.stops, intent.settled_from = 0.0, 0, self._cursor.t + _AFTER_GESTURE_S


@realtime_kernel
def _push(
    t: Floats,
    points: Floats,
    aims: Floats,
    every_frame: bool,
    cleaned: Floats,
    hands: NDArray[Any],
    state: NDArray[Any],
    steps: NDArray[Any],
) -> int:
    """t (frames,), points (frames, P, 3), aims (frames or 0, 2, 3), hands (2,), steps (frames,)."""
    cursor, count = state[0], 0
    for frame in range(len(t)):
        before = cursor.side
        cursor.presses.clicked = False
        if not abs(t[frame] - cursor.stamp) <= LONGEST_DROPOUT_S:
            _forget(cursor, hands, cleaned, t[frame])
        cursor.stamp = t[frame]
        now = clean(t[frame], points[frame], cleaned)
        if now >= cursor.t:
            elapsed, cursor.t = now - cursor.t, now
            for side in range(2):
                follow_hand(hands[side], side, now, elapsed, points[frame], cleaned, side == cursor.side)
            _advance(cursor, hands, aims, frame, elapsed)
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
def _advance(cursor: Record, hands: NDArray[Any], aims: Floats, frame: int, elapsed: float) -> None:
    intent, presses, begins = cursor.intent, cursor.presses, cursor.side == _NOBODY
    notice_distraction(intent, cursor.t, hands[0], hands[1])
    if begins and not _begin(cursor, hands, elapsed):
        return
    hand, other = hands[cursor.side], hands[1 - cursor.side]
    if hand.seen:
        x, y = 0.5 + hand.right / BOX_WIDTH, 0.5 - (hand.up - BOX_UPWARD) / BOX_HEIGHT
        if len(aims):
            _follow_ray(cursor, hand, aims[frame, cursor.side], elapsed, begins)
        if cursor.ray > 0:
            x, y = x + cursor.ray * (cursor.ray_x.value - x), y + cursor.ray * (cursor.ray_y.value - y)
        if begins or 0 < cursor.ray < 1:
            _jump(cursor, x, y)
        else:
            _move(cursor, hand, x, y, elapsed)
        if begins:
            mark(cursor.dropping, -hand.up, cursor, hand)
            begin_presses(presses, cursor, hand)
        _steer(cursor, hand, other, elapsed)
    lowered = hand.lift == -math.inf or cursor.low_s > (0 if hand.lift < _LOWERED else _SAGGING_S)
    takes_over = other.points or (other.raised_s < _IDLE_S < hand.still_s and is_tracked(other))
    relieved = takes_over and _is_ready(other) and not presses.pressed
    if not begins and (lowered or relieved or presses.cancelled):
        cursor.side, cursor.low_s = _NOBODY, 0.0
        if cursor.dropping.gain > 0 and not presses.pressed:
            presses.x, presses.y = cursor.dropping.x, cursor.dropping.y


@inlined
def _jump(cursor: Record, x: float, y: float) -> None:
    cursor.speed = 0.0
    cursor.x = cursor.goal_x = cursor.aim_x = x
    cursor.y = cursor.goal_y = cursor.aim_y = y


@inlined
def _move(cursor: Record, hand: Record, x: float, y: float, elapsed: float) -> None:
    """A slow hand moves the cursor less, for precision. Any quick move makes up what it has fallen behind."""
    cursor.speed += (hand.speed - cursor.speed) * elapsed / (elapsed + _JOLT_S)
    quick = min(max(cursor.speed / _FINE_SPEED - 1, 0.0), 1.0)
    step_x, step_y = x - cursor.goal_x, y - cursor.goal_y
    lost = (1 - _FINE_GAIN) * (1 - quick)
    behind_x, behind_y = cursor.goal_x - cursor.x + lost * step_x, cursor.goal_y - cursor.y + lost * step_y
    kept = min(
        math.exp(-quick * math.hypot(step_x, step_y) / _MOST_BEHIND),
        _MOST_BEHIND / math.hypot(behind_x, behind_y),
    )
    cursor.goal_x, cursor.goal_y = x, y
    cursor.x, cursor.y = x - kept * behind_x, y - kept * behind_y
    gain = elapsed / (elapsed + min(hand.still_s, _REACTION_S))
    cursor.aim_x += gain * (cursor.x - cursor.aim_x)
    cursor.aim_y += gain * (cursor.y - cursor.aim_y)


@inlined
def _begin(cursor: Record, hands: NDArray[Any], elapsed: float) -> bool:
    """What is known of the intent outlasts the cursor for a moment, to cover the arm's way down."""
    intent = cursor.intent
    cursor.side, cursor.ray, cursor.low_s = _choose(hands), 0.0, cursor.low_s + elapsed
    if cursor.low_s > _SAGGING_S:
        forget_intent(intent)
    if cursor.side == _NOBODY:
        return False
    cursor.last_side = cursor.side
    return True


@inlined
def _steer(cursor: Record, hand: Record, other: Record, elapsed: float) -> None:
    """A hand that is on its way down leaves the cursor where it was."""
    intent, presses, dropping = cursor.intent, cursor.presses, cursor.dropping
    follow_intent(intent, cursor.t, elapsed, hand)
    if hand.height > 0:
        watch(dropping, -hand.up, math.inf if hand.still_s > STOP_S else CALM_SPEED / 2, cursor, hand)
    raised = hand.height > 0 and (intent.proven or not hand.from_body < AT_BODY)
    cursor.low_s = 0.0 if raised or cursor.ray > 0 else cursor.low_s + elapsed
    if dropping.gain == 0 or hand.lift + _LOOK_AHEAD_S * min(hand.climb, 0.0) > _LOWERED:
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
        if left.points or right.points:
            return int(right.points)
        together = abs(left.raised_s - right.raised_s) < _IDLE_S
        return int(right.lift >= left.lift if together else right.raised_s < left.raised_s)
    return 0 if _is_ready(left) else 1 if _is_ready(right) else _NOBODY


@inlined
def _is_ready(hand: Record) -> bool:
    arrived = hand.seen and hand.raised_s >= _RAISED_S and hand.speed < _ARRIVING_SPEED
    return bool(arrived and (hand.points or not hand.from_body < AT_BODY))


@inlined
def _follow_ray(cursor: Record, hand: Record, aim: Floats, elapsed: float, begins: bool) -> None:
    """A press bends or straightens the arm, so box or ray is not chosen anew until it drags or ends."""
    outstretched = hand.reach > (_STRAIGHT if cursor.ray == 0 else _BENT)
    points, arm = (outstretched or hand.points) and not math.isnan(aim[0]), aim[2]
    if points:
        noise = arm * hand.noise
        for axis, own in enumerate((cursor.ray_x, cursor.ray_y)):
            if begins or cursor.ray == 0:
                restart(own, aim[axis], noise, arm)
            else:
                smooth(own, aim[axis], noise, arm, elapsed)
    if begins:
        cursor.ray = 1.0 if points else 0.0
    elif cursor.presses.dragging or not cursor.presses.pressed:
        cursor.ray = min(max(cursor.ray + (elapsed if points else -elapsed) / _GLIDE_S, 0.0), 1.0)


@inlined
def _report(step: Record, frame: int, side: int, cursor: Record, hand: Record) -> None:
    presses, visible = cursor.presses, cursor.side != _NOBODY
    step.frame, step.side, step.visible = frame, side, visible
    step.pressed, step.clicked = visible and presses.pressed, visible and presses.clicked
    step.x, step.y = shown(presses.x), shown(presses.y)
    step.progress = presses.progress * visible
    step.kind = presses.kind if step.progress > 0 or step.clicked else NO_PRESS
    step.right, step.up = hand.right, hand.up
    step.forward = USUAL_FORWARD if math.isnan(hand.forward) else hand.forward
