"""Which parts of the pictures have been seen, and keeping only the views that add something."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from gestured.capture.camera.pictures.picture import Size
from gestured.support.arrays import Bools, Floats

T = TypeVar("T")

_MOST_VIEWS = 100
# As the person who faces the camera would say it: the picture's left is their right.
_PLACES = (
    ("high on your right", "high in the middle", "high on your left"),
    ("on your right", "in the middle", "on your left"),
    ("low on your right", "low in the middle", "low on your left"),
)


class DistinctViews(Generic[T]):
    """A view's points are (2 cameras, n, 2) pixels, NaN where not seen. Memory is flat in any footage."""

    def __init__(self, spacing: float) -> None:
        #: Views must differ by this share of the picture's longer side.
        self._spacing = spacing
        self.points: list[Floats] = []
        self.views: list[T] = []

    def offer(self, points: Floats, sizes: Sequence[Size], view: T) -> None:
        if all(movement_px(points, kept) > self._spacing * np.max(sizes) for kept in self.points):
            self.points.append(points)
            self.views.append(view)
        if len(self.views) > _MOST_VIEWS:
            self._spacing *= 1.2
            offered, self.points, self.views = zip(self.points, self.views, strict=True), [], []
            for kept_points, kept_view in offered:
                self.offer(kept_points, sizes, kept_view)


def movement_px(now: Floats, before: Floats) -> float:
    """How far the points moved, on average, in the camera where they moved most. Infinite if newly seen."""
    distances = np.linalg.norm(now - before, axis=2)
    return max(
        float(np.nanmean(moved)) if np.isfinite(moved).any() else np.inf
        for moved, points in zip(distances, now, strict=True)
        if np.isfinite(points).any()
    )


def covered(points: Sequence[Floats], sizes: Sequence[Size]) -> Bools:
    """(2 cameras, 3 rows, 3 columns): the ninths of each picture in which points have been seen."""
    ninths = np.zeros((2, 3, 3), bool)
    for side, size in enumerate(sizes if points else ()):
        pixels = np.concatenate([view[side] for view in points])
        columns, rows = (3 * pixels[np.isfinite(pixels[:, 0])] / size).clip(0, 2).astype(int).T
        ninths[side, rows, columns] = True
    return ninths


def describe(ninths: Bools) -> str:
    return f"left {ninths[0].sum()}/9, right {ninths[1].sum()}/9 of the picture"


def emptiest_place(ninths: Bools) -> str:
    """Where the fewest cameras have seen anything, nearest to the middle first."""
    row, column = min(
        np.ndindex(3, 3), key=lambda at: (ninths[:, *at].sum(), abs(at[0] - 1) + abs(at[1] - 1))
    )
    return _PLACES[row][column]
