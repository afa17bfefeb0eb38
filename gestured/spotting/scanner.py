"""Frames in, a prediction for every variant on every row out: features, engine and verifiers in a line."""

from collections.abc import Iterator, Sequence

import numpy as np

from gestured.model.model import MAX_LAG, Variant
from gestured.motion.features import ROWS_PER_FRAME, FeatureStream, as_kernel_input
from gestured.motion.recording import Recording
from gestured.spotting.evidence import LANE, REACH, Alignment, alignment, build_engine
from gestured.spotting.readout import Reader, Reading
from gestured.spotting.verifier import GATED, Verifiers
from gestured.support.arrays import Floats

#: The most frames that one call of `scan` takes.
BATCH_FRAMES = 256
#: A score below this means that no path through the chain fits in the window.
UNMATCHED = -1e20


class Scanner:
    """After `scan`, `rows[first:end]` are new, and `scores` and `predictions` start with `rows[first]`."""

    def __init__(self, variants: Sequence[Variant], steps: int) -> None:
        self.features = FeatureStream(list(dict.fromkeys(name for v in variants for name in v.all_features)))
        self.columns = {name: column for column, name in enumerate(self.features.names)}
        self._variants = variants
        self._readers = [Reader(v.readouts, self.columns, v.chain.bounds) for v in variants]
        self._engine, self._plans = build_engine(variants, self.columns, steps)
        self._verifiers = Verifiers(variants, self._plans, self.columns)
        room = BATCH_FRAMES * ROWS_PER_FRAME
        self.rows = np.empty((MAX_LAG + 2 * room, len(self.features.names)), np.float32)
        self.stamps = np.empty((len(self.rows), 3))
        self.predictions = np.empty((room, len(variants), 3), np.float32)
        self.reset()

    def reset(self) -> None:
        self.features.reset()
        self._engine.reset()
        self.rows[:MAX_LAG] = np.nan
        self.first, self.end = MAX_LAG - 1, MAX_LAG
        self.scores = self._engine.push(self.rows[self.first : self.end])
        self.predictions[0] = GATED

    def scan(self, t: Floats, points: Floats) -> bool:
        """False if the frames completed no row."""
        if self.end + len(self.predictions) > len(self.rows):
            self._make_room()
        first = self.end
        end = self.features.push(t, points, self.rows, self.stamps, first)
        if end == first:
            return False
        self.first, self.end = first, end
        self.scores = self._engine.push(self.rows[first:end])
        self._verifiers.judge(self.rows, first, self.scores, self.predictions)
        return True

    def scan_recording(self, recording: Recording) -> Iterator[None]:
        """Start afresh, and pause after each batch of frames that completes some rows."""
        self.reset()
        t, points = as_kernel_input(recording)
        for at in range(0, len(t), BATCH_FRAMES):
            if self.scan(t[at : at + BATCH_FRAMES], points[at : at + BATCH_FRAMES]):
                yield

    def ratios(self) -> Floats:
        """The engine's score on each new row, shape (rows, variants)."""
        return self.scores[:, self._engine.layout.score, self._plans[:, LANE]].astype(np.float64)

    def alignment(self, variant: int, row: int) -> Alignment:
        return alignment(self._variants[variant], self._plans[variant], self.scores[row - self.first])

    def read(self, variant: int, row: int) -> Reading:
        return self._readers[variant].stroke(self.rows, row, self.alignment(variant, row))

    def progress(self, variant: int, row: int) -> tuple[Floats, float]:
        """The engine's θ, and the share of the chain that lies behind the likeliest state."""
        plan, states = self._plans[variant], self._variants[variant].states
        reach = self.scores[row - self.first, plan[REACH] : plan[REACH] + states, plan[LANE]]
        return self.alignment(variant, row).theta, (int(reach.argmax()) + 1) / (states + 1)

    def _make_room(self) -> None:
        shift = self.end - MAX_LAG
        self.rows[:MAX_LAG] = self.rows[shift : self.end]
        self.stamps[:MAX_LAG] = self.stamps[shift : self.end]
        self.first, self.end = self.first - shift, MAX_LAG
