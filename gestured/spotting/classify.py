"""Naming the gesture in a stretch of a recording that is known to hold one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from gestured.model.model import Model
from gestured.motion.features import TICK
from gestured.motion.recording import Recording
from gestured.spotting.outline import outline_scores
from gestured.spotting.scanner import UNMATCHED, Scanner
from gestured.spotting.verifier import FIRE
from gestured.support.arrays import Floats, Ints

_BEFORE_S, _AFTER_S = 4.0, 0.35
_AROUND_INSTANT_S = 0.35
#: How many nats of a chain's evidence one logit of its verifier is worth, down to this logit.
_VERIFIER_WEIGHT, _LOWEST_LOGIT = 40.0, -15.0
#: θ is averaged over the rows on which the gesture is likeliest to fire.
_ROWS_READ = 5


class Classification(NamedTuple):
    """`gesture` is None if every model needs a point that the stretch lacks."""

    gesture: str | None
    theta: dict[str, float]
    theta_sd: dict[str, float]


class _Reading(NamedTuple):
    """θ on one row, and how likely the gesture is to fire there."""

    strength: float
    theta: Floats
    sd: Floats


class Classifier:
    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = dict(models)
        self._names = [name for name, model in models.items() for _ in model.variants]
        # Some gesture must win, so each verifier is asked on every row, however poorly its chain scores.
        self._variants = [
            variant.model_copy(update={"gate": UNMATCHED})
            for model in models.values()
            for variant in model.variants
        ]
        self._scanner = Scanner(self._variants, steps=1)
        self._strides = np.array([variant.stride for variant in self._variants])
        # A verifier learns less than a chain does from one example, so then it has half the say.
        examples = np.median([model.cross_validation.get("examples", np.inf) for model in models.values()])
        self._verifier_weight = _VERIFIER_WEIGHT / (1 + 1 / max(examples, 1))

    def classify(self, recording: Recording, start: float, end: float) -> Classification:
        leeway = _AROUND_INSTANT_S if start == end else 0.0
        recording = recording.between(start - _BEFORE_S, end + leeway + _AFTER_S)
        scores, logits, readings = self._peaks(recording, start - leeway, end + leeway)
        matched = np.flatnonzero(scores > UNMATCHED)
        if not len(matched):
            return Classification(None, {}, {})
        outlines = outline_scores([self._variants[index].outline for index in matched], recording, start, end)
        totals = (scores * self._strides + self._verifier_weight * logits)[matched] + outlines
        best = int(matched[totals.argmax()])
        name = self._names[best]
        model = self._models[name]
        if not model.parameters:
            return Classification(name, {}, {})
        theta, sd = _average(readings[best])
        return Classification(name, model.named(theta), model.named(sd))

    def _peaks(
        self, recording: Recording, start: float, end: float
    ) -> tuple[Floats, Floats, list[list[_Reading]]]:
        """Each variant's best score and best logit in the stretch, and its likeliest readings of θ."""
        scores, logits = np.full((2, len(self._variants)), -np.inf)
        readings: list[list[_Reading]] = [[] for _ in self._variants]
        for rows, score, logit in self._scan(recording, start, end):
            scores, logits = np.maximum(scores, score.max(axis=0)), np.maximum(logits, logit.max(axis=0))
            strengths = logit + score / 100  # The score breaks ties between logits that are at their lowest.
            for index, variant in enumerate(self._variants):
                if variant.readouts:
                    readings[index] += self._read(index, rows, strengths[:, index])
        return scores, logits, readings

    def _scan(self, recording: Recording, start: float, end: float) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Batches of the scanner's rows within the stretch, with each variant's scores and logits."""
        scanner = self._scanner
        # Holding the first and last pose lets even a closely cut take fire.
        for _ in scanner.scan_recording(recording.held(_BEFORE_S / 2, _AFTER_S)):
            ticks = scanner.stamps[scanner.first : scanner.end, TICK]
            inside = np.flatnonzero((ticks >= start) & (ticks <= end + _AFTER_S))
            if len(inside):
                logits = np.maximum(scanner.predictions[inside, :, FIRE], _LOWEST_LOGIT)
                yield scanner.first + inside, scanner.ratios()[inside], logits.astype(np.float64)

    def _read(self, index: int, rows: Ints, strengths: Floats) -> Iterator[_Reading]:
        scanner = self._scanner
        for best in np.argsort(-strengths)[:_ROWS_READ]:
            theta, sd, _ = scanner.read(index, int(rows[best]))
            yield _Reading(strengths[best], theta, sd)


def _average(readings: list[_Reading]) -> tuple[Floats, Floats]:
    likeliest = sorted(readings, key=lambda reading: -reading.strength)[:_ROWS_READ]
    strengths, thetas, sds = map(np.array, zip(*likeliest, strict=True))
    weights = np.exp((strengths - strengths[0]) / 2)
    return np.average(thetas, axis=0, weights=weights), np.average(sds, axis=0, weights=weights)
