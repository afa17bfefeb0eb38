"""The hits, misses and false alarms of one recording."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gestured.evaluation.pairing import pair, window
from gestured.motion.labels import Label, Take
from gestured.motion.names import folded
from gestured.spotting.events import Detection

#: A longer step between two frames is a pause or a jump of the clock, and not time that was observed.
_LONGEST_STEP_S = 5.0


class Hit(NamedTuple):
    label: Label
    detection: Detection


class FalseAlarm(NamedTuple):
    """`during` is what the person was labelled as doing, or None for unlabelled movement."""

    detection: Detection
    during: Label | None


@dataclass(frozen=True)
class Outcomes:
    """`others` are the labels of gestures that have no model. They count as other movement."""

    file: str
    span: tuple[float, float]
    observed_s: float
    hits: list[Hit]
    misses: list[Label]
    false_alarms: list[FalseAlarm]
    others: list[Label]
    subject: str = ""


def judge(
    take: Take, detections: Sequence[Detection], gestures: Collection[str], tolerance_s: float
) -> Outcomes:
    labels = [_spelt_as_its_model(label, gestures) for label in take.labels]
    pairing = pair([label for label in labels if label.gesture in gestures], detections, tolerance_s)
    windows = np.array([window(label, tolerance_s) for label in labels]).reshape(-1, 2)

    def during(t: float) -> Label | None:
        (covering,) = np.nonzero((windows[:, 0] <= t) & (t <= windows[:, 1]))
        return min((labels[index] for index in covering), key=lambda label: abs(label.end - t), default=None)

    t = take.recording.t
    steps = np.diff(t)
    return Outcomes(
        file=take.name,
        span=(float(t.min()), float(t.max())) if len(t) else (0.0, 0.0),
        observed_s=float(steps.sum(where=(steps > 0) & (steps < _LONGEST_STEP_S))),
        hits=[Hit(*hit) for hit in pairing.hits],
        misses=pairing.misses,
        false_alarms=[FalseAlarm(detection, during(detection.t)) for detection in pairing.false_alarms],
        others=[label for label in labels if label.gesture not in gestures],
        subject=take.subject,
    )


def _spelt_as_its_model(label: Label, gestures: Collection[str]) -> Label:
    if label.gesture in gestures:
        return label
    matches = (name for name in gestures if folded(name) == folded(label.gesture))
    return replace(label, gesture=next(matches, label.gesture))
