"""One version of the reel as rows of features, which is what every part of a model is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gestured.arrays import Floats, Ints, Singles
from gestured.motion.features import measure
from gestured.training.reel import Reel

_HALF_ROW_S = 0.016


@dataclass(frozen=True, eq=False)
class Copy:
    """Rows of features, with the moment of the reel that each shows."""

    names: tuple[str, ...]
    rows: Singles
    t: Floats

    def row_at(self, t: Floats | Sequence[float]) -> Ints:
        """The row nearest to each of these moments."""
        return np.minimum(np.searchsorted(self.t, np.subtract(t, _HALF_ROW_S)), len(self.t) - 1)

    def columns(self, names: tuple[str, ...]) -> list[int]:
        return [self.names.index(name) for name in names]


def plain_copy(reel: Reel, names: tuple[str, ...]) -> Copy:
    return Copy(names, *measure(reel.recording, names))
