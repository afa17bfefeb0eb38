"""Give a gesture that carries a direction its place on a calibrated screen."""

import math

from gestured.motion.directions import AZIMUTH, ELEVATION
from gestured.screen.geometry import Screen, ray_origin
from gestured.spotting.events import Detection, GestureEvent, Hold, ScreenPosition
from gestured.support.arrays import Floats

_STEP_DEG = 0.1


def has_direction(event: GestureEvent) -> bool:
    return AZIMUTH in event.theta and ELEVATION in event.theta


def place(screen: Screen, event: GestureEvent, points: Floats) -> ScreenPosition | None:
    """None for a gesture that carries no direction, and for a point away from the screen's plane."""
    if not (has_direction(event) and (origin := ray_origin(points, event.arm))):
        return None
    azimuth, elevation = event.theta[AZIMUTH], event.theta[ELEVATION]
    at = screen.locate(origin, azimuth, elevation)
    aside = screen.locate(origin, azimuth + _STEP_DEG, elevation)
    above = screen.locate(origin, azimuth, elevation + _STEP_DEG)
    if not (at and aside and above):
        return None
    if not isinstance(event, Detection | Hold):
        return ScreenPosition(*at, 0.0, 0.0)
    # Independent errors in the two angles, carried through the local slope of the projection.
    across, upward = event.theta_sd[AZIMUTH] / _STEP_DEG, event.theta_sd[ELEVATION] / _STEP_DEG
    sd_x, sd_y = (
        math.hypot((a - p) * across, (b - p) * upward) for p, a, b in zip(at, aside, above, strict=True)
    )
    return ScreenPosition(*at, sd_x, sd_y)
