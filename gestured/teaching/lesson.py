"""What is to be taught, and which θ to ask for next."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from gestured.documents import Checked
from gestured.motion.label_rows import FIXED_COLUMNS
from gestured.motion.names import check_name

#: How many values of each parameter are asked for, by the number of parameters.
_LEVELS = {1: 6, 2: 4, 3: 3, 4: 3}
FEWEST_TAKES = 4

Name = Annotated[str, AfterValidator(check_name)]


class Range(Checked):
    name: Name
    low: float = Field(ge=-1e6, le=1e6)
    high: float = Field(ge=-1e6, le=1e6)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.high - self.low < 1e-6:
            raise ValueError(f"{self.name} must run from a lower value to a higher one")
        if self.name.lower() in FIXED_COLUMNS:
            raise ValueError(f"{self.name} is a column of every labels file; choose another name")
        return self

    def levels(self, count: int) -> list[float]:
        """Both ends, and round values evenly between them, since a person has to perform them."""
        digits = -math.floor(math.log10((self.high - self.low) / 10))
        inner = np.linspace(self.low, self.high, count)[1:-1].round(digits) + 0.0  # Never -0.0.
        return [self.low, *inner.tolist(), self.high]


class Lesson(Checked):
    format: Literal[1] = 1
    name: Name
    parameters: tuple[Range, ...] = Field(default=(), max_length=max(_LEVELS))
    takes: int = Field(default=12, ge=FEWEST_TAKES, le=200)
    #: The time allowed for one performance.
    seconds: float = Field(default=3.0, ge=1.5, le=10)
    #: Whether the other arm is taught the mirror image.
    mirror: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({parameter.name.lower() for parameter in self.parameters}) < len(self.parameters):
            raise ValueError("two parameters have the same name")
        return self

    @property
    def parameter_names(self) -> set[str]:
        return {parameter.name for parameter in self.parameters}

    def next_theta(self, performed: Sequence[Mapping[str, float]]) -> dict[str, float]:
        """The value that is least crowded by those already performed.

        So the takes cover the range whenever the teacher stops, and a dropped take's gap is refilled.
        """
        if not self.parameters:
            return {}
        names = [parameter.name for parameter in self.parameters]
        grid = np.array(list(itertools.product(*(p.levels(_LEVELS[len(names)]) for p in self.parameters))))
        done = np.array([[theta.get(name, np.nan) for name in names] for theta in performed])
        gaps = (grid[:, None] - done.reshape(-1, len(names))) / np.ptp(grid, axis=0)
        crowding = np.nansum(1 / (1e-3 + (gaps**2).sum(axis=2)), axis=1)
        return dict(zip(names, grid[crowding.argmin()].tolist(), strict=True))
