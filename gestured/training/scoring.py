"""Scoring many rows against one detector."""

import threading
from collections.abc import Mapping

import numpy as np

from gestured.engine import WINDOW, Engine, Track
from gestured.engine.lanes import WIDTH
from gestured.model.model import Detector
from gestured.spotting.evidence import plan_of
from gestured.support.arrays import Ints, Singles

#: θ settles within this many rows of a full window.
_SETTLING_ROWS = 10


class Scorer(threading.local):
    """The engine scores `WIDTH` tracks for the price of one, so each lane gets its own stretch of the rows.

    Every thread that uses a scorer builds an engine of its own.
    """

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        columns = np.arange(WIDTH * len(detector.features)).reshape(WIDTH, -1).tolist()
        tracks = [Track(detector.chain, detector.background, tuple(own), detector.stride) for own in columns]
        self._engine = Engine(tracks)
        #: A row's score rests on this many rows before it.
        self.lead_rows = WINDOW * detector.stride + _SETTLING_ROWS

    def plan(self, columns: Mapping[str, int]) -> Ints:
        return np.array(plan_of(self._detector, self._engine.layout, 0, columns), np.int64)

    def score(self, rows: Singles, columns: Mapping[str, int]) -> Singles:
        """As an engine with this detector alone would: (len(rows), results, 1)."""
        lead, length = self.lead_rows, -(-len(rows) // WIDTH)
        observed = np.full((lead + WIDTH * length, len(self._detector.features)), np.nan, np.float32)
        observed[lead : lead + len(rows)] = rows[:, [columns[name] for name in self._detector.features]]
        stretches = observed[np.arange(lead + length)[:, None] + length * np.arange(WIDTH)]
        self._engine.reset()
        scores = self._engine.push(stretches.reshape(lead + length, -1))[lead:]
        return scores.transpose(2, 0, 1).reshape(WIDTH * length, -1, 1)[: len(rows)].copy()
