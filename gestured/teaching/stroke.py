"""Find the gesture in the few seconds that were allowed for it, or say why the take is no good."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gestured.errors import InputError
from gestured.motion.body import ROW, SIDES, Side
from gestured.motion.fingertips import Fingertips
from gestured.motion.recording import Recording
from gestured.motion.strokes import Activity
from gestured.support.arrays import Floats

#: A wrist or a hand counts as seen if it is tracked on this share of the frames.
_LEAST_TRACKED = 0.7
_FEWEST_FRAMES = 8
#: Somebody who stands still sways less than this.
_LEAST_REACH_M = 0.06
#: A 2-D source has no unit, so there the tracker's own jitter is the only yardstick.
_LEAST_REACH_IN_JITTERS = 8.0
#: In the last moments the hands may cover this share of their whole reach, which leaves room for noise.
_FREEZE_S, _FROZEN_SHARE = 0.4, 0.35
#: A hand keeps its shape if its fingers are at rest on this share of the frames.
_AT_REST_SHARE = 0.95
#: A hand takes part if it goes this share as far as the other.
_BUSY_SHARE = 0.5
#: Over its gaps that are longer than this, a wrist may cover at most `_FROZEN_SHARE` of its reach.
_BRIDGED_S = 0.25
#: A longer gap spoils the take, since the hand could have gone somewhere and come back.
_LONGEST_HIDDEN_S = 0.5


class _Path(NamedTuple):
    """A wrist, on the frames that show it."""

    t: Floats
    places: Floats

    @classmethod
    def of(cls, recording: Recording, side: Side) -> "_Path":
        wrist = recording.points[:, ROW[f"{side}_wrist"]]
        seen = np.isfinite(wrist[:, 0])
        return cls(recording.t[seen], wrist[seen])

    @property
    def moves(self) -> bool:
        if len(self.t) < _FEWEST_FRAMES:
            return False
        least = _LEAST_REACH_M if np.isfinite(self.places[:, 2]).any() else 0.0
        jitter = np.median(np.linalg.norm(np.diff(np.nan_to_num(self.places), 2, axis=0), axis=1)) / 2
        return bool(_reach(self.places) > max(least, _LEAST_REACH_IN_JITTERS * jitter))

    def is_whole(self, t: Floats) -> bool:
        """Whether it stays in view once it has appeared. Before that, it may hang below the picture."""
        steps = np.linalg.norm(np.diff(np.nan_to_num(self.places), axis=0), axis=1)
        return bool(
            len(self.t) >= _LEAST_TRACKED * np.count_nonzero(t >= self.t[0])
            and self.t[-1] > t[-1] - _BRIDGED_S
            and np.diff(self.t).max() <= _LONGEST_HIDDEN_S
            and steps[np.diff(self.t) > _BRIDGED_S].sum() <= _FROZEN_SHARE * _reach(self.places)
        )


def find_stroke(recording: Recording) -> tuple[float, float]:
    """The times at which the movement starts and ends."""
    paths = {side: _Path.of(recording, side) for side in SIDES}
    moving = {side: path for side, path in paths.items() if path.moves}
    furthest = max((_reach(path.places) for path in moving.values()), default=0.0)
    # A hand that only sways may come and go, as it does at the edge of a camera's picture.
    moving = {side: path for side, path in moving.items() if _reach(path.places) >= _BUSY_SHARE * furthest}
    hands = _raised_hands(recording)
    if hidden := [side for side, path in moving.items() if not path.is_whole(recording.t)]:
        raise InputError(f"{_were_out_of_view(hidden)} for part of it")
    if not (moving or hands):
        unseen = [side for side, path in paths.items() if len(path.t) < _LEAST_TRACKED * len(recording)]
        reasons = ["no movement was seen"] if len(unseen) < len(SIDES) else []
        raise InputError(", and ".join(reasons + ([_were_out_of_view(unseen)] if unseen else [])))
    endings = [path.places[path.t > recording.t[-1] - _FREEZE_S] for path in moving.values()]
    if any(_reach(ending) > _FROZEN_SHARE * furthest for ending in endings):
        raise InputError("the hands were still moving at the end")
    activity = Activity(recording)
    first, last = 0, len(activity.t) - 1
    # If the wrists are still and the hands keep their shapes, the whole recording is the gesture.
    if moving or any(
        len(hand.rest(hand.t[0], hand.t[-1]).t) < _AT_REST_SHARE * len(hand.t) for hand in hands
    ):
        first, last = activity.trim(first, last)
    return round(float(activity.t[first]), 3), round(float(activity.t[last]), 3)


def _raised_hands(recording: Recording) -> list[Fingertips]:
    """The hands whose fingers are seen, and that do not hang below their elbows."""
    hands = []
    for side in SIDES:
        hand = Fingertips.of(recording, side)
        seen = hand.between(-np.inf, np.inf)
        wrist, elbow = (recording.points[:, ROW[f"{side}_{joint}"], 1] for joint in ("wrist", "elbow"))
        if len(seen.t) > _LEAST_TRACKED * len(hand.t) and np.mean(wrist < elbow - np.mean(seen.palm)) < 0.5:
            hands.append(seen)
    return hands


def _were_out_of_view(sides: Sequence[Side]) -> str:
    return f"the {sides[0]} hand was out of view" if len(sides) == 1 else "the hands were out of view"


def _reach(path: Floats) -> float:
    """The diagonal of the box around a path. Percentiles keep one mistracked frame from enlarging it."""
    return float(np.linalg.norm(np.ptp(np.percentile(np.nan_to_num(path), [3, 97], axis=0), axis=0)))
