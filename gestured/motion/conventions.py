"""A tracker's units, axes and clock, and the conversion from them to ours."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from gestured.motion.body import OPPOSITE, is_placeholder
from gestured.motion.recording import Recording
from gestured.support.arrays import Bools, Floats
from gestured.support.documents import Checked

METRES = {"m": 1.0, "ft": 0.3048, "in": 0.0254, "cm": 0.01, "mm": 0.001}
SECONDS = {"min": 60.0, "s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
OUR_AXES = "x,y,z"


def _check_axes(text: str) -> str:
    axes = re.sub(r"[\s+]", "", text.lower())
    if not re.fullmatch(r"-?[xyz](,-?[xyz]){2}", axes) or not {*"xyz"} <= {*axes}:
        raise ValueError('name the axes that point to the person\'s right, up and behind, as in "x,z,-y"')
    return axes


class Conventions(Checked):
    """What a user states about a tracker. Whatever is left out is judged from the frames."""

    #: A name, or the metres in one unit.
    unit: Literal["m", "ft", "in", "cm", "mm"] | Annotated[float, Field(ge=1e-9, le=1e3)] | None = None
    #: The tracker's axes that point to the person's right, up, and behind them, such as "x,z,-y".
    axes: Annotated[str, AfterValidator(_check_axes)] | None = None
    #: A name, or the seconds in one unit.
    time_unit: Literal["min", "s", "ms", "us", "ns"] | Annotated[float, Field(ge=1e-12, le=1e5)] | None = None
    #: The names of left and right have changed places.
    swap_sides: bool = False
    #: The tracker saw a mirror image, in which a right-hander looks left-handed.
    mirrored: bool = False

    @property
    def metres(self) -> float:
        return METRES[self.unit] if isinstance(self.unit, str) else self.unit or 1.0

    @property
    def seconds(self) -> float:
        return SECONDS[self.time_unit] if isinstance(self.time_unit, str) else self.time_unit or 1.0

    def convert(self, recording: Recording) -> Recording:
        t = recording.t if self.seconds == 1 else recording.t * self.seconds
        return Recording(t, self.convert_points(recording.points))

    def convert_points(self, points: Floats) -> Floats:
        """Convert `points` (..., rows, 3). A placeholder for a lost point is left as it is."""
        if self.swap_sides != self.mirrored:
            points = points[..., OPPOSITE[: points.shape[-2]], :]
        if self.metres == 1 and self.axes in (None, OUR_AXES) and not self.mirrored:
            return points
        axes = (self.axes or OUR_AXES).split(",")
        factors = np.array([-self.metres if axis[0] == "-" else self.metres for axis in axes])
        factors[0] *= -1 if self.mirrored else 1
        converted = points[..., ["xyz".index(axis[-1]) for axis in axes]] * factors
        return np.where(placeholders(points)[..., None], points, converted)


class Finding(NamedTuple):
    """Something in the frames that does not fit our conventions."""

    #: `plain` is corrected, `ambiguous` is refused, and `odd` is read as it is, with a warning.
    kind: Literal["plain", "ambiguous", "odd"]
    evidence: str
    #: What to do to the numbers, in words.
    change: str
    #: The fields of `Conventions` that make this change. Unless the finding is plain, they are a guess.
    settings: Mapping[str, str | float]
    #: Any other way to read the evidence, with its setting.
    otherwise: str = ""


def placeholders(points: Floats) -> Bools:
    """Which of `points` (..., 3) stand for a lost point."""
    return is_placeholder(*np.moveaxis(points, -1, 0))


def metres_in(unit: str) -> float:
    """The metres in a unit that a file names. An unknown unit is taken as the metre, and checked later."""
    spellings = {"milli": "mm", "centi": "cm", "inch": "in", "f": "ft"}
    unit = unit.strip("\0 ").lower()
    return METRES.get(
        next((short for start, short in spellings.items() if unit.startswith(start)), unit), 1.0
    )
