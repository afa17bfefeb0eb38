"""From each frame's shape probabilities to the changes of shape that are steady enough to act on."""

import math
from typing import get_args

import numpy as np

from gestured.jit import inlined, realtime_kernel
from gestured.motion.body import POINTS, SIDES, no_points
from gestured.motion.shapes import NONE, SHAPES, WORK, shape_probabilities
from gestured.spotting.events import Hand, Shape
from gestured.support.arrays import Floats

#: A shape is kept while it is this likely, however likely another is.
_KEPT = 0.1
#: A new shape is published on the last frame within this time of the first that showed it.
_SETTLE_S = 0.085
#: Likewise `none`. It waits longer, so that a misread frame or two does not end a drag.
_DOUBT_S = 0.115
#: Blur hides the fingers of a moving hand for a few frames. Only after this long is the hand lost.
_LOST_S = 0.35

# A hand's state: its shape, the one that is likeliest instead, and since when each condition has held.
_SHAPE, _CONFIDENCE, _CHANGED, _RIVAL, _RIVAL_T, _DOUBTED_T, _SEEN_T, _SCRATCH = range(8)
_NAMES: tuple[Shape, ...] = get_args(Shape)


class HandShapes:
    """The settled shape of each hand."""

    def __init__(self) -> None:
        self._state = np.zeros((len(SIDES), _SCRATCH + WORK + len(SHAPES)))
        self._state[:, _SHAPE] = NONE
        self.close(0, 0.0)
        self.watch(np.zeros(1), no_points()[None])  # Compiles the kernel now, so that no frame waits for it.

    def watch(self, t: Floats, points: Floats) -> int:
        """Read frames up to the first on which a shape changes. Return how many that is, or 0 if none did."""
        return _watch(t, points, self._state)

    def changes(self, person: int, t: float) -> list[Hand]:
        """Those on the frame at which `watch` stopped."""
        return [
            Hand(person, side, _NAMES[int(hand[_SHAPE])], hand.item(_CONFIDENCE), t)
            for side, hand in zip(SIDES, self._state, strict=True)
            if hand[_CHANGED]
        ]

    def close(self, person: int, t: float) -> list[Hand]:
        """Both hands are lost."""
        state = self._state
        state[:, _CHANGED] = state[:, _SHAPE] != NONE
        state[:, [_SHAPE, _CONFIDENCE, _RIVAL, _DOUBTED_T, _SEEN_T]] = NONE, 0.0, NONE, math.nan, -math.inf
        return self.changes(person, t)


@realtime_kernel
def _watch(t: Floats, points: Floats, state: Floats) -> int:
    """`t` has shape (frames,), `points` (frames, rows, 3) and `state` (sides, columns)."""
    has_fingers = points.shape[1] == len(POINTS)
    for frame in range(len(t)):
        if not math.isfinite(t[frame]):
            continue
        changed = False
        for side in range(len(SIDES)):
            hand = state[side]
            before, likely = hand[_SHAPE], hand[_SCRATCH + WORK :]
            if has_fingers and shape_probabilities(points[frame], side, hand[_SCRATCH:], likely):
                _settle(hand, t[frame], likely)
            elif abs(t[frame] - hand[_SEEN_T]) > _LOST_S:
                hand[_SHAPE], hand[_CONFIDENCE], hand[_RIVAL], hand[_DOUBTED_T] = NONE, 0.0, NONE, math.nan
            hand[_CHANGED] = hand[_SHAPE] != before
            changed |= hand[_SHAPE] != before
        if changed:
            return frame + 1
    return 0


@inlined
def _settle(hand: Floats, t: float, likely: Floats) -> None:
    step_s, hand[_SEEN_T] = t - hand[_SEEN_T], t
    shape, best = int(hand[_SHAPE]), NONE
    for other in range(len(SHAPES)):
        best = other if likely[other] > likely[best] else best
    if best == shape or (shape != NONE and likely[shape] > _KEPT):
        hand[_RIVAL], hand[_DOUBTED_T] = NONE, math.nan
        return
    is_after_break = not 0 <= step_s <= _LOST_S
    if is_after_break or math.isnan(hand[_DOUBTED_T]):
        hand[_DOUBTED_T] = t
    if is_after_break or best != hand[_RIVAL]:
        hand[_RIVAL], hand[_RIVAL_T] = best, t
    if best != NONE and _is_due(t - hand[_RIVAL_T], step_s, _SETTLE_S):
        hand[_SHAPE], hand[_CONFIDENCE] = best, likely[best]
        hand[_RIVAL], hand[_DOUBTED_T] = NONE, math.nan
    elif shape != NONE and _is_due(t - hand[_DOUBTED_T], step_s, _DOUBT_S):
        hand[_SHAPE], hand[_CONFIDENCE] = NONE, 1 - likely[shape]


@inlined
def _is_due(waited_s: float, step_s: float, limit_s: float) -> bool:
    """Whether the next frame would be too late. One frame alone is never enough."""
    return waited_s > 0 and waited_s + step_s > limit_s
