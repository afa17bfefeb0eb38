"""Has the simulated person point at the marks of a screen calibration."""

import math
from typing import Any

from gestured.motion.directions import AZIMUTH, ELEVATION, direction_deg
from gestured.protocol.messages import Message, Note, Skeleton
from gestured.screen.calibration_marks import Prompt
from gestured.screen.geometry import Screen

#: How far they stand from the screen, as in the page's aim.js, and how far they step to the side.
_DISTANCE_M, _STEP_M = 1.3, 0.5
#: Like anybody, they point again if the ring has not filled in this long.
_PATIENCE_S = 3.0


class SimulatedInstaller:
    """It makes one request at a time, since a queued one would point at a mark that has gone."""

    def __init__(self, width_m: float, height_m: float) -> None:
        self._screen = Screen(centre_m=(0, 0, -_DISTANCE_M), width_m=width_m, height_m=height_m)
        self._number, self._again_at = 0, math.inf

    def next_request(self, message: Message, prompt: Prompt) -> dict[str, Any] | None:
        """The `perform` request that is due after this message, if any."""
        if isinstance(message, Note):
            self._again_at = message.model_dump()["end"] + _PATIENCE_S
        overdue = isinstance(message, Skeleton) and message.t > self._again_at and not prompt.dwell
        if prompt.number == self._number and not overdue:
            return None
        self._number, self._again_at = prompt.number, math.inf
        stand_x_m = _STEP_M * prompt.aside
        angles = direction_deg(self._screen.place(prompt.x, prompt.y) - (stand_x_m, 0, 0))
        theta = dict(zip((AZIMUTH, ELEVATION), angles, strict=True))
        return {"gesture": "point", "theta": theta, "stand_x_m": stand_x_m, "hold_s": 60, "auto": False}
