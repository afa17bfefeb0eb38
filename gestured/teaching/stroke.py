"""Find the gesture in the few seconds that were allowed for it, or say why the take is no good."""

import numpy as np

from gestured.arrays import Floats
from gestured.errors import InputError
from gestured.motion.body import ROW, SIDES
from gestured.motion.fingertips import Fingertips
from gestured.motion.recording import Recording
from gestured.motion.strokes import Activity

_LEAST_TRACKED = 0.7
_FEWEST_FRAMES = 8
#: Somebody who stands still sways less than this.
_LEAST_REACH_M = 0.06
#: A 2-D source has no unit, so there the tracker's own jitter is the only yardstick.
_LEAST_REACH_IN_JITTERS = 8.0
#: In the last moments the hands may cover this share of their whole reach, which leaves room for noise.
_FREEZE_S, _FROZEN_SHARE = 0.4, 0.35
_KEPT = 0.95


def find_stroke(recording: Recording) -> tuple[float, float]:
    """The times at which the movement starts and ends."""
    wrists = [recording.points[:, ROW[name]] for name in ("left_wrist", "right_wrist")]
    paths = [wrist[np.isfinite(wrist[:, 0])] for wrist in wrists]
    paths = [path for path in paths if len(path) >= max(_LEAST_TRACKED * len(recording), _FEWEST_FRAMES)]
    if not paths:
        raise InputError("the hands were out of view")
    moving = [path for path in paths if _moves(path)]
    hands = _raised_hands(recording)
    if not (moving or hands):
        raise InputError("no movement was seen")
    ending = int(np.count_nonzero(recording.t > recording.t[-1] - _FREEZE_S))
    if moving and max(_reach(path[-ending:]) for path in moving) > _FROZEN_SHARE * max(map(_reach, moving)):
        raise InputError("the hands were still moving at the end")
    activity = Activity(recording)
    first, last = 0, len(activity.t) - 1
    # A hand that keeps its shape all along makes the gesture all along.
    if moving or any(len(hand.rest(hand.t[0], hand.t[-1]).t) < _KEPT * len(hand.t) for hand in hands):
        first, last = activity.trim(first, last)
    return round(float(activity.t[first]), 3), round(float(activity.t[last]), 3)


def _raised_hands(recording: Recording) -> list[Fingertips]:
    """Those whose fingers are seen, and that do not hang below their elbows."""
    hands = []
    for side in SIDES:
        hand = Fingertips.of(recording, side)
        seen = hand.between(-np.inf, np.inf)
        wrist, elbow = (recording.points[:, ROW[f"{side}_{joint}"], 1] for joint in ("wrist", "elbow"))
        if len(seen.t) > _LEAST_TRACKED * len(hand.t) and np.mean(wrist < elbow - np.mean(seen.palm)) < 0.5:
            hands.append(seen)
    return hands


def _moves(path: Floats) -> bool:
    least = _LEAST_REACH_M if np.isfinite(path[:, 2]).any() else 0.0
    jitter = np.median(np.linalg.norm(np.diff(np.nan_to_num(path), 2, axis=0), axis=1)) / 2
    return bool(_reach(path) > max(least, _LEAST_REACH_IN_JITTERS * jitter))


def _reach(path: Floats) -> float:
    # Percentiles, so that one mistracked frame is not a movement.
    return float(np.linalg.norm(np.ptp(np.percentile(np.nan_to_num(path), [3, 97], axis=0), axis=0)))
