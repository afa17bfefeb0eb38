"""Finding out whether a gesture is made with the fingers, and whether it is only a shape that is held.

A model that observes the fingers is inactive wherever they cannot be seen, so it does only if it must.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from gestured.motion.body import BODY_POINTS, ROW, SIDES, Arm, Side, with_every_row
from gestured.motion.features import RATE_HZ
from gestured.motion.fingertips import Fingertips
from gestured.support.arrays import Bools, Floats, evenly
from gestured.training.examples import Example, tracked_in
from gestured.training.regression import correlations

#: A shape fires once it has been kept this long.
_SHAPE_S = 0.3
_AFTER_S = 0.8
_MOST = 0.7  # of a gesture's examples, or of an example's rows
#: In palm sizes: a wrist that ranges less stays in place, and fingertips that differ more have another shape.
_IN_PLACE, _OTHER_SHAPE = 1.5, 0.45
#: An open or relaxed hand has no finger that reaches less than this share of the longest.
_CURLED = 0.68
_STEPS = 8
#: A movement of more laps than this goes on for as long as one likes, and fires once enough has been seen.
_REPEATING, _ENOUGH_LAPS = 3.0, 2.0


class _Hand(NamedTuple):
    """One hand of one example: during the label, and for as long as it rests there or just after."""

    side: Side
    labelled: Fingertips
    rest: Fingertips

    @property
    def reach(self) -> float:
        """How far the wrist ranges, in palm sizes."""
        return float(np.linalg.norm(np.ptp(self.labelled.wrist[:, :2], axis=0)) / self.labelled.palm.mean())

    @property
    def flexing(self) -> float:
        """How far the fingertip that moves most ranges from the wrist, in palm sizes."""
        return float(np.linalg.norm(np.ptp(self.labelled.tips, axis=0), axis=1).max())

    @property
    def laps(self) -> float:
        """How many times the fingertips cover their range."""
        tips = self.labelled.tips.reshape(len(self.labelled.t), -1)
        way = np.abs(np.diff(tips[::2], axis=0)).sum(axis=0)
        return float(way @ np.ptp(tips, axis=0) / (np.ptp(tips, axis=0) @ np.ptp(tips, axis=0) + 1e-12))

    @property
    def shape(self) -> Floats:
        """At rest, or else at the end."""
        shape: Floats = np.median(self.rest.shapes if len(self.rest.t) else self.labelled.shapes[-3:], axis=0)
        return shape


def with_finger_use(examples: Mapping[str, list[Example]]) -> dict[str, list[Example]]:
    fingertips = cache(Fingertips.of)

    def hands_of(example: Example) -> list[_Hand]:
        if example.take.recording.points.shape[1] == len(BODY_POINTS):
            return []
        start, end, found = min(example.start, example.label.start), max(example.end, example.label.end), []
        for side in SIDES:
            around = fingertips(example.take.recording, side).between(start, end + _AFTER_S)
            if len((labelled := around.between(start, end)).t):
                rests = around.rest(start, end), around.rest(end, end + _AFTER_S)
                found.append(_Hand(side, labelled, max(rests, key=lambda rest: len(rest.t))))
        return found

    hands = {name: {e: _taking_part(e, hands_of(e)) for e in own} for name, own in examples.items()}
    seen = {
        name: {example: both for example, both in own.items() if both}
        for name, own in hands.items()
        if np.mean([bool(both) for both in own.values()]) > _MOST
    }
    result = dict(examples)
    for name, own in seen.items():
        rivals = [[both[0] for both in theirs.values()] for other, theirs in seen.items() if other != name]
        use = _use(list(own), [both[0] for both in own.values()], rivals)
        if use:
            two = np.mean([len(both) == 2 for both in own.values()]) > _MOST
            enough_s = float(np.percentile([np.ptp(example.trimmed) for example in own], 10))
            result[name] = [_converted(e, hands[name][e][: 1 + two], use, enough_s) for e in examples[name]]
    return result


def _taking_part(example: Example, hands: list[_Hand]) -> list[_Hand]:
    """The hands that make the gesture, the busier or higher one first."""
    if example.arm != "both":
        moved = [hand for hand in hands if hand.side == example.arm and hand.reach > _IN_PLACE]
        if moved:
            return moved
    heights = [hand.labelled.wrist[-1, 1] / hand.labelled.palm.mean() for hand in hands]
    efforts = [hand.reach + 2 * hand.flexing + height for hand, height in zip(hands, heights, strict=True)]
    order = np.argsort(efforts)[::-1]
    return [hands[index] for index in order if efforts[index] > max(efforts) - _IN_PLACE]


def _use(examples: Sequence[Example], hands: Sequence[_Hand], rivals: Sequence[Sequence[_Hand]]) -> str:
    """ "shape", "movement", or nothing if the arms tell all."""

    def mostly(truths: Sequence[bool]) -> bool:
        return bool(np.mean(truths) > 0.5)

    pairs = list(zip(examples, hands, strict=True))
    in_place = mostly([hand.reach < _IN_PLACE and _swing(e, hand) < _IN_PLACE for e, hand in pairs])
    no_arm = mostly([not e.tracked[ROW[f"{hand.side}_shoulder"], 0] for e, hand in pairs])
    rests = mostly([len(hand.rest.t) > 1.5 * _SHAPE_S * RATE_HZ for hand in hands])
    if examples[0].theta.size:
        if _fingers_show_theta(examples, hands):
            return "shape" if rests else "movement"
        return "movement" if in_place or no_arm else ""
    shapes = np.array([hand.shape for hand in hands])
    reaches = np.median(shapes[:, 1:5], axis=0)
    marked = _spread(shapes) < _OTHER_SHAPE and reaches.min() < _CURLED * max(reaches.max(), 1.8)
    kept = mostly(
        [_kept_s(e, hand) > max(2 * _SHAPE_S, (e.label.end - e.label.start) / 2) for e, hand in pairs]
    )
    if kept and (in_place or no_arm or marked):
        return "shape"
    told_apart = any(_only_fingers_differ(hands, theirs) for theirs in rivals)
    if rests and (marked or told_apart) and mostly([_is_presented(e, hand) for e, hand in pairs]):
        return "shape"
    followed = mostly([len(hand.labelled.t) > _MOST * e.duration * RATE_HZ for e, hand in pairs])
    return "movement" if followed and (in_place or no_arm or told_apart) else ""


def _swing(example: Example, hand: _Hand) -> float:
    """How far the arms and the head range in the stroke, in palm sizes, fingers seen or not."""
    rows = [ROW[name] for name in ("head", f"{hand.side}_wrist")]
    return float(example.extents[rows].max() / hand.labelled.palm.mean())


def _kept_s(example: Example, hand: _Hand) -> float:
    """How long the hand rests within the label."""
    return len(hand.rest.between(example.label.start, example.label.end).t) / RATE_HZ


def _is_presented(example: Example, hand: _Hand) -> bool:
    """Whether the arm does no more than bring the hand straight to where it takes its shape and rests."""
    if not len(hand.rest.t):
        return False
    at_first = hand.labelled.between(example.label.start, example.label.start + _SHAPE_S / 3).shapes
    path = example.take.recording.between(example.label.start, hand.rest.t[0]).points
    path = path[:, ROW[f"{hand.side}_wrist"], :2]
    path = path[np.isfinite(path).all(axis=1)]
    if len(path) < 2 or (np.abs(at_first - hand.shape).max(axis=1) < _OTHER_SHAPE).any():
        return False
    (across, up), way = path[-1] - path[0], path - path[0]
    length = float(np.hypot(across, up))
    detour = np.abs(way @ (up, -across)).max() / max(length, 1e-12)
    return bool(length > max(_IN_PLACE * hand.rest.palm.mean(), 3 * detour))


def _fingers_show_theta(examples: Sequence[Example], hands: Sequence[_Hand]) -> bool:
    """Whether some parameter goes with the hand's shape more closely than with where the hands are."""
    thetas = np.array([example.theta for example in examples])
    rows = [ROW[f"{side}_wrist"] for side in SIDES]
    ends = np.array([e.take.recording.between(-np.inf, e.end).points[-1, rows] for e in examples])
    gaps = np.linalg.norm(np.nan_to_num(ends[:, 0] - ends[:, 1]), axis=1)
    places = np.nan_to_num(np.column_stack([ends.reshape(len(ends), -1), gaps]))
    by_fingers = correlations(np.array([hand.shape for hand in hands]), thetas).max(axis=0)
    return bool(((by_fingers > _MOST) & (by_fingers > correlations(places, thetas).max(axis=0))).any())


