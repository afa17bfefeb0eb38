"""A screen as a rectangle in the source's space, and where a pointing ray meets it."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from gestured.motion.body import ROW, Arm
from gestured.motion.directions import Vector, unit_vector
from gestured.support.arrays import Floats

#: A ray flatter than this against the screen (the sine of about 3°) meets it too far away to mean anything.
_GRAZING = 0.05


class Screen(BaseModel):
    """`yaw_deg` turns its right edge away from the person, and `tilt_deg` leans its top away."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    centre_m: Vector
    width_m: float = Field(ge=0.01, le=1000)
    height_m: float = Field(ge=0.01, le=1000)
    yaw_deg: float = Field(default=0.0, ge=-90, le=90)
    tilt_deg: float = Field(default=0.0, ge=-90, le=90)

    @cached_property
    def _axes(self) -> tuple[Vector, Vector, Vector]:
        """Unit vectors along its top edge, down its side, and out of its face."""
        yaw, tilt = math.radians(self.yaw_deg), math.radians(self.tilt_deg)
        cy, sy, ct, st = math.cos(yaw), math.sin(yaw), math.cos(tilt), math.sin(tilt)
        return (cy, 0.0, -sy), (sy * st, -ct, cy * st), (sy * ct, st, cy * ct)

    def place(self, x: float, y: float) -> Floats:
        """The point in space at (x, y), where (0, 0) is the top left corner and (1, 1) the bottom right."""
        right, down, _ = np.array(self._axes)
        offset: Floats = (x - 0.5) * self.width_m * right + (y - 0.5) * self.height_m * down
        return offset + self.centre_m

    def locate(self, origin: Vector, azimuth_deg: float, elevation_deg: float) -> tuple[float, float] | None:
        """Where a ray meets the screen's plane, or None if it does not come at the face."""
        # This runs on every held frame, where numpy's cost per call would outweigh the arithmetic.
        right, down, normal = self._axes
        ray = unit_vector(azimuth_deg, elevation_deg)
        cx, cy, cz = self.centre_m
        start = (origin[0] - cx, origin[1] - cy, origin[2] - cz)
        approach, distance_m = -_dot(ray, normal), _dot(start, normal)
        if approach < _GRAZING or distance_m <= 0:
            return None
        length_m = distance_m / approach
        return (
            0.5 + (_dot(start, right) + length_m * _dot(ray, right)) / self.width_m,
            0.5 + (_dot(start, down) + length_m * _dot(ray, down)) / self.height_m,
        )


class Sighting(NamedTuple):
    """One point at the mark (x, y), made from `origin`."""

    x: float
    y: float
    origin: Vector
    azimuth_deg: float
    elevation_deg: float


def ray_origin(points: Floats, arm: Arm) -> Vector | None:
    """The arm's shoulder. Failing that its wrist, which lies near the same ray. None for a 2-D source."""
    for joint in ("shoulder", "wrist"):
        x, y, z = points[ROW[f"{'left' if arm == 'left' else 'right'}_{joint}"]].tolist()
        if math.isfinite(x + y + z):
            return x, y, z
    return None


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
