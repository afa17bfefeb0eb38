"""Naming the gesture in a stretch of a recording that is known to hold one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.model.model import Model
from gestured.motion.features import TICK, as_kernel_input
from gestured.motion.recording import Recording
from gestured.spotting.outline import outline_scores
from gestured.spotting.readout import Reader
from gestured.spotting.scanner import BATCH_FRAMES, UNMATCHED, Scanner
from gestured.spotting.verdicts import LOGIT

_BEFORE_S, _AFTER_S = 4.0, 0.35
_AROUND_INSTANT_S = 0.35
#: How many nats of a chain's evidence one logit of its verifier is worth, down to this logit.
_VERIFIER_WEIGHT, _LOWEST_LOGIT = 10.0, -15.0
_OUTLINE_WEIGHT = 0.5
#: θ is averaged over the rows on which the gesture is likeliest to fire.
_ROWS_READ = 5


class Classification(NamedTuple):
    """`gesture` is None if every model needs a point that the stretch lacks."""

    gesture: str | None
    theta: dict[str, float]
    theta_sd: dict[str, float]


class Classifier:
    def __init__(self, models: Mapping[str, Model]) -> None:
        self._entries = [
            (name, model, variant) for name, model in models.items() for variant in model.variants
        ]
        self._scanner = Scanner([variant for _, _, variant in self._entries], steps=1)
        self._strides = np.array([variant.stride for _, _, variant in self._entries])

    def classify(self, recording: Recording, start: float, end: float) -> Classification:
        leeway = _AROUND_INSTANT_S if start == end else 0.0
        recording = recording.between(start - _BEFORE_S, end + leeway + _AFTER_S)
        scores, logits = np.full((2, len(self._entries)), -np.inf)
        readings: list[list[tuple[float, Floats, Floats]]] = [[] for _ in self._entries]
        for rows, score, logit in self._scan(recording, start - leeway, end + leeway):
            scores, logits = np.maximum(scores, score.max(axis=0)), np.maximum(logits, logit.max(axis=0))
            for index, (_, model, _) in enumerate(self._entries):
                if model.parameters:
                    readings[index] += self._read(index, rows, logit[:, index] + score[:, index] / 100)
        matched = np.flatnonzero(scores > UNMATCHED)
        if not len(matched):
            return Classification(None, {}, {})
        outlines = outline_scores(
            [self._entries[index][2].outline for index in matched], recording, start, end
        )
        totals = (scores * self._strides + _VERIFIER_WEIGHT * logits)[matched] + _OUTLINE_WEIGHT * outlines
        best = int(matched[totals.argmax()])
        name, model, _ = self._entries[best]
        if not model.parameters:
            return Classification(name, {}, {})
        likeliest = sorted(readings[best], key=lambda reading: -reading[0])[:_ROWS_READ]
        strengths, thetas, sds = map(np.array, zip(*likeliest, strict=True))
        weights = np.exp((strengths - strengths[0]) / 2)
        return Classification(
            name, *(model.named(np.average(v, axis=0, weights=weights)) for v in (thetas, sds))
        )

    def _scan(self, recording: Recording, start: float, end: float) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Batches of the scanner's rows within the stretch, with each variant's scores and logits."""
        scanner = self._scanner
        scanner.reset()
        # Holding the first and last pose lets even a closely cut take fire.
        t, points = as_kernel_input(recording.held(_BEFORE_S / 2, _AFTER_S))
        for at in range(0, len(t), BATCH_FRAMES):
            if scanner.scan(t[at : at + BATCH_FRAMES], points[at : at + BATCH_FRAMES], 0.0) is None:
                continue
            ticks = scanner.stamps[scanner.first : scanner.end, TICK]
            inside = np.flatnonzero((ticks >= start) & (ticks <= end + _AFTER_S))
            if len(inside):
                logits = np.maximum(scanner.verdicts[inside, :, LOGIT], _LOWEST_LOGIT)
                yield scanner.first + inside, scanner.ratios()[inside], logits.astype(np.float64)

    def _read(self, index: int, rows: Ints, strengths: Floats) -> Iterator[tuple[float, Floats, Floats]]:
        scanner, variant = self._scanner, self._entries[index][2]
        reader = Reader(variant.readouts, scanner.features.names, variant.chain.bounds)
        for best in np.argsort(-strengths)[:_ROWS_READ]:
            row = int(rows[best])
            yield strengths[best], *reader.stroke(scanner.rows, row, *scanner.alignment(index, row)[1:])
