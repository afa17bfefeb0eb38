"""The `polhemus` table of the configuration, and the geometry that follows from it."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from gestured.capture.source import SourceSettings
from gestured.motion.body import POINT_NAMES, POINTS
from gestured.motion.directions import unit_length
from gestured.support.arrays import Floats

Coordinate = Annotated[float, Field(ge=-25, le=25)]
Vector = tuple[Coordinate, Coordinate, Coordinate]

_MOST_SKEW = np.sin(np.radians(5))


class Settings(SourceSettings):
    """By default the transmitter stands upright below the screen, its cable leading away from the user."""

    #: Which point each station's sensor is worn on.
    stations: dict[Annotated[int, Field(ge=1, le=16)], str] = Field(
        default={1: "right_wrist", 2: "left_wrist"}, min_length=1
    )
    baud: Literal[2400, 4800, 9600, 19200, 38400, 57600, 115200] = 115200
    encoding: Literal["binary", "ascii"] = "binary"
    #: Where the transmitter's +X (away from its cable) and +Z (its underside) point, in the kiosk's axes.
    x_axis: Vector = (0, 0, 1)
    z_axis: Vector = (0, -1, 0)
    #: Midway between the user's shoulders, measured from the transmitter along the kiosk's axes.
    shoulders_m: Vector = (0, 0.4, 0.9)
    shoulder_width_m: float = Field(default=0.36, ge=0.15, le=0.7)
    #: The half of the field that the sensors are in, in the transmitter's axes. By default, the user's half.
    hemisphere: Vector | None = None

    @field_validator("stations")
    @classmethod
    def _name_distinct_points(cls, stations: dict[int, str]) -> dict[int, str]:
        for point in stations.values():
            if point not in POINTS:
                raise ValueError(f"{point!r} is not a point; the points are {POINT_NAMES}")
        if len(set(stations.values())) < len(stations):
            raise ValueError("two stations are on the same point")
        return stations

    @field_validator("x_axis", "z_axis", "hemisphere", "shoulders_m")
    @classmethod
    def _have_a_direction(cls, vector: Vector | None) -> Vector | None:
        if vector is not None and np.linalg.norm(vector) < 0.01:
            raise ValueError("must not be [0, 0, 0]")
        return vector

    @model_validator(mode="after")
    def _be_at_right_angles(self) -> Self:
        if abs(unit_length(self.x_axis) @ unit_length(self.z_axis)) > _MOST_SKEW:
            raise ValueError("x_axis and z_axis must be at right angles")
        return self

    def rotation(self) -> Floats:
        """The (3, 3) matrix that takes the transmitter's axes to the kiosk's."""
        x = unit_length(self.x_axis)
        y = unit_length(np.cross(self.z_axis, x))
        return np.column_stack([x, y, np.cross(x, y)])

    def hemisphere_axis(self) -> Floats:
        """The unit vector in the transmitter's axes that the tracker is told to look along."""
        if self.hemisphere is not None:
            return unit_length(self.hemisphere)
        user = self.rotation().T @ self.shoulders_m
        return np.where(np.arange(3) == np.argmax(np.abs(user)), np.sign(user), 0.0)
