"""Names for the array types that cross module boundaries, and picking evenly from an array."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

_Scalar = TypeVar("_Scalar", bound=np.generic)


def evenly(values: NDArray[_Scalar], count: int) -> NDArray[_Scalar]:
    """`count` entries at even steps from the first to the last. If there are fewer, some are repeated."""
    return values[np.linspace(0, len(values) - 1, count).round().astype(np.int64)]
