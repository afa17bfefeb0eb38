"""From labels to examples: when each gesture was really made, with which arm, and whether it was held."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gestured.errors import InputError
from gestured.model.model import MAX_PARAMETERS
from gestured.motion.body import BELOW_SHOULDER, BODY_POINTS, ROW, SIDES, WRISTS, Arm, with_every_row
from gestured.motion.labels import Label, Take
from gestured.motion.names import check_name
from gestured.motion.recording import Recording
from gestured.motion.strokes import Activity, Span, find_strokes
from gestured.support.arrays import Bools, Floats, evenly

_LARGEST_THETA = 1e15
_TRACKED = 0.7  # of a stroke's frames
#: A gesture is one-armed if the other wrist and the body usually cover less than this share of its way.
_IDLE_SHARE = 0.4
#: A gesture fires a moment after its stroke, so a take that is cut sooner holds its last pose this long.
_ROOM_S = 0.6
_PATH_STEPS = 24


@dataclass(frozen=True, eq=False)
class Example:
    """One performance. `start` to `end` is the stroke within the label, on the take's own clock."""

    label: Label
    take: Take
    start: float
    end: float
    #: Whether the takes show the gesture ending in a pose that is kept.
    held: bool
    #: The label's movement with a little stillness around it.
    outlined: tuple[float, float]
    #: The same with none, and with any way back.
    trimmed: tuple[float, float]
    theta: Floats
    #: (len(POINTS), 3): which coordinates are tracked through most of the stroke.
    tracked: Bools
    #: How far each of BODY_POINTS ranges, in the source's units: from its shoulder, if there is one.
    extents: Floats
    #: (_PATH_STEPS, 2, 3): where each wrist is, likewise, at even steps through the stroke.
    path: Floats
    #: From `end` to this time it is still right to fire, as a wave goes on or a shape is kept.
    until: float
    arm: Arm = "both"
    #: Whether the fingers matter, and whether it is no more than their shape. See `finger_use`.
    fingers: bool = False
    shape: bool = False
    #: The size of the palm, if the fingers matter.
    palm: float = 0.0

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


def prepared(takes: Sequence[Take]) -> list[Take]:
    """Takes whose clocks only rise, with room after each label, in an order that their content alone sets."""
    pieces = [_with_room(piece) for take in takes if len(take.recording) for piece in _unbroken(take)]
    if not pieces:
        raise InputError("every recording is empty")
    return sorted(pieces, key=lambda take: (np.nansum(take.recording.points[::7]), len(take.recording)))


def _unbroken(take: Take) -> Iterator[Take]:
    """The stretches between the places where the clock goes back, each with the labels that it covers."""
    t, points = take.recording.t, take.recording.compact().points
    edges = list(pairwise([0, *(np.flatnonzero(np.diff(t) < 0) + 1), len(t)]))
    labels = defaultdict(list)
    for label in sorted(take.labels, key=lambda label: (label.start, label.end)):
        overlaps = [min(label.end, t[after - 1]) - max(label.start, t[first]) for first, after in edges]
        labels[int(np.argmax(overlaps))].append(label)
    for index, (first, after) in enumerate(edges):
        yield replace(
            take, recording=Recording(t[first:after], points[first:after]), labels=tuple(labels[index])
        )


def _with_room(take: Take) -> Take:
    if any(label.end > take.recording.t[-1] - _ROOM_S for label in take.labels):
        return replace(take, recording=take.recording.held(0, _ROOM_S))
    return take


def find_examples(takes: Sequence[Take], names: Sequence[str]) -> dict[str, list[Example]]:
    labelled: dict[str, list[tuple[Take, Label, Activity]]] = {name: [] for name in names}
    for take in takes:
        if labels := [label for label in take.labels if label.gesture in labelled]:
            activity = Activity(take.recording)
            for label in labels if len(activity.t) else ():
                labelled[label.gesture].append((take, label, activity))
    for name in names:
        if not labelled[name]:
            raise InputError(f"every recording of {name} is empty")
    return {name: _with_arms(_examples(found)) for name, found in labelled.items()}


def _examples(labelled: list[tuple[Take, Label, Activity]]) -> list[Example]:
    parameters = parameter_names([label for _, label, _ in labelled])
    spans = [
        Span(activity, *activity.rows(label.start, label.evident or label.end))
        for _, label, activity in labelled
    ]
    instants = [label.start == label.end for _, label, _ in labelled]
    strokes, held = find_strokes(spans, instants, parametric=bool(parameters))
    examples = []
    for (take, label, activity), stroke in zip(labelled, strokes, strict=True):
        start, end = activity.t[stroke.first], label.evident or activity.t[stroke.last]
        points = take.recording.between(start - 0.02, end + 0.02).points
        tracked = tracked_in(points)
        offsets = _from_shoulders(points[:, : len(BODY_POINTS)], tracked)
        first, last = activity.trim(*activity.rows(label.start, label.end))
        trimmed = (activity.t[first], activity.t[last]) if label.end > label.start else (start, end)
        examples.append(
            Example(
                label,
                take,
                start,
                end,
                held,
                outlined=activity.outlined(label.start, label.end),
                trimmed=trimmed,
                theta=np.array([label.theta[name] for name in parameters]),
                tracked=tracked,
                extents=_extents(offsets, tracked[: len(BODY_POINTS)]),
                path=_path(offsets[:, WRISTS]),
                until=label.end if label.evident else end,
            )
        )
    return examples


def tracked_in(points: Floats) -> Bools:
    """Which coordinates most of these frames have, shape (len(POINTS), 3)."""
    tracked: Bools = np.isfinite(with_every_row(points)).sum(axis=0) >= max(_TRACKED * len(points), 1)
    return tracked


def _from_shoulders(points: Floats, tracked: Bools) -> Floats:
    anchors = np.zeros_like(points)
    for side in SIDES:
        shoulder = ROW[f"{side}_shoulder"]
        if tracked[shoulder, 0]:
            anchors[:, BELOW_SHOULDER[side]] = points[:, shoulder, None]
    return points - anchors


def _path(wrists: Floats) -> Floats:
    """Each wrist's path is taken from its own middle, so that where the person stood plays no part."""
    if not len(wrists):
        return np.zeros((_PATH_STEPS, *wrists.shape[1:]))
    steps = evenly(wrists, _PATH_STEPS)
    path: Floats = np.nan_to_num(steps - (np.fmin.reduce(steps) + np.fmax.reduce(steps)) / 2)
    return path


def _extents(offsets: Floats, tracked: Bools) -> Floats:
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
