"""From labels to strokes: when each gesture was really made, and with which arm."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gestured.arrays import Bools, Floats
from gestured.errors import InputError
from gestured.model.model import MAX_PARAMETERS
from gestured.motion.body import BELOW_SHOULDER, ROW, SIDES, Arm
from gestured.motion.labels import Label, Take
from gestured.motion.names import check_name
from gestured.motion.strokes import Activity
from gestured.training.reel import Reel

_LARGEST_THETA = 1e15
_TRACKED = 0.7  # of a stroke's frames
#: A gesture is one-armed if the other wrist and the body usually cover less than this share of its way.
_IDLE_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Example:
    """Times are on the reel. `labelled` is the label's span, and `start` to `end` the stroke within it."""

    label: Label
    take: Take
    labelled: tuple[float, float]
    #: The span that an outline is fitted to: the stroke with a little stillness around it.
    outlined: tuple[float, float]
    start: float
    end: float
    theta: Floats
    #: (len(POINTS), 3): which coordinates are tracked through most of the stroke.
    tracked: Bools
    #: How far each point ranges, in the source's units; an arm's points from their shoulder if there is one.
    extents: Floats
    arm: Arm = "both"

    @property
    def instant(self) -> bool:
        return self.label.start == self.label.end

    @property
    def duration(self) -> float:
        return self.end - self.start

    def __str__(self) -> str:
        where = f"{self.take.name} at {self.label.start:g} s"
        return f"{self.label.origin} ({where})" if self.label.origin else where


def gesture_names(takes: Sequence[Take], chosen: Sequence[str] = ()) -> list[str]:
    """The gestures that training would make models of."""
    origins = {label.gesture: label.origin for take in reversed(takes) for label in take.labels}
    if not origins:
        raise InputError("no row of the labels names a gesture, so there is nothing to train")
    if unknown := [name for name in chosen if name not in origins]:
        raise InputError(f"no label is called {unknown[0]!r}; the labels have {', '.join(sorted(origins))}")
    names = sorted(set(chosen) or origins)
    for name in names:
        try:
            check_name(name)
        except InputError as error:
            raise InputError(f"{origins[name] or 'a label'}: {error}") from error
    return names


def parameter_names(labels: Sequence[Label]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name for label in labels for name in label.theta))
    if len(names) > MAX_PARAMETERS:
        raise InputError(f"{labels[0].gesture} has {len(names)} parameters; the limit is {MAX_PARAMETERS}")
    for name in names:
        check_name(name)
        for label in labels:
            if not math.isfinite(label.theta.get(name, math.nan)):
                raise InputError(
                    f"{label.origin or 'a label'}: {name} is empty, but other {label.gesture} rows fill it in"
                )
            if abs(label.theta[name]) > _LARGEST_THETA:
                raise InputError(
                    f"{label.origin or 'a label'}: {name} is {label.theta[name]:g}, over the limit of "
                    f"{_LARGEST_THETA:g}; use a larger unit, or remove the column if it is no parameter"
                )
    return names


def find_examples(reel: Reel, names: Sequence[str]) -> dict[str, list[Example]]:
    activity = Activity(reel.recording)
    labels: dict[str, list[tuple[int, Label]]] = defaultdict(list)
    for index, take in enumerate(reel.takes):
        for label in take.labels:
            labels[label.gesture].append((index, label))
    for name in names:
        if not labels[name]:
            raise InputError(f"every recording of {name} is empty")
    return {name: _with_arms(_examples(reel, activity, labels[name])) for name in names}


def _examples(reel: Reel, activity: Activity, labels: list[tuple[int, Label]]) -> list[Example]:
    parameters = parameter_names([label for _, label in labels])
    spans = [(reel.time(take, label.start), reel.time(take, label.end)) for take, label in labels]
    strokes = _strokes(activity, spans, [label.start == label.end for _, label in labels], bool(parameters))
    examples = []
    for (take, label), span, (first, last) in zip(labels, spans, strokes, strict=True):
        start, end = max(activity.t[first], reel.time(take, -math.inf)), activity.t[last]
        theta = np.array([label.theta[name] for name in parameters])
        points, outlined = reel.points_between(start, end), activity.outlined(*span)
        tracked = np.isfinite(points).sum(axis=0) >= max(_TRACKED * len(points), 1)
        extents = _extents(points, tracked)
        examples.append(Example(label, reel.takes[take], span, outlined, start, end, theta, tracked, extents))
    return examples


def _strokes(
    activity: Activity, spans: list[tuple[float, float]], instant: list[bool], parametric: bool
) -> list[tuple[int, int]]:
    rows = [activity.rows(*span) for span in spans]
    moments = np.array([last for (_, last), is_instant in zip(rows, instant, strict=True) if is_instant])
    lead = activity.lead_in(moments) if len(moments) else 0
    strokes = [
        (max(last - lead, 0), last) if is_instant else activity.trim(first, last)
        for (first, last), is_instant in zip(rows, instant, strict=True)
    ]
    if len(moments):
        return strokes
    if not parametric:
        return activity.without_returns(strokes)
    # Where takes show a pose and then the arm coming down, the gesture should fire on the pose.
    arrivals, pauses = zip(*(activity.turning_point(*stroke) for stroke in strokes), strict=True)
    if np.mean(pauses) > 0.5:
        return [(first, arrival) for (first, _), arrival in zip(strokes, arrivals, strict=True)]
    return strokes


def _extents(points: Floats, tracked: Bools) -> Floats:
    anchors = np.zeros_like(points)
    for side in SIDES:
        shoulder = ROW[f"{side}_shoulder"]
        if tracked[shoulder, 0]:
            anchors[:, BELOW_SHOULDER[side]] = points[:, shoulder, None]
    offsets = points - anchors
    ranges = np.fmax.reduce(offsets, initial=-np.inf) - np.fmin.reduce(offsets, initial=np.inf)
    extents: Floats = np.linalg.norm(np.where(tracked & np.isfinite(ranges), ranges, 0), axis=1)
    return extents


def _with_arms(examples: list[Example]) -> list[Example]:
    """If the gesture is one-armed, each example gets the arm that moves more in it."""
    hands = [[ROW[f"{side}_{joint}"] for joint in ("wrist", "index")] for side in SIDES]
    reach = np.array([example.extents[hands].max(axis=1) for example in examples])
    body = np.array([example.extents[ROW["head"]] for example in examples])
    others = np.maximum(reach.min(axis=1), body)
    if np.mean(others < _IDLE_SHARE * reach.max(axis=1)) < 0.5:
        return examples
    return [
        replace(example, arm=SIDES[side])
        for example, side in zip(examples, reach.argmax(axis=1), strict=True)
    ]
