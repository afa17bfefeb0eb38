"""Turn what a caller or a file gave into an array that the kernels can trust."""

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.support.arrays import Floats

#: Far beyond any measurement, and small enough that products of a few such numbers stay finite.
LARGEST = 1e50


def numbers(name: str, values: ArrayLike) -> Floats:
    """`values` as the one kind of array for which kernels are compiled: contiguous, writeable float64."""
    try:
        array = np.asarray(values, np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a rectangular array of numbers") from None
    return array if array.flags.behaved else array.copy()


def finite(name: str, values: ArrayLike, *shape: int | str) -> Floats:
    """Like `numbers`, with no NaN or infinity. In `shape`, a letter stands for any size."""
    array = numbers(name, values)
    if array.size == 0 and 0 in shape and array.ndim < len(shape):
        # Nested lists cannot show the sizes that follow an empty axis.
        array = np.zeros([size if isinstance(size, int) else 0 for size in shape])
    if array.ndim != len(shape) or any(map(_differs, shape, array.shape)):
        raise InputError(f"{name} has shape {array.shape}, expected ({', '.join(map(str, shape))})")
    # The sum of squares is quick, and shows nearly every array to be in range.
    if not np.vdot(array, array) <= LARGEST**2 and not np.abs(array).max() <= LARGEST:
        where = tuple(np.argwhere(~(np.abs(array) <= LARGEST))[0].tolist())
        raise InputError(
            f"{name} holds {array[where]} at {list(where)}; values must be finite and within ±{LARGEST:g}"
        )
    return array


def measured(name: str, values: ArrayLike, *shape: int | str) -> tuple[Floats, bool]:
    """Like `finite`, but NaN stands for a missing value. Also says whether there is any."""
    try:
        return finite(name, values, *shape), False
    except InputError:
        array = numbers(name, values)
        finite(name, np.where(np.isnan(array), 0.0, array), *shape)
        return array, True


def _differs(size: int | str, given: int) -> bool:
    return size != given and not isinstance(size, str)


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


def known_thetas(thetas: ArrayLike | None, sequences: int) -> Floats:
    """The θ of each training sequence, (K, d). None gives d = 0."""
    return finite("thetas", np.empty((sequences, 0)) if thetas is None else thetas, sequences, "d")


def set_fields(instance: object, **fields: Floats) -> None:
    """Replace fields of a frozen dataclass with their checked arrays."""
    vars(instance).update(fields)
