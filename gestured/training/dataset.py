"""Recordings end to end on one clock, served as batches of feature rows, plain or augmented."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.motion.body import BODY_POINTS, with_every_row
from gestured.motion.feature_names import Feature
from gestured.motion.features import RATE_HZ, measure
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats, Ints, Singles
from gestured.training.augmentation import augmented, distorted
from gestured.training.settings import Settings

_BREAK_S = 1.0
_BATCH_S = 600.0


class Batch(NamedTuple):
    """Rows of features, with the moment on the dataset's clock that each shows."""

    rows: Singles
    t: Floats
    #: In a batch of near misses, (rows, 2): how far the wrists are from their true paths, as a share of a
    #: stroke's size, and the fingertips from their true places, as a share of the hand's.
    strayed: Floats | None = None

    def row_at(self, t: ArrayLike) -> Ints:
        """The row nearest to each of these moments."""
        return np.minimum(np.searchsorted(self.t, np.subtract(t, 0.5 / RATE_HZ)), len(self.t) - 1)


class Dataset:
    """Add `offsets[k]` to a time of recording k to place it on the dataset's clock.

    `sizes` says how far a typical stroke ranges in each recording, which sets the scale of its augmentation.
    """

    def __init__(self, recordings: Sequence[Recording], names: Sequence[str], sizes: Sequence[float]) -> None:
        self.columns = {name: column for column, name in enumerate(names)}
        self._has_fingers = any(Feature.parse(name).is_of_hand for name in names)
        self._recordings, self._sizes = recordings, np.array(sizes, np.float32)
        first, last = np.array([recording.t[[0, -1]] for recording in recordings]).T
        self.starts: Floats = np.cumsum(np.ceil(last - first) + _BREAK_S) - np.ceil(last - first)
        self.offsets: Floats = self.starts - first
        self.duration_s = float((last - first).sum())
        #: The recordings of each batch.
        self.groups = np.split(np.arange(len(first)), np.flatnonzero(np.diff(self.starts // _BATCH_S)) + 1)

    def batch(
        self, group: Ints, settings: Settings | None = None, seed: int = 0, near_misses: bool = False
    ) -> Batch:
        """Augmented as `settings` say, or plain if there are none."""
        parts = [self._recordings[k] for k in group]
        t = np.concatenate([part.t + offset for part, offset in zip(parts, self.offsets[group], strict=True)])
        points = [
            with_every_row(p.points) if self._has_fingers else p.points[:, : len(BODY_POINTS)] for p in parts
        ]
        joined, strayed = Recording(t, np.concatenate(points)), np.empty((len(t), 0))
        if settings:
            edges, seed = np.cumsum([0, *map(len, parts[:-1])]), seed * len(self.starts) + int(group[0])
            size = np.repeat(self._sizes[group], list(map(len, parts)))
            if near_misses:
                joined, strayed = distorted(joined, edges, size, settings, seed)
            joined = augmented(joined, edges, size, settings, seed)
        rows, ticks = measure(joined, list(self.columns))
        shown, *by_row = (np.interp(ticks, joined.t, each) for each in (t, *strayed.T))
        return Batch(rows, shown, np.column_stack(by_row) if by_row else None)

    def whole(self, settings: Settings | None = None, seed: int = 0) -> Batch:
        batches = [self.batch(group, settings, seed) for group in self.groups]
        return Batch(np.concatenate([b.rows for b in batches]), np.concatenate([b.t for b in batches]))

    def locate(self, names: Sequence[str]) -> Ints:
        return np.array([self.columns[name] for name in names], np.int64)
