"""One task's examples, cut out of their takes. Its chains and readouts are fitted to these."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from gestured.support.arrays import Floats, Ints, Singles
from gestured.training.dataset import Batch, Dataset
from gestured.training.scoring import Scorer
from gestured.training.settings import Settings
from gestured.training.tasks import Task

_MOST_EXAMPLES = 2500
_BEFORE_S, _AFTER_S = 3.0, 1.0


class Stroke(NamedTuple):
    """One example in one batch. `last` is the last row of the stroke and of any hold."""

    example: int
    batch: Batch
    first: int
    last: int

    def around(self, offsets: Ints) -> Singles:
        """The rows that are this many after the last."""
        rows: Singles = self.batch.rows.take(self.last + offsets, axis=0, mode="clip")
        return rows


class Excerpts:
    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings = task, settings
        self.examples = task.examples[:: 1 + len(task.examples) // _MOST_EXAMPLES]
        self.thetas = np.array([example.theta for example in self.examples])
        self.hold_rows = settings.hold_rows if task.examples[0].held else 0
        recordings = [
            example.take.recording.between(
                min(example.start, example.outlined[0]) - _BEFORE_S,
                max(example.end, example.outlined[1]) + _AFTER_S,
            )
            for example in self.examples
        ]
        self.dataset = Dataset(recordings, task.features.names, [task.size] * len(recordings))
        self.plain = self.dataset.whole()
        self._copy = cache(self.dataset.whole)

    def varied(self, performances: int, *, reshaped: bool = True) -> list[Batch]:
        """Enough augmented copies for this many performances. Unless `reshaped`, each keeps its θ."""
        settings = (
            self.settings
            if reshaped
            else replace(self.settings, stretch=0, turn_deg=(0, 0, 0), shift=0, finger_bend=0)
        )
        copies = min(1 + performances // len(self.examples), settings.copies[1])
        return [self._copy(settings, seed) for seed in range(copies)]

    def strokes(self, *batches: Batch, most: int = _MOST_EXAMPLES) -> list[Stroke]:
        """Every example in every batch, or in each batch an even sample of `most` of them."""
        times = np.array([(example.start, example.end) for example in self.examples])
        strokes = []
        for batch in batches:
            rows = batch.row_at(times + self.dataset.offsets[:, None]) + np.array([0, self.hold_rows])
            every = [Stroke(k, batch, *ends) for k, ends in enumerate(rows.tolist())]
            strokes += every[:: 1 + (len(every) - 1) // most]
        return strokes

    def frames(self, stroke: Stroke, names: tuple[str, ...], offsets: Ints) -> Floats:
        """The named features, this many rows after the stroke's last."""
        return stroke.around(offsets)[:, self.dataset.locate(names)].astype(np.float64)

    def scored(self, scorer: Scorer, strokes: list[Stroke], offsets: Ints) -> Singles:
        """The engine's output this many rows after each stroke's last: (strokes, offsets, results, 1)."""
        played = np.arange(offsets.min() - scorer.lead_rows, offsets.max() + 1)
        rows = np.stack([stroke.around(played) for stroke in strokes])
        rows[:, 0] = np.nan  # This empties the window.
        scores = scorer.score(np.concatenate(rows), self.dataset.columns)
        return scores.reshape(len(strokes), len(played), -1, 1)[:, offsets - played[0]]
