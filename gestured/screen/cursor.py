"""The cursor, frame by frame: which hand steers, where it is, and when it stops. It does no I/O."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gestured.arrays import Floats
from gestured.jit import inlined, realtime_kernel
from gestured.motion import cleaning
from gestured.motion.body import SIDES, Side, no_points
from gestured.motion.cleaning import clean
from gestured.screen.geometry import Screen
from gestured.screen.hands import (
    BOX_HEIGHT,
    BOX_WIDTH,
    CALM_SPEED,
    HAND,
    LONGEST_DROPOUT_S,
    USUAL_FORWARD,
    follow_hand,
    forget_hand,
)
from gestured.screen.onset import ONSET, mark, watch
from gestured.screen.presses import NO_PRESS, PRESSES, begin_presses, follow_presses
from gestured.screen.records import Record, record
from gestured.screen.settings import ScreenSettings
from gestured.screen.smoothing import SMOOTHED, restart, smooth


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
#: and not where the hand is in its box. `aimed_s` is how long the hand has aimed since it last swiped.
_CURSOR = record(
    "stamp t x y ray low_s aimed_s",
    "points busy",
    side=int,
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
#: The other hand takes over from one that has been still for this long.
_IDLE_S = 1.5
#: The cursor glides between the box and the ray in this long.
_GLIDE_S = 0.2
#: A hand that has aimed for this long is steering.
_STEERING_S = 0.6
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
        self._cursor.stamp, self._cursor.side, self._cursor.busy = math.nan, _NOBODY, False

    def push(self, t: Floats, points: Floats, aims: Floats, *, every_frame: bool) -> list[Step]:
        """The frames on which the cursor appears, clicks or stops, or all on which it is shown.

        `aims` is empty, or has for each frame and side what `Aim.follow` gives.
        """
        if len(t) > len(self._steps):
            self._steps = np.zeros(len(t), _STEP)
        count = _push(t, points, aims, every_frame, self._cleaned, self._hands, self._state, self._steps)
        return [Step(*step) for step in self._steps[:count].tolist()] if count else []

    def is_steering(self, side: Side) -> bool:
        """Whether this hand's movement is meant for the cursor, or was until it was lowered just now."""
        return bool(self._cursor.aimed_s >= _STEERING_S)

    def is_closed(self, side: Side) -> bool:
        return bool(self._hands[SIDES.index(side)].closed)

    def set_closed(self, side: Side, closed: bool) -> None:
        self._hands[SIDES.index(side)].closed = closed

    def set_held(self, *, points: bool, busy: bool) -> None:
        """Whether a point is held, which shows that the screen is meant, or another gesture is."""
        self._cursor.points, self._cursor.busy = points, busy

    def note_gesture(self) -> None:
        """The hand's last movement was a gesture, so its pause and its way back are no press."""
        cursor, presses = self._cursor, self._cursor.presses
        cursor.aimed_s = 0.0
        presses.push_from = cursor.t + _AFTER_GESTURE_S
        presses.dwell_from = max(presses.dwell_from, presses.push_from)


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
    cursor.t, cursor.side, cursor.aimed_s = stamp, _NOBODY, 0.0
    cursor.presses.dwell_from = cursor.presses.push_from = -math.inf


