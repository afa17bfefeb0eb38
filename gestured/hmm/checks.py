"""Turn what a caller or a file gave into an array that the kernels can trust."""

import numpy as np
from numpy.typing import ArrayLike

from gestured.arrays import Floats
from gestured.errors import InputError

#: Far beyond any measurement, and small enough that products of a few such numbers stay finite.
LARGEST = 1e50


def finite(name: str, values: ArrayLike, *shape: int | str) -> Floats:
    """`values` as contiguous float64. In `shape`, a number is required and a letter stands for any size."""
    try:
        array: Floats = np.require(values, np.float64, ["C", "A", "W", "E"])
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a rectangular array of numbers") from None
    if array.size == 0 and 0 in shape and array.ndim < len(shape):
        # Nested lists cannot show the sizes that follow an empty axis.
        array = np.zeros([size if isinstance(size, int) else 0 for size in shape])
    if array.ndim != len(shape) or any(
        isinstance(size, int) and size != given for size, given in zip(shape, array.shape, strict=True)
    ):
        raise InputError(f"{name} has shape {array.shape}, expected ({', '.join(map(str, shape))})")
    if array.size and not (array.min() >= -LARGEST and array.max() <= LARGEST):
        where = tuple(np.argwhere(~(np.abs(array) <= LARGEST))[0].tolist())
        raise InputError(
            f"{name} holds {array[where]} at {list(where)}; values must be finite and within ±{LARGEST:g}"
        )
    return array


def distribution(name: str, values: ArrayLike, *shape: int | str) -> Floats:
    """Like `finite`, for probabilities that sum to 1 along the last axis."""
    array = finite(name, values, *shape)
    if array.size == 0 or array.min() < 0 or np.abs(array.sum(axis=-1) - 1).max() > 1e-4:
        raise InputError(f"{name} must hold probabilities: none negative, and each row summing to 1")
    return array


def count(name: str, value: object, largest: int, smallest: int = 1) -> int:
    """A whole number from `smallest` to `largest`."""
    if not isinstance(value, int | np.integer) or not smallest <= value <= largest:
        raise InputError(f"{name} must be a whole number from {smallest} to {largest:,}, not {value!r}")
    return int(value)


def keep(instance: object, **fields: Floats) -> None:
    """Put checked arrays in place of what a frozen dataclass was given."""
    vars(instance).update(fields)
