"""Find the screen from a few points at known marks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from gestured.errors import InputError
from gestured.motion.directions import direction_deg, unit_vector
from gestured.screen.geometry import Screen, Sighting
from gestured.support.arrays import Floats

MIN_MARKS = 4
#: How well people aim, and how far the fit may stray from an upright screen of the stated size.
_AIM_SD_DEG = 2.0
_TURN_SD_DEG = 5.0
_LOG_SIZE_SD = 0.3
#: A typical miss above this share of the marks' own spread means that the points did not follow the marks.
_WORST_MISS = 0.35


class ScreenFit(NamedTuple):
    """`miss_deg` and `distance_m` are medians over the sightings."""

    screen: Screen
    miss_deg: float
    distance_m: float


def fit_screen(sightings: Sequence[Sighting], width_m: float, height_m: float) -> ScreenFit:
    """The rectangle that best explains the sightings.

    From one standing place a small near screen looks like a large far one, so the stated size settles the
    distance. From two places parallax settles it, and the size gives way to absorb over- or under-pointing.
    """
    marks = np.array([(sighting.x, sighting.y) for sighting in sightings]).reshape(-1, 2)
    if len(np.unique(marks, axis=0)) < MIN_MARKS or marks.std(axis=0).min() < 0.1:
        raise InputError(f"a calibration needs at least {MIN_MARKS} marks, spread over the screen")

    def screen_of(unknowns: Floats) -> Screen:
        x, y, z, log_width, log_height, yaw, tilt = unknowns.tolist()
        size = {"width_m": width_m * math.exp(log_width), "height_m": height_m * math.exp(log_height)}
        return Screen.model_construct(None, centre_m=(x, y, z), yaw_deg=yaw, tilt_deg=tilt, **size)

    def residuals(unknowns: Floats) -> Floats:
        misses = _misses_deg(screen_of(unknowns), sightings).ravel() / _AIM_SD_DEG
        return np.concatenate([misses, unknowns[3:5] / _LOG_SIZE_SD, unknowns[5:] / _TURN_SD_DEG])

    ahead = [np.add(s.origin, 1.5 * np.array(unit_vector(s.azimuth_deg, s.elevation_deg))) for s in sightings]
    limits = np.array([np.inf, np.inf, np.inf, 1.0, 1.0, 60.0, 60.0])
    start = np.concatenate([np.mean(ahead, axis=0), np.zeros(4)])
    # The robust loss keeps one fumbled mark from bending the rest.
    found = least_squares(residuals, start, bounds=(-limits, limits), loss="soft_l1", x_scale="jac")
    return _judged(screen_of(found.x), sightings)


def _misses_deg(screen: Screen, sightings: Sequence[Sighting]) -> Floats:
    return _expected_deg(screen, sightings) - [(s.azimuth_deg, s.elevation_deg) for s in sightings]


def _expected_deg(screen: Screen, sightings: Sequence[Sighting]) -> Floats:
    return np.array([direction_deg(screen.place(s.x, s.y) - s.origin) for s in sightings])


def _judged(screen: Screen, sightings: Sequence[Sighting]) -> ScreenFit:
    miss_deg = float(np.median(np.linalg.norm(_misses_deg(screen, sightings), axis=1)))
    spread_deg = float(np.linalg.norm(_expected_deg(screen, sightings).std(axis=0)))
    distance_m = float(np.median([math.dist(s.origin, screen.centre_m) for s in sightings]))
    if miss_deg > _WORST_MISS * spread_deg or distance_m > 15:
        raise InputError(
            "these points do not follow the marks, so nothing was saved. "
            "Point at each mark with a straight arm, and hold still until its ring closes"
        )
    return ScreenFit(Screen.model_validate(screen.model_dump()), miss_deg, distance_m)