@inlined
def _advance(cursor: Record, hands: NDArray[Any], aims: Floats, frame: int, elapsed: float) -> None:
    begins = cursor.side == _NOBODY
    if begins:
        cursor.low_s += elapsed
        if cursor.low_s > _SAGGING_S / 2:
            cursor.aimed_s = 0.0
        cursor.side = _choose(hands)
        if cursor.side == _NOBODY:
            return
    hand, other, presses = hands[cursor.side], hands[1 - cursor.side], cursor.presses
    if hand.seen:
        if len(aims):
            _place_with_ray(cursor, hand, aims[frame, cursor.side], elapsed, begins)
        else:
            cursor.ray = 0.0
            cursor.x, cursor.y = 0.5 + hand.right / BOX_WIDTH, 0.5 - hand.up / BOX_HEIGHT
        if begins:
            mark(cursor.dropping, -hand.up, cursor, hand)
            begin_presses(presses, cursor, hand)
        watch(cursor.dropping, -hand.up, CALM_SPEED / 2, cursor, hand)
        cursor.low_s = 0.0 if hand.lift > 0 or cursor.ray > 0 or cursor.points else cursor.low_s + elapsed
        cursor.aimed_s += elapsed * (hand.still_s > 0)
        if (
            begins
            or hand.lift + _LOOK_AHEAD_S * min(hand.climb, 0.0) > _LOWERED
            or cursor.low_s + cursor.dropping.gain == 0
        ):
            follow_presses(presses, cursor, hand, _is_offered(cursor, hand, other))
        elif not presses.pressed and cursor.dropping.gain > 0:
            presses.x, presses.y, presses.progress = cursor.dropping.x, cursor.dropping.y, 0.0
    lowered = hand.lift == -math.inf or cursor.low_s > (0 if hand.lift < _LOWERED else _SAGGING_S)
    relieved = _is_ready(other) and other.raised_s < _IDLE_S < hand.still_s and not presses.pressed
    if not begins and (lowered or relieved or presses.cancelled):
        cursor.side, cursor.low_s = _NOBODY, 0.0


@inlined
def _choose(hands: NDArray[Any]) -> int:
    """Of two raised hands, the one that came up later, or else the higher."""
    left, right = hands[0], hands[1]
    if _is_ready(left) and _is_ready(right):
        together = abs(left.raised_s - right.raised_s) < _IDLE_S
        return int(right.lift >= left.lift if together else right.raised_s < left.raised_s)
    return 0 if _is_ready(left) else 1 if _is_ready(right) else _NOBODY


@inlined
def _is_ready(hand: Record) -> bool:
    return bool(hand.seen and hand.raised_s >= _RAISED_S and hand.speed < _ARRIVING_SPEED)


@inlined
def _is_offered(cursor: Record, hand: Record, other: Record) -> bool:
    """One hand alone, out in front and clear of the face. People talk with both, and phone at the head."""
    if cursor.points or cursor.busy:
        return bool(cursor.points)
    return not (hand.lift < 0 or hand.forward < 0.3 or hand.from_head < 0.5 or other.lift > -0.1)


@inlined
def _place_with_ray(cursor: Record, hand: Record, aim: Floats, elapsed: float, begins: bool) -> None:
    """A press bends or straightens the arm, so the choice between box and ray waits until it is over."""
    points, arm = not math.isnan(aim[0]), aim[2]
    if points:
        noise = arm * hand.noise
        for axis, own in enumerate((cursor.ray_x, cursor.ray_y)):
            if begins or cursor.ray == 0:
                restart(own, aim[axis], noise, arm)
            else:
                smooth(own, aim[axis], noise, arm, elapsed)
    if begins:
        cursor.ray = 1.0 if points else 0.0
    elif not (cursor.presses.pressed and cursor.presses.kind != NO_PRESS):
        cursor.ray = min(max(cursor.ray + (elapsed if points else -elapsed) / _GLIDE_S, 0.0), 1.0)
    cursor.x, cursor.y = 0.5 + hand.right / BOX_WIDTH, 0.5 - hand.up / BOX_HEIGHT
    if cursor.ray > 0:
        cursor.x += cursor.ray * (cursor.ray_x.value - cursor.x)
        cursor.y += cursor.ray * (cursor.ray_y.value - cursor.y)


@inlined
def _report(step: Record, frame: int, side: int, cursor: Record, hand: Record) -> None:
    presses, visible = cursor.presses, cursor.side != _NOBODY
    step.frame, step.side, step.visible = frame, side, visible
    step.pressed, step.clicked = visible and presses.pressed, visible and presses.clicked
    step.x, step.y = min(max(presses.x, 0.0), 1.0), min(max(presses.y, 0.0), 1.0)
    step.progress = presses.progress * visible
    step.kind = presses.kind if step.progress > 0 or step.clicked else NO_PRESS
    step.right, step.up = hand.right, hand.up
    step.forward = USUAL_FORWARD if math.isnan(hand.forward) else hand.forward
