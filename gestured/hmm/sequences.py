"""Converting sequences from the forms in which users of hmmlearn, scikit-learn and pandas have them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.checks import numbers
from gestured.support.arrays import Floats

#: A list of arrays (T, D) or (T,), or an array (K, T, D). An array or a table (T, D) alone is one sequence.
Sequences = Iterable[ArrayLike]
Names = Sequence[str] | None


def listed(X: Sequences, features: int | None = None, examples: int = 0) -> list[Any]:
    """`X` as a list of sequences.

    Equal rows of numbers could be one sequence's frames, or several sequences of one feature. The model's
    number of `features` decides if it is known, and otherwise the number of `examples` that have a target.
    Failing both, lists are frames, as they are to hmmlearn, and arrays are sequences.
    """
    if not hasattr(X, "__len__"):
        raise InputError(f"X must be a list of sequences or one array, not {type(X).__name__}")
    if hasattr(X, "columns") or (getattr(X, "ndim", 3) <= 2 and getattr(X, "dtype", None) != np.object_):
        return [X]
    items: list[Any] = list(X)
    if not items:
        raise InputError("there are no sequences; give a list of arrays of shape (frames, features)")
    if _is_number(first := items[0]):
        return [items]
    if not _is_row(first) or not all(_is_row(item) and len(item) == len(first) for item in items):
        return items
    if features is not None:
        are_frames = len(first) == features or features > 1
    else:
        are_frames = len(first) == 1 or (len(items) != examples and isinstance(first, list | tuple))
    return [items] if are_frames else items


def _is_number(item: object) -> bool:
    return item is None or np.isscalar(item)


def _is_row(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return len(item) > 0 and _is_number(item[0])
    return getattr(item, "ndim", 0) == 1


def are_lengths(given: ArrayLike | None, sequences: list[Any]) -> bool:
    """Whether these are whole numbers that add up to the frames of the only sequence."""
    if given is None or len(sequences) != 1 or not hasattr(given, "__len__"):
        return False
    values = numbers("y", given)
    is_whole = values.ndim == 1 and np.asarray(given).dtype.kind in "iu"
    return bool(is_whole and values.sum() == len(sequences[0]) and (values > 0).all())


def cut(sequences: list[Any], lengths: ArrayLike | None) -> list[Any]:
    """With `lengths`, the one sequence is several laid end to end."""
    if lengths is None:
        return sequences
    if len(sequences) != 1:
        raise InputError(f"lengths cuts one array into sequences, but X is {len(sequences)} already")
    (whole,), sizes = sequences, numbers("lengths", lengths)
    if sizes.ndim != 1 or not ((sizes >= 1) & (sizes == np.floor(sizes))).all() or sizes.sum() != len(whole):
        raise InputError(f"lengths must be whole numbers above 0 that add up to the {len(whole)} frames of X")
    ends = sizes.cumsum().astype(np.int64).tolist()
    rows = getattr(whole, "iloc", whole)
    return [rows[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def column_names(*tables: Any) -> list[str] | None:
    """The column names of the first table that has any."""
    for table in tables:
        if hasattr(table, "columns") and all(isinstance(name, str) for name in table.columns):
            return list(table.columns)
    return None


def in_order(what: str, table: Any, names: Names) -> Any:
    """A table with its columns in the order of `names`. Anything without names is taken as it is."""
    if names is None or (own := column_names(table)) is None or own == list(names):
        return table
    if sorted(own) != sorted(names) or len(set(own)) < len(own):
        raise InputError(f"{what} has the columns {', '.join(own)}, but the model's are {', '.join(names)}")
    return table[list(names)]


def as_array(what: str, values: Any, names: Names = None) -> Floats:
    """Whatever pandas or a masked array marks as missing becomes NaN."""
    if type(values) is not np.ndarray:
        values = in_order(what, values, names)
        if isinstance(values, np.ma.MaskedArray):
            values = np.where(values.mask, np.nan, numbers(what, values.data))
        elif hasattr(values, "isna") and values.isna().to_numpy().any():
            values = np.where(values.isna(), np.nan, values.to_numpy(object))
    return numbers(what, values)


def as_columns(what: str, values: Any, names: Names = None) -> Floats:
    array = as_array(what, values, names)
    return array[:, None] if array.ndim == 1 else array
