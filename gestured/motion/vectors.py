"""Vector arithmetic for kernels. A `Vector` is a tuple, so it stays in registers."""

import math

from gestured.jit import inlined
from gestured.motion.directions import Vector as Vector
from gestured.support.arrays import Floats


@inlined
def plus(a: Vector, b: Vector, gain: float) -> Vector:
    """a + gain × b."""
    return a[0] + gain * b[0], a[1] + gain * b[1], a[2] + gain * b[2]


@inlined
def scaled(a: Vector, gain: float) -> Vector:
    return gain * a[0], gain * a[1], gain * a[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inlined
def unit(a: Vector) -> Vector:
    return scaled(a, 1 / (norm(a) + 1e-12))


@inlined
def squared_distance(a: Floats, b: Floats) -> float:
    """Between two points (3,). It is taken in the plane if either has no depth."""
    depth = a[2] - b[2]
    return float((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (0.0 if math.isnan(depth) else depth * depth))


@inlined
def distance(a: Floats, b: Floats) -> float:
    return math.sqrt(squared_distance(a, b))
