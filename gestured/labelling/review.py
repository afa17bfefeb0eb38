"""A recording's labels beside its detections, paired as `evaluate` pairs them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gestured.evaluation.outcomes import judge
from gestured.evaluation.pairing import DEFAULT_TOLERANCE_S
from gestured.labelling.analysis import Analysis
from gestured.labelling.store import Contents, Entry
from gestured.model.model import Model
from gestured.motion.labels import Label, Take
from gestured.motion.names import folded
from gestured.motion.recording import Recording

#: The page rounds times to a millisecond.
_ROUNDING_S = 1e-3


def review(entries: Sequence[Entry], analysis: Analysis) -> dict[str, Any]:
    """A label is a `hit`, a `miss`, or `unmodelled`. A detection with no label is a proposal.

    A row with times and no gesture marks other movement, and so rejects the proposals that fired in it.
    """
    whole = float(analysis.t[0]), float(analysis.t[-1])
    labels = [Label(row.gesture, *(row.span or whole), origin=str(at)) for at, (_, row) in enumerate(entries)]
    clock = Recording(np.array(whole), np.empty((2, 0, 3)))
    take = Take("", clock, tuple(label for label in labels if label.gesture))
    outcomes = judge(take, analysis.detections, analysis.gestures, DEFAULT_TOLERANCE_S)
    states = {label.origin: "miss" for label in outcomes.misses}
    states |= {label.origin: "hit" for label, _ in outcomes.hits}
    states |= {label.origin: "unmodelled" for label in outcomes.others}
    rows = [
        {"cells": cells, "gesture": row.gesture, "start": label.start, "end": label.end, "theta": row.theta}
        | {"state": states.get(label.origin, "other")}
        for (cells, row), label in zip(entries, labels, strict=True)
    ]
    others = np.array([row.span for _, row in entries if row.span and not row.gesture]).reshape(-1, 2)

    def unpaired(t: float) -> str:
        is_other = (others[:, 0] - _ROUNDING_S <= t) & (t <= others[:, 1] + _ROUNDING_S)
        return "rejected" if is_other.any() else "proposed"

    found = [(d, "paired") for _, d in outcomes.hits] + [(d, unpaired(d.t)) for d, _ in outcomes.false_alarms]
    detections = [
        {"gesture": d.gesture, "start": max(d.start, whole[0]), "end": d.t, "theta": d.theta}
        | {"confidence": d.confidence, "state": state}
        for d, state in found
    ]
    subject = next((row.subject for _, row in entries if row.subject), "")
    return {"rows": rows, "detections": detections, "subject": subject}


def vocabulary(contents: Contents, models: Mapping[str, Model]) -> list[dict[str, Any]]:
    """The gestures to offer: the file's that have no model, then the models', so the order stays fixed."""
    gestures: dict[str, dict[str, Any]] = {}

    def note(name: str, parameters: Sequence[str], labels: int) -> None:
        gesture = gestures.setdefault(folded(name), {"name": name, "parameters": [], "labels": 0})
        gesture["parameters"] += [name for name in parameters if name not in gesture["parameters"]]
        gesture["labels"] += labels

    for line in contents.sheet.lines:
        if line.row and line.row.gesture:
            note(line.row.gesture, list(line.row.theta), 1)
    for name, model in models.items():
        if folded(name) not in gestures:
            note(name, [parameter.name for parameter in model.parameters], 0)
        gestures[folded(name)] = gestures.pop(folded(name))
    return list(gestures.values())
