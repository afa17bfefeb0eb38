"""What is to be taught, and which θ to ask for next."""

import itertools
import math
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, ValidationError, model_validator

from gestured.errors import InputError
from gestured.motion.formats.label_rows import FIXED_COLUMNS, read_rows
from gestured.motion.names import check_name
from gestured.support.documents import Checked
from gestured.teaching.wording import quantity, quantity_name

#: How many values of each parameter are asked for, by the number of parameters.
_LEVELS = {1: 6, 2: 4, 3: 3, 4: 3}
FEWEST_TAKES, MOST_TAKES = 4, 200
_SHORTEST_S, _LONGEST_S = 1.5, 10
#: What to say when a field is refused, by its name.
_ADVICE = {
    "name": "give a name",
    "parameters": f"a gesture carries at most {max(_LEVELS)} quantities",
    **dict.fromkeys(("low", "high"), "each end of a range is a number, of at most a million"),
    "takes": f"a lesson has from {FEWEST_TAKES} to {MOST_TAKES} takes",
    "seconds": f"allow from {_SHORTEST_S} to {_LONGEST_S} seconds for each take",
}

Name = Annotated[str, AfterValidator(check_name)]


class Range(Checked):
    name: Name
    low: float = Field(ge=-1e6, le=1e6)
    high: float = Field(ge=-1e6, le=1e6)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.high - self.low < 1e-6:
            raise ValueError(f"{quantity_name(self.name)} must run from a lower value to a higher one")
        if self.name.lower() in FIXED_COLUMNS:
            raise ValueError(f"{self.name} is a column of every labels file; choose another name")
        return self

    def __str__(self) -> str:
        low, high = (quantity(self.name, value, 6) for value in (self.low, self.high))
        return f"{quantity_name(self.name)} from {low} to {high}"

    def levels(self, count: int) -> list[float]:
        """Both ends, and round values evenly between them, since a person has to perform them."""
        digits = -math.floor(math.log10((self.high - self.low) / 10))
        inner = np.linspace(self.low, self.high, count)[1:-1].round(digits) + 0.0  # Never -0.0.
        return [self.low, *inner.tolist(), self.high]


class Lesson(Checked):
    #: Format 1 had no `source` and no `movement`.
    format: Literal[1, 2] = 2
    name: Name
    parameters: tuple[Range, ...] = Field(default=(), max_length=max(_LEVELS))
    takes: int = Field(default=12, ge=FEWEST_TAKES, le=MOST_TAKES)
    #: The time allowed for one performance.
    seconds: float = Field(default=3.0, ge=_SHORTEST_S, le=_LONGEST_S)
    #: Whether the other arm is taught the mirror image.
    mirror: bool = False
    #: The scheme of the source that the takes come from.
    source: str | None = None
    #: What the simulated person performs for this gesture.
    movement: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({parameter.name.lower() for parameter in self.parameters}) < len(self.parameters):
            raise ValueError("two quantities have the same name")
        return self

    @property
    def parameter_names(self) -> set[str]:
        return {parameter.name for parameter in self.parameters}

    @property
    def carries(self) -> str:
        return " and ".join(map(str, self.parameters)) or "no quantity"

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


def described_lesson(fields: Mapping[str, Any]) -> Lesson:
    """The lesson that a person has asked for. Errors are worded for them, and not as pydantic does."""
    try:
        lesson = Lesson.model_validate({**fields, "format": 2})
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "value_error":
            raise InputError(str(problem["ctx"]["error"])) from None
        field = str(problem["loc"][-1])
        raise InputError(_ADVICE.get(field, f"a lesson cannot have that as its {field:.40}")) from None
    _check_labels_read_back(lesson)
    # Keyboards differ in how they compose a letter with its marks.
    return lesson.model_copy(update={"name": unicodedata.normalize("NFC", lesson.name)})


def _check_labels_read_back(lesson: Lesson) -> None:
    """Refuse a name that a labels file would not give back, such as `NaN` or a parameter called `trial`."""
    names = [parameter.name for parameter in lesson.parameters]
    rows = [[*FIXED_COLUMNS, *names], ["take.csv", "", lesson.name, "0", "1", *["1"] * len(names)]]
    with TemporaryDirectory() as folder:
        path = Path(folder, "labels.csv")
        path.write_text("".join(",".join(row) + "\n" for row in rows), encoding="utf-8")
        (row,) = read_rows(path)
    if lost := {lesson.name, *names} - {row.gesture, *row.theta}:
        raise InputError(f"{min(lost)} means something else in a labels file; choose another name")
