"""Find the gesture in the few seconds that were allowed for it."""

import numpy as np

from gestured.arrays import Floats
from gestured.errors import InputError
from gestured.motion.body import ROW
from gestured.motion.recording import Recording

_STEP_S = 1 / 30
_SMOOTHING = np.hanning(9) / np.hanning(9).sum()
#: Thresholds are shares of the take's own speed, reach and jitter, since a 2-D source has no unit.
_MOVING_SHARE = 0.15
_HOME_SHARE = 0.35
_REACH_IN_JITTERS = 10.0
_LONGEST_PAUSE_S = 0.35
_LEAST_TRACKED = 0.7


def find_stroke(recording: Recording) -> tuple[float, float]:
    """From the wrists' first movement to their last, without a separate return to where they began."""
    t, wrists, jitter = _smooth_wrists(recording)
    away = np.linalg.norm(wrists - wrists[0], axis=1)
    if away.max() <= _REACH_IN_JITTERS * jitter + 1e-9:
        raise InputError("no movement was seen")
    speed = np.linalg.norm(np.gradient(wrists, axis=0), axis=1)
    moving = np.flatnonzero(speed > _MOVING_SHARE * speed.max())
    bouts = np.split(moving, np.flatnonzero(np.diff(moving) * _STEP_S > _LONGEST_PAUSE_S) + 1)
    travel = np.array([speed[bout].sum() for bout in bouts])
    bouts = [bout for bout, far in zip(bouts, travel, strict=True) if far > _MOVING_SHARE * travel.max()]
    home = _HOME_SHARE * away.max()
    if len(bouts) > 1 and away[bouts[-1][-1]] < home < away[bouts[-2][-1]]:
        bouts.pop()
    return round(float(t[bouts[0][0]]), 3), round(float(t[bouts[-1][-1]]), 3)


def _smooth_wrists(recording: Recording) -> tuple[Floats, Floats, float]:
    """Even times (T,), the tracked wrist coordinates at those times (T, up to 6), and their typical noise."""
    raw = recording.points[:, [ROW["left_wrist"], ROW["right_wrist"]]].reshape(-1, 6)
    seen = np.isfinite(raw)
    usable = np.flatnonzero(seen.sum(axis=0) >= max(_LEAST_TRACKED * len(raw), len(_SMOOTHING)))
    if not len(usable):
        raise InputError("the hands were out of view")
    t = np.arange(recording.t[0], recording.t[-1] + _STEP_S, _STEP_S, dtype=np.float64)
    even = np.array([np.interp(t, recording.t[seen[:, i]], raw[seen[:, i], i]) for i in usable])
    padded = np.pad(even, ((0, 0), (len(_SMOOTHING) // 2,) * 2), mode="edge")
    smooth = np.array([np.convolve(row, _SMOOTHING, mode="valid") for row in padded])
    return t, smooth.T, float(np.median(np.abs(even - smooth), axis=1).max()) * 1.5
