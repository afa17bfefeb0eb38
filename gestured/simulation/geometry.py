"""Vectors and directions, along the last axis of an array."""

import numpy as np

from gestured.motion.body import Side
from gestured.motion.directions import unit_vector
from gestured.support.arrays import Floats

UP = np.array([0.0, 1.0, 0.0])
FORWARD = np.array([0.0, 0.0, -1.0])
#: The sign of x on each side of the body.
OUTWARD: dict[Side, float] = {"left": -1.0, "right": 1.0}
OTHER: dict[Side, Side] = {"left": "right", "right": "left"}


def dot(a: Floats, b: Floats) -> Floats:
    """The scalar product, with the last axis kept so that it broadcasts."""
    product: Floats = np.einsum("...i,...i->...", a, b)[..., None]
    return product


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(length(vectors), 1e-9)


def direction(azimuth_deg: float, elevation_deg: float) -> Floats:
    return np.array(unit_vector(azimuth_deg, elevation_deg))


def rotation(turn_rad: Floats | float, bow_rad: Floats | float) -> Floats:
    """Bow forward, then turn to the right. `row_vectors @ rotation(...)` applies it; shape (..., 3, 3)."""
    cos_t, sin_t, cos_b, sin_b = np.cos(turn_rad), np.sin(turn_rad), np.cos(bow_rad), np.sin(bow_rad)
    rows = [
        [cos_t, 0 * cos_t, sin_t],
        [sin_b * sin_t, cos_b, -sin_b * cos_t],
        [-cos_b * sin_t, sin_b, cos_b * cos_t],
    ]
    return np.ascontiguousarray(np.moveaxis(np.array(rows), (0, 1), (-2, -1)))


def minimum_jerk(fraction: Floats) -> Floats:
    """How far a smooth reach has got at each fraction of its time."""
    return fraction**3 * (10 - 15 * fraction + 6 * fraction**2)
