"""Naming the gesture in a stretch of a recording that is known to hold one."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gestured.engine import WINDOW
from gestured.model.model import Model
from gestured.motion.features import RATE_HZ, as_kernel_input, measure
from gestured.motion.recording import Recording
from gestured.motion.strokes import Activity
from gestured.spotting.evidence import alignment
from gestured.spotting.scanner import BATCH_FRAMES
from gestured.spotting.spotter import Spotter
from gestured.spotting.verdicts import LOGIT

_CONTEXT_S = 4.0
_AFTER_S = 0.2
_INSTANT_S = (1.5, 0.3)
#: How many nats of the chain's evidence one logit of the verifier's is worth.
_VERIFIER_WEIGHT = 10.0


class Classification(NamedTuple):
    """`gesture` is None if the stretch lacks the points that every model needs."""

    gesture: str | None
    theta: dict[str, float]
    theta_sd: dict[str, float]


class Classifier:
    def __init__(self, models: Mapping[str, Model]) -> None:
        self._spotter = Spotter(models)

    def classify(self, recording: Recording, start: float, end: float) -> Classification:
        if start == end:
            start, end = start - _INSTANT_S[0], end + _INSTANT_S[1]
        recording = recording.between(start - _CONTEXT_S, end + _AFTER_S)
        if not len(recording):
            return Classification(None, {}, {})
        recording = _padded(recording)
        scanner = self._spotter.scanner
        scanner.reset()
        t, points = as_kernel_input(recording)
        scores, logits = [], []
        for at in range(0, len(t), BATCH_FRAMES):
            if scanner.scan(t[at : at + BATCH_FRAMES], points[at : at + BATCH_FRAMES], 0.0) is not None:
                scores.append(scanner.scores.copy())
                logits.append(scanner.verdicts[: len(scanner.scores), :, LOGIT].copy())
        self.S, self.L = np.concatenate(scores), np.concatenate(logits)
        rows, _ = measure(recording, scanner.features.names)
        activity = Activity(recording)
        first, last = activity.rows(start, end)
        a, b = activity.trim(first, last)
        self.debug = rows, first, last, a, b
        from gestured.spotting.evidence import LANE, SCORE

        sc = self.S[first:, scanner._plans[0, SCORE]][:, scanner._plans[:, LANE]]
        self.sc = sc * [w.variant.stride for w in self._spotter.watches]
        self.lg = self.L[first:]
        total = self.sc.max(axis=0) + _VERIFIER_WEIGHT * np.maximum(self.lg.max(axis=0), -10)
        watch = self._spotter.watches[int(total.argmax())]
        if total.max() < -1e20:
            return Classification(None, {}, {})
        row = min(b + 1, len(rows) - 1)
        _, theta, durations = alignment(watch.variant, scanner._plans[watch.index], self.S[row])
        theta, sd = watch.reader.stroke(rows, row, theta, durations)
        return Classification(watch.name, watch.model.named(theta), watch.model.named(sd))


def _padded(recording: Recording) -> Recording:
    """With its first and last pose held for a while, so that even a clipped take fills a window."""
    before, after = np.arange(-WINDOW, 0) / RATE_HZ, np.arange(1, 4) / RATE_HZ
    t = np.concatenate([recording.t[0] + before, recording.t, recording.t[-1] + after])
    return Recording(t, np.pad(recording.points, ((len(before), len(after)), (0, 0), (0, 0)), mode="edge"))
