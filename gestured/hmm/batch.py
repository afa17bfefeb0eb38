"""Many sequences laid end to end, so that one kernel call covers them all."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.checks import measured
from gestured.support.arrays import Bools, Floats, Ints


class Batch(NamedTuple):
    """Sequence k is `frames[edges[k]:edges[k + 1]]`, and `owners` gives the k of every frame.

    A missing value is NaN. There is none unless `has_gaps`.
    """

    frames: Floats
    edges: Ints
    owners: Ints
    has_gaps: bool = False

    @classmethod
    def of(cls, sequences: Iterable[ArrayLike], features: int | str = "D") -> "Batch":
        """Check and join sequences of shape (T, D), where T may differ."""
        arrays: list[Floats] = []
        has_gaps = False
        for index, sequence in enumerate(sequences):
            array, is_gappy = measured(f"sequence {index}", sequence, "T", features)
            arrays.append(array)
            has_gaps |= is_gappy
            features = arrays[0].shape[1]
            if arrays[-1].size == 0:
                raise InputError(f"sequence {index} is empty; each needs at least one frame and one feature")
        if not arrays:
            raise InputError("there are no sequences; give a list of arrays of shape (frames, features)")
        frames = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
        return cls._cut(frames, np.array([len(array) for array in arrays]), has_gaps)

    @classmethod
    def _cut(cls, frames: Floats, lengths: Ints, has_gaps: bool) -> "Batch":
        is_single = len(lengths) == 1  # Zeros are far quicker to make.
        owners = np.zeros(len(frames), np.int64) if is_single else np.repeat(np.arange(len(lengths)), lengths)
        return cls(frames, np.append(0, np.cumsum(lengths)), owners, has_gaps)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.edges)

    def split(self, rows: Floats) -> list[Floats]:
        """Cut an array with one row per frame back into sequences."""
        return np.split(rows, self.edges[1:-1])

    def only(self, kept: Bools) -> "Batch":
        """The sequences that `kept` (K,) marks."""
        if kept.all():
            return self
        return self._cut(self.frames[kept[self.owners]], self.lengths[kept], self.has_gaps)

    def rows_with_gaps(self) -> Ints:
        return np.flatnonzero(np.isnan(self.frames).any(axis=1))

    def bridged(self) -> "Batch":
        """A copy with gaps interpolated linearly, for initialisation and scales. No likelihood uses it."""
        if not self.has_gaps:
            return self
        frames, rows = self.frames.copy(), np.arange(len(self.frames))
        for feature, column in enumerate(frames.T):
            if not (seen := ~np.isnan(column)).any():
                raise InputError(f"feature {feature} is missing in every frame; leave its column out")
            column[~seen] = np.interp(rows[~seen], rows[seen], column[seen])
        return Batch(frames, self.edges, self.owners)
