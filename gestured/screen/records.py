"""The state that the cursor's kernel keeps, as NumPy records, whose fields compiled code reads by name."""

from typing import Any

import numpy as np

#: One element of an array whose type was made by `record`.
Record = Any


def record(numbers: str = "", flags: str = "", **others: Any) -> np.dtype[Any]:
    """A type with these floats, these booleans, and fields of other types."""
    fields = [(name, float) for name in numbers.split()] + [*others.items()]
    return np.dtype((np.record, fields + [(name, bool) for name in flags.split()]), align=True)
