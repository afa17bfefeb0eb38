"""Sums of products in 16-bit fixed point, which take half the memory and the instructions of float32.

The integers travel in the bits of `Lanes`: a pair of 16-bit ones in each lane, or one 32-bit sum.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from gestured.engine.lanes import INTEGERS, LANES, VECTOR, WIDTH, Lanes, call_llvm, primitive
from gestured.support.arrays import Floats, Singles

LARGEST, LARGEST_SUM = 2**15 - 1, 2**31 - 1
_HALVES = ir.VectorType(ir.IntType(16), 2 * WIDTH)
_WIDENED = ir.VectorType(ir.IntType(32), 2 * WIDTH)


def paired(values: Floats) -> Singles:
    """Round (…, 2n, WIDTH) to integers, and put neighbours in one lane: (…, n, WIDTH)."""
    pairs = values.round().astype(np.int16).reshape(*values.shape[:-2], -1, 2, WIDTH)
    return np.ascontiguousarray(pairs.swapaxes(-1, -2)).view(np.float32)[..., 0]


@primitive(LANES, LANES, LANES)
def _round_to_pairs(builder: Any, a: Any, b: Any) -> Any:
    rounded = (call_llvm(builder, f"llvm.rint.v{WIDTH}f32", VECTOR, value) for value in (a, b))
    first, second = (builder.fptosi(value, INTEGERS) for value in rounded)
    both = builder.shuffle_vector(first, second, _WIDENED(list(range(2 * WIDTH))))
    return builder.bitcast(builder.trunc(both, _HALVES), VECTOR)


@primitive(LANES, LANES, LANES, LANES)
def _add_products(builder: Any, sums: Any, a: Any, b: Any) -> Any:
    # LLVM knows this pattern as one instruction, pmaddwd on x86.
    products = builder.mul(*(builder.sext(builder.bitcast(pairs, _HALVES), _WIDENED) for pairs in (a, b)))
    even, odd = (
        builder.shuffle_vector(products, products, INTEGERS(list(range(first, 2 * WIDTH, 2))))
        for first in (0, 1)
    )
    return builder.bitcast(builder.add(builder.bitcast(sums, INTEGERS), builder.add(even, odd)), VECTOR)


@primitive(LANES, LANES)
def _as_floats(builder: Any, sums: Any) -> Any:
    return builder.sitofp(builder.bitcast(sums, INTEGERS), VECTOR)


# round_to_pairs(a, b): all the lanes of a and then of b, as sixteen pairs of neighbours.
round_to_pairs: Callable[[Lanes, Lanes], Lanes] = _round_to_pairs
# add_products(sums, a, b): each lane's sum, plus the dot product of its two pairs.
add_products: Callable[[Lanes, Lanes, Lanes | float], Lanes] = _add_products
as_floats: Callable[[Lanes], Lanes] = _as_floats
