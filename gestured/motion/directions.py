"""Directions as two angles. Azimuth is 0 toward the screen and positive to the right; elevation is up."""

import math

import numpy as np
from numpy.typing import ArrayLike

from gestured.support.arrays import Floats

Vector = tuple[float, float, float]

#: A gesture that has these two parameters carries a direction.
AZIMUTH, ELEVATION = "azimuth_deg", "elevation_deg"


def unit_length(vectors: ArrayLike) -> Floats:
    """The vectors along the last axis, scaled to length 1. One of no length becomes NaN."""
    lengths = np.linalg.norm(np.asarray(vectors), axis=-1, keepdims=True)
    units: Floats = np.divide(vectors, np.where(lengths > 0, lengths, np.nan))
    return units


def unit_vector(azimuth_deg: float, elevation_deg: float) -> Vector:
    azimuth, elevation = math.radians(azimuth_deg), math.radians(elevation_deg)
    level = math.cos(elevation)
    return level * math.sin(azimuth), math.sin(elevation), -level * math.cos(azimuth)


def direction_deg(vector: Floats) -> tuple[float, float]:
    """The vector's azimuth and elevation."""
    x, y, z = vector
    return math.degrees(math.atan2(x, -z)), math.degrees(math.atan2(y, math.hypot(x, z)))