def _only_fingers_differ(own: Sequence[_Hand], theirs: Sequence[_Hand]) -> bool:
    def paths(hands: Sequence[_Hand]) -> Floats:
        ways = [
            evenly(h.labelled.wrist - h.labelled.wrist[-1], _STEPS) / h.labelled.palm.mean() for h in hands
        ]
        return np.array(ways)[:, :, :2].reshape(len(hands), -1)

    def shapes(hands: Sequence[_Hand]) -> Floats:
        return np.array([evenly(hand.labelled.shapes, _STEPS)[_STEPS // 2 :].ravel() for hand in hands])

    def gap(a: Floats, b: Floats) -> tuple[float, float]:
        """Between the two gestures, and within them."""
        return float(np.abs(np.median(a, axis=0) - np.median(b, axis=0)).max()), _spread(a) + _spread(b)

    (arms, arms_vary), (fingers, fingers_vary) = (
        gap(paths(own), paths(theirs)),
        gap(shapes(own), shapes(theirs)),
    )
    return arms < max(arms_vary, _IN_PLACE) and fingers > max(fingers_vary, _OTHER_SHAPE)


def _spread(values: Floats) -> float:
    """How far a typical row lies from the median, in the column where it is furthest."""
    return float(np.median(np.abs(values - np.median(values, axis=0)).max(axis=1)))


def _converted(example: Example, hands: Sequence[_Hand], use: str, enough_s: float) -> Example:
    """An example whose fingers are not seen lacks the points of its task, which then leaves it out."""
    if not hands:
        return replace(example, fingers=True, shape=use == "shape")
    hand = hands[0]
    arm: Arm = "both" if len(hands) == 2 else hand.side
    example = replace(example, fingers=True, arm=arm, palm=float(hand.labelled.palm.mean()))
    if use != "shape":
        example = replace(example, tracked=_tracked(example, example.start, example.end))
        start, until = example.trimmed
        end = until
        if hand.laps > _REPEATING:
            end = min(until, start + max(enough_s, _ENOUGH_LAPS * (until - start) / hand.laps))
        return example if example.held else replace(example, start=start, end=end, until=until)
    rest = hand.rest if len(hand.rest.t) > _SHAPE_S * RATE_HZ else hand.labelled
    start, until = rest.t[0], rest.t[-1]
    end = min(start + _SHAPE_S, until)
    return replace(
        example,
        shape=True,
        held=False,
        start=start,
        end=end,
        until=until,
        outlined=(start, min(start + 2 * _SHAPE_S, until)),
        tracked=_tracked(example, start, until),
    )


def _tracked(example: Example, start: float, end: float) -> Bools:
    """Fingers come and go, and their gaps are bridged, so it is enough that they are seen at all."""
    points = with_every_row(example.take.recording.between(start - 0.02, end + 0.02).points)
    tracked = tracked_in(points)
    tracked[len(BODY_POINTS) :] = np.isfinite(points[:, len(BODY_POINTS) :]).any(axis=0)
    return tracked
