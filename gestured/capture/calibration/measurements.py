"""What the user measures in place of showing a board."""

from dataclasses import dataclass

from gestured.errors import InputError


@dataclass(frozen=True)
class Measurements:
    """The baseline sets the scale. More also tells how wide the lenses are, which a person shows badly."""

    #: From the middle of one lens to the middle of the other.
    baseline_m: float = 0.0
    #: From the middle of the shoulder joint to the wrist, with the arm straight.
    arm_m: float | None = None
    #: Of both cameras, along the picture's longer side.
    field_of_view_deg: float | None = None

    def __post_init__(self) -> None:
        # An arm alone will not do: longer lenses that are further apart show nearly the same.
        if not self.baseline_m:
            raise InputError("without a board, measure from lens to lens, and give that as --baseline-m")
        _check("the distance between the lenses", self.baseline_m, 0.1, 10, "metres")
        _check("an arm", self.arm_m, 0.25, 0.9, "metres")
        _check("the field of view", self.field_of_view_deg, 20, 140, "degrees")


def _check(what: str, value: float | None, low: float, high: float, unit: str) -> None:
    if value is not None and not low <= value <= high:
        raise InputError(f"{what} must be from {low} to {high} {unit}, not {value:g}")
