"""Setting each gesture's threshold, by playing held-out predictions through the daemon's trigger."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gestured.evaluation.pairing import DEFAULT_TOLERANCE_S, pair, window
from gestured.model.model import Model
from gestured.motion.features import FRAME
from gestured.motion.labels import Label, Take
from gestured.spotting.scanner import Scanner
from gestured.spotting.trigger import NOBODY, WINNER, Trigger
from gestured.spotting.verifier import FIRE, GATED
from gestured.support.arrays import Floats, Singles
from gestured.training.folds import Folds
from gestured.training.settings import Settings

_STEP = 0.5
#: A chain has seen its own examples, so even a twin's score this many logits below their lower quartile.
_LIKE_LOGITS = 4.0
#: Errors are averaged over about this many logits, so that the threshold keeps clear of both sides.
_SOFTNESS = 0.7


class _Firing(NamedTuple):
    gesture: str
    t: float


class Tuning(NamedTuple):
    threshold: float
    rearm_rows: int
    #: The labels, of any gesture, whose movement is about as like this one as most of its own examples are.
    lookalikes: Sequence[Label] = ()


def tune(
    by_fold: Sequence[Mapping[str, Model]], folds: Folds, offsets: Mapping[Take, float], settings: Settings
) -> dict[str, Tuning]:
    """What gives each gesture by itself the fewest misses and false alarms. Leaving the usual has a cost."""
    if not settings.threshold_range:
        return {name: Tuning(0.0, model.variants[0].rearm_rows) for name, model in by_fold[0].items()}
    t, predictions = _held_out_predictions(by_fold, folds, offsets)
    labels: dict[str, list[Label]] = defaultdict(list)
    for take, offset in offsets.items():
        for label in take.labels:
            labels[label.gesture].append(replace(label, start=label.start + offset, end=label.end + offset))
    tried = np.arange(-settings.threshold_range, settings.threshold_range + _STEP / 2, _STEP)
    blur = np.exp(-0.5 * np.square(np.subtract.outer(tried, tried) / _SOFTNESS))
    decisions, chosen, first = np.empty((len(t), 2), np.int64), {}, 0
    for name, model in by_fold[0].items():
        own = np.ascontiguousarray(predictions[:, first : (first := first + len(model.variants))])
        costs = {}
        for longer, rearm_rows in enumerate(
            n for n in settings.rearm_rows if n >= model.variants[0].rearm_rows
        ):
            trigger, errors = Trigger([rearm_rows] * len(model.variants)), []
            for threshold in tried:
                trigger.reset()
                trigger.thresholds[:] = threshold
                trigger.push(own, decisions)
                firings = [_Firing(name, at) for at in t[decisions[:, WINNER] != NOBODY].tolist()]
                _, misses, false_alarms = pair(labels[name], firings, settings.tolerance_s)
                errors.append(len(misses) + len(false_alarms))
            cost = blur @ errors / blur.sum(axis=1) + settings.threshold_cost * (tried**2 + longer)
            costs[float(tried[cost.argmin()]), rearm_rows] = cost.min()
        chosen[name] = Tuning(*min(costs, key=costs.__getitem__), _lookalikes(name, t, own, offsets))
    return chosen


def _lookalikes(name: str, t: Floats, predictions: Singles, offsets: Mapping[Take, float]) -> list[Label]:
    logits = predictions[:, :, FIRE].max(axis=1)
    peaks = [
        (
            label,
            logits[slice(*t.searchsorted(np.add(window(label, DEFAULT_TOLERANCE_S), at)))].max(initial=GATED),
        )
        for take, at in offsets.items()
        for label in take.labels
    ]
    usual = np.percentile([peak for label, peak in peaks if label.gesture == name], 25)
    return [label for label, peak in peaks if peak > max(usual - _LIKE_LOGITS, GATED)]


def tuned(model: Model, tuning: Tuning) -> Model:
    """The model with its logit for firing moved, so that the threshold is at 0."""
    shift, variants = tuning.threshold * (np.arange(2) == FIRE), []
    for variant in model.variants:
        verifier = variant.verifier.model_copy(
            update={"output_biases": variant.verifier.output_biases - shift}
        )
        variants.append(variant.model_copy(update={"verifier": verifier, "rearm_rows": tuning.rearm_rows}))
    return model.model_copy(update={"variants": tuple(variants)})


def _held_out_predictions(
    by_fold: Sequence[Mapping[str, Model]], folds: Folds, offsets: Mapping[Take, float]
) -> tuple[Floats, Singles]:
    """Every row's time, and its predictions by the verifiers that never saw it."""
    parts = []
    for fold, models in enumerate(by_fold):
        scanner = Scanner([variant for model in models.values() for variant in model.variants], steps=1)
        for take in folds.takes(fold):
            for _ in scanner.scan_recording(take.recording):
                t = scanner.stamps[scanner.first : scanner.end, FRAME] + offsets[take]
                held_out = folds.at(t) == fold
                parts.append((t[held_out], scanner.predictions[: len(t)][held_out]))
    t, predictions = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(t, kind="stable")
    return t[order], predictions[order]
