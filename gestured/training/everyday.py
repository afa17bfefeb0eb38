"""Simulated people who go about their day, so that users need record no background."""

from pathlib import Path

import numpy as np

from gestured.jit import fingerprint
from gestured.motion import cache
from gestured.motion.recording import Recording

#: Far from the seeds that tests and demos use.
_FIRST_SEED = 7_000_000
_STROKE_M = 0.5


def everyday_movement(minutes: int, flat_size: float | None, fingers: bool) -> list[Recording]:
    """A recording for each minute. Some hold the bundled gestures, which a new one runs beside.

    A 2-D source may be in any unit. For one, give the size of a typical stroke.
    """
    recordings = _remembered(minutes, fingers)
    if flat_size is None:
        return recordings
    return [Recording(r.t, r.points * (flat_size / _STROKE_M) * (1, 1, np.nan)) for r in recordings]


def _remembered(minutes: int, fingers: bool) -> list[Recording]:
    """Every training uses the same minutes, so each is simulated once for each version of the simulator."""
    try:
        version = fingerprint(Path(__file__)).hex()
    except OSError:  # There is no source to tell the version by.
        return [_simulated(minute, fingers) for minute in range(minutes)]
    recordings = []
    for minute in range(minutes):
        key = f"everyday-{minute}-{fingers:d}-{version}"
        if (recording := cache.load(key)) is None:
            cache.store(key, recording := _simulated(minute, fingers))
        recordings.append(recording)
    cache.trim()
    return recordings


def _simulated(minute: int, fingers: bool) -> Recording:
    from gestured.simulation import BUNDLED, Tracker, perform

    seed = _FIRST_SEED + minute
    tracker = Tracker.random(seed).with_fingers(seed) if fingers else Tracker.random(seed)
    take = perform(seed, 60, gestures=BUNDLED if minute % 3 == 1 else (), tracker=tracker)
    return take.recording.compact()
