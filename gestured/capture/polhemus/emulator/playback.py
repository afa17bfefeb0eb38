"""A recording's wrists as sensors in front of a transmitter that is mounted as the defaults expect."""

import numpy as np

from gestured.capture.polhemus.settings import Settings
from gestured.errors import InputError
from gestured.motion.body import ROW
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats

_CLEARANCE_M = 0.05
# ASCII has three digits before the point, for inches.
_RANGE_M = 25.0
_SHOULDERS_FROM_WRISTS_M = (0.0, 0.3, 0.25)


class Playback:
    """Loops the recording, moved to put its shoulders at the default place, inside the hemisphere."""

    def __init__(self, recording: Recording) -> None:
        defaults = Settings()
        paths = {station: _path(recording, point) for station, point in defaults.stations.items()}
        paths = {station: path for station, path in paths.items() if len(path[0])}
        if not paths:
            raise InputError(
                "there is no 3-D wrist to play; it needs right_wrist or left_wrist with x, y and z"
            )
        wrists = np.concatenate([positions for _, positions in paths.values()])
        shoulders = _shoulders(recording, wrists)
        #: What to add to the recording's positions to get those that the driver gives.
        self.shift_m: Floats = defaults.shoulders_m - shoulders
        self.shift_m[2] = max(self.shift_m[2], _CLEARANCE_M - wrists[:, 2].min())
        #: The `shoulders_m` that suits this recording: the default, unless the wrists needed more room.
        self.shoulders_m: Floats = shoulders + self.shift_m
        if np.abs(wrists + self.shift_m).max() > _RANGE_M:
            raise InputError(
                f"the wrists move over {_RANGE_M:g} m, further than a tracker can report; use metres"
            )
        self._paths = {
            station: (t - recording.t[0], np.ascontiguousarray(((at + self.shift_m) @ defaults.rotation()).T))
            for station, (t, at) in paths.items()
        }
        frames = len(recording)
        self.duration_s = float(np.ptp(recording.t)) * frames / max(frames - 1, 1) or 1.0

    def at(self, t: float) -> dict[int, tuple[float, ...]]:
        """Each station's position in the transmitter's axes. A sensor has no gaps, so they are bridged."""
        return {
            station: tuple(float(np.interp(t % self.duration_s, times, axis)) for axis in axes)
            for station, (times, axes) in self._paths.items()
        }


def _path(recording: Recording, point: str) -> tuple[Floats, Floats]:
    positions = recording.points[:, ROW[point]]
    tracked = np.isfinite(positions).all(axis=1)
    return recording.t[tracked], positions[tracked]


def _shoulders(recording: Recording, wrists: Floats) -> Floats:
    """Where the middle of the shoulders usually is, or a guess at it."""
    half_width = np.array([Settings().shoulder_width_m / 2, 0, 0])
    sides = [
        _path(recording, "right_shoulder")[1] - half_width,
        _path(recording, "left_shoulder")[1] + half_width,
    ]
    middles = [np.median(side, axis=0) for side in sides if len(side)]
    return np.asarray(
        np.mean(middles, axis=0) if middles else np.median(wrists, axis=0) + _SHOULDERS_FROM_WRISTS_M
    )
