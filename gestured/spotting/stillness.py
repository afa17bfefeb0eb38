"""Whether a pose has been kept for a moment, which tells a point from a wind-up and a size from a clap."""

from collections.abc import Mapping

import numpy as np

from gestured.jit import inlined, realtime_kernel
from gestured.model.model import Stillness
from gestured.support.arrays import Bools, Floats, Singles

# A rule is an array of these fields, and then of each feature's column and tolerance.
_ROWS, _FEATURES, _NOISE, _NOISE_GAIN, _FIELDS = range(5)


def rule(stillness: Stillness | None, columns: Mapping[str, int]) -> Floats:
    """With no features, every row counts as still."""
    if not stillness:
        return np.zeros(_FIELDS)
    fields = (stillness.rows, len(stillness.features), columns[stillness.noise], stillness.noise_gain)
    pairs = np.column_stack([[columns[name] for name in stillness.features], stillness.tolerance])
    return np.concatenate([fields, pairs], axis=None)


@inlined
def is_still(rows: Singles, row: int, rule: Floats) -> bool:
    for at in range(_FIELDS, _FIELDS + 2 * int(rule[_FEATURES]), 2):
        column, allowed = int(rule[at]), rule[at + 1] + rule[_NOISE_GAIN] * rows[row, int(rule[_NOISE])]
        low = high = rows[row, column]
        for past in range(max(row - int(rule[_ROWS]) + 1, 0), row):
            value = rows[past, column]
            if not (high - value <= allowed and value - low <= allowed):
                return False
            low, high = min(low, value), max(high, value)
    return True


@realtime_kernel
def mark_still(rows: Singles, rule: Floats, out: Bools) -> None:
    """`out` has an entry for each of `rows`."""
    for row in range(len(rows)):
        out[row] = is_still(rows, row, rule)
