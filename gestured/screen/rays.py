"""Where each outstretched arm points on a calibrated screen, whether or not a point has been detected.

The direction is read as for a held point, since that is what the screen was calibrated with.
"""

import math
from collections.abc import Mapping

import numpy as np

from gestured.model.model import HeldPose, Model
from gestured.motion.body import SIDES
from gestured.motion.directions import AZIMUTH, ELEVATION
from gestured.motion.features import ROWS_PER_FRAME, FeatureStream
from gestured.screen.geometry import Screen, ray_origin
from gestured.spotting.readout import Reader
from gestured.support.arrays import Floats

#: An arm that points goes on doing so until it is this many times as far from a pointing pose.
_HYSTERESIS = 1.3


class RayCaster:
    def __init__(self, screen: Screen, models: Mapping[str, Model]) -> None:
        self._screen = screen
        # For each arm, the last model that carries a direction. `point` is sorted last, so it is preferred.
        found = {
            SIDES.index(variant.arm): (model, variant, variant.held)
            for _, model in sorted(models.items(), key=lambda named: named[0] == "point")
            if {AZIMUTH, ELEVATION} <= {parameter.name for parameter in model.parameters}
            for variant in model.variants
            if variant.held and variant.arm != "both"
        }
        names = sorted({name for _, variant, _ in found.values() for name in variant.all_features})
        columns = {name: column for column, name in enumerate(names)}
        self._arms: dict[int, tuple[Model, HeldPose, list[int], Reader]] = {}
        for side, (model, variant, held) in found.items():
            reader = Reader(held.readouts, columns, variant.chain.bounds)
            self._arms[side] = model, held, [columns[name] for name in held.features], reader
        self._features = FeatureStream(names)
        self._rows = np.empty((ROWS_PER_FRAME + 1, len(names)), np.float32)
        self._stamps = np.empty((len(self._rows), 3))
        self._newest = np.full((len(SIDES), 3), np.nan)

    def reset(self) -> None:
        self._features.reset()
        self._newest[:] = np.nan

    def follow(self, t: Floats, points: Floats) -> Floats:
        """(frames, sides, 3): x, y, and the screens that a radian spans. NaN unless the arm points."""
        rays = np.empty((len(t), *self._newest.shape))
        for at in range(len(t)):
            if end := self._features.push(t[at : at + 1], points[at : at + 1], self._rows, self._stamps, 0):
                for side in self._arms:
                    self._newest[side] = self._read(side, end - 1, points[at]) or math.nan
            rays[at] = self._newest
        return rays

    def _read(self, side: int, row: int, points: Floats) -> tuple[float, float, float] | None:
        model, held, columns, reader = self._arms[side]
        offsets = held.poses - self._rows[row].take(columns)
        radius = held.radius * (1 if math.isnan(self._newest.item(side, 0)) else _HYSTERESIS)
        reading = reader.pose(self._rows[row]) if np.vecdot(offsets, offsets).min() < radius**2 else None
        if not reading or not (origin := ray_origin(points, SIDES[side])):
            return None
        theta, screen = model.named(reading.theta), self._screen
        place = screen.locate(origin, theta[AZIMUTH], theta[ELEVATION])
        return place and (*place, math.dist(origin, screen.centre_m) / min(screen.width_m, screen.height_m))
