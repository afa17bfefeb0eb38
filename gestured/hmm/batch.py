"""Many sequences laid end to end, so that one kernel call covers them all."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.arrays import Bools, Floats, Ints
from gestured.errors import InputError
from gestured.hmm.checks import finite


class Batch(NamedTuple):
    """Sequence k is `frames[edges[k]:edges[k + 1]]`, and `owners` gives the k of every frame."""

    frames: Floats
    edges: Ints
    owners: Ints

    @classmethod
    def of(cls, sequences: Iterable[ArrayLike], features: int | str = "D") -> "Batch":
        """Check and join sequences of shape (T, D), where T may differ."""
        arrays: list[Floats] = []
        for index, sequence in enumerate(sequences):
            arrays.append(finite(f"sequence {index}", sequence, "T", features))
            features = arrays[0].shape[1]
            if arrays[-1].size == 0:
                raise InputError(f"sequence {index} is empty; each needs at least one frame and one feature")
        if not arrays:
            raise InputError("there are no sequences; give a list of arrays of shape (frames, features)")
        frames = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
        return cls._cut(frames, np.array([len(array) for array in arrays]))

    @classmethod
    def _cut(cls, frames: Floats, lengths: Ints) -> "Batch":
        return cls(frames, np.append(0, np.cumsum(lengths)), np.repeat(np.arange(len(lengths)), lengths))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.edges)

    def split(self, rows: Floats) -> list[Floats]:
        """Cut an array with one row per frame back into sequences."""
        return np.split(rows, self.edges[1:-1])

    def only(self, kept: Bools) -> "Batch":
        """The sequences that `kept` (K,) marks."""
        return self if kept.all() else self._cut(self.frames[kept[self.owners]], self.lengths[kept])
