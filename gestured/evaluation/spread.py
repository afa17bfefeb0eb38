"""How much a figure differs between people."""

from collections.abc import Iterable
from statistics import fmean, stdev
from typing import NamedTuple


class Spread(NamedTuple):
    """Each person counts once. `sd` is the sample standard deviation, and None for one person."""

    people: int
    mean: float
    sd: float | None
    lowest: float
    highest: float


def spreads(people: Iterable[dict[str, float | None]]) -> dict[str, Spread]:
    """The spread of each figure, over the people who have it."""
    values: dict[str, list[float]] = {}
    for figures in people:
        for name, value in figures.items():
            if value is not None:
                values.setdefault(name, []).append(value)
    return {
        name: Spread(len(each), fmean(each), stdev(each) if len(each) > 1 else None, min(each), max(each))
        for name, each in values.items()
    }
