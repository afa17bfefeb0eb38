"""Give pointing events their place on the screen."""

from typing import NamedTuple

from gestured.arrays import Floats
from gestured.events import Detection, Hold, Progress
from gestured.motion.directions import AZIMUTH, ELEVATION, Vector
from gestured.screen.dwell import Dwell
from gestured.screen.geometry import Screen, ray_origin
from gestured.screen.settings import ScreenSettings

_STEP_DEG = 0.1


class ScreenPosition(NamedTuple):
    """From (0, 0) at the top left to (1, 1), and beyond for a point that misses the screen.

    `dwell` rises to 1 while a held point rests, and `selected` is true on the one frame that it gets there.
    That frame's position is the mean over the rest. A gesture still in progress has no uncertainty yet: 0.
    """

    x: float
    y: float
    sd_x: float
    sd_y: float
    dwell: float = 0.0
    selected: bool = False


class Pointer:
    def __init__(self, screen: Screen, settings: ScreenSettings) -> None:
        self._screen = screen
        longer_m = max(screen.width_m, screen.height_m)
        self._aspect = screen.width_m / longer_m, screen.height_m / longer_m
        self._dwell = Dwell(settings.dwell_s, settings.dwell_radius)
        self._held: int | None = None

    def follow(self, event: Detection | Hold | Progress, points: Floats) -> ScreenPosition | None:
        """None for a gesture that carries no direction, and for a point away from the screen's plane."""
        if AZIMUTH not in event.theta or ELEVATION not in event.theta:
            return None
        origin = ray_origin(points, event.arm)
        position = self._locate(event, origin) if origin else None
        if not isinstance(event, Hold):
            return position
        on_screen = position is not None and 0 <= position.x <= 1 and 0 <= position.y <= 1
        if event.id != self._held or not on_screen:
            self._held = event.id
            self._dwell.reset()
        return self._dwelt(position, event.t) if position and on_screen and not event.released else position

    def _locate(self, event: Detection | Hold | Progress, origin: Vector) -> ScreenPosition | None:
        azimuth, elevation = event.theta[AZIMUTH], event.theta[ELEVATION]
        at = self._screen.locate(origin, azimuth, elevation)
        aside = self._screen.locate(origin, azimuth + _STEP_DEG, elevation)
        above = self._screen.locate(origin, azimuth, elevation + _STEP_DEG)
        if not (at and aside and above):
            return None
        if isinstance(event, Progress):
            return ScreenPosition(*at, 0.0, 0.0)
        # Independent errors in the two angles, carried through the local slope of the projection.
        across, upward = event.theta_sd[AZIMUTH] / _STEP_DEG, event.theta_sd[ELEVATION] / _STEP_DEG
        sd_x, sd_y = (
            (((a - p) * across) ** 2 + ((b - p) * upward) ** 2) ** 0.5
            for p, a, b in zip(at, aside, above, strict=True)
        )
        return ScreenPosition(*at, sd_x, sd_y)

    def _dwelt(self, position: ScreenPosition, t: float) -> ScreenPosition:
        wide, tall = self._aspect
        rest = self._dwell.push(t, position.x * wide, position.y * tall)
        if rest.selected:
            return position._replace(x=rest.x / wide, y=rest.y / tall, dwell=1.0, selected=True)
        return position._replace(dwell=rest.progress)
