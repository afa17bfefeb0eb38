"""Exponentials and logarithms of `Lanes`. The kernels work in base 2, which saves a multiplication in each.

The polynomials are minimax fits, split in halves that the processor can work on at the same time.
"""

import math

from gestured.engine.lanes import Lanes, low_bits_as_exponent, maximum, where
from gestured.jit import inlined

BITS_PER_NAT = 1 / math.log(2)

# Adding 1.5 × 2²³ leaves the nearest integer in a float32's low bits, and 127 is the exponent's bias.
_ROUNDER = 1.5 * 2**23 + 127


@inlined
def exp2(x: Lanes) -> Lanes:
    """2^x for x ≤ 60, to 3e-7 of its value. It stops at 2⁻⁶⁰, because denormal numbers are slow."""
    x = maximum(x, -60.0)
    rounded = x + _ROUNDER
    f = x - (rounded - _ROUNDER)
    square = f * f
    high = (0.240222346 + f * 0.0555030836) + square * (0.009671875 + f * 0.00134072588)
    return ((1.0 + f * 0.693147215) + square * high) * low_bits_as_exponent(rounded)


@inlined
def log2_add(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """log2(2^a + 2^b) to 3e-6, and a's share of that sum, which is exactly 0 or 1 when the gap is wide."""
    y = exp2(-abs(a - b))
    square = y * y
    high = (0.458270748 - y * 0.279538022) + square * (0.123451381 - y * 0.0264574134)
    total = maximum(a, b) + y * ((1.44255314 - y * 0.718281906) + square * high)
    larger = 1.0 / (1.0 + y)
    return total, where(a > b, larger, 1.0 - larger)
