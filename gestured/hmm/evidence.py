"""The log-likelihood of each frame in each state, which is all that inference needs of the emissions."""

from typing import NamedTuple

import numpy as np

from gestured.support.arrays import Floats, Ints


class Evidence(NamedTuple):
    """log p(x_t | state j) is `logs[t, j]` or, if there are `symbols` (T,), `logs[symbols[t], j]`.

    A row for each symbol stays in the processor's cache, where a row for each frame would not.
    """

    logs: Floats
    symbols: Ints = np.empty(0, np.int64)

    @property
    def frames(self) -> int:
        return len(self.symbols) or len(self.logs)

    def by_frame(self) -> Floats:
        """(T, N)."""
        return np.take(self.logs, self.symbols, axis=0) if len(self.symbols) else self.logs
