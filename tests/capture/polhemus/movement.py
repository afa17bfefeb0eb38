"""A known movement, and ways to compare what a source gives with it."""

from itertools import islice

import numpy as np

from gestured.capture.source import DeviceState
from gestured.motion.body import POINTS, ROW, Frame
from gestured.motion.recording import Recording

WRISTS = [ROW["right_wrist"], ROW["left_wrist"]]
LOOP_S = 4.0


def circling(origin=(0.0, 0.0, 0.0), rate_hz=50):
    """Two wrists on different closed curves, so that a swapped or mirrored axis or station shows."""
    t = np.arange(0, LOOP_S, 1 / rate_hz)
    turn = 2 * np.pi * t / LOOP_S
    points = np.full((len(t), len(POINTS), 3), np.nan)
    points[:, WRISTS[0]] = np.column_stack(
        [0.3 + 0.2 * np.sin(turn), 1.2 + 0.3 * np.cos(turn), -0.3 + 0.1 * np.sin(2 * turn)]
    )
    points[:, WRISTS[1]] = np.column_stack(
        [-0.25 + 0.1 * np.cos(turn), 1.0 + 0.15 * np.sin(2 * turn), -0.2 + 0.12 * np.sin(turn)]
    )
    points[:, ROW["right_shoulder"]], points[:, ROW["left_shoulder"]] = (0.18, 1.4, 0), (-0.18, 1.4, 0)
    return Recording(t, points + origin)


def distances_from_path(frames, recording, shift_m):
    """For each wrist that was given, how far it is from anywhere that wrist goes in the recording."""
    given = Recording.of(frames).points
    dense_t = np.linspace(recording.t[0], recording.t[-1], 2000)
    distances = []
    for row in WRISTS:
        path = np.column_stack([np.interp(dense_t, recording.t, axis) for axis in recording.points[:, row].T])
        seen = given[np.isfinite(given[:, row, 0]), row] - shift_m
        distances += [np.linalg.norm(path - position, axis=1).min() for position in seen]
    return np.array(distances)


def until(readings, wanted):
    """The readings up to and including the first that is `wanted`."""
    taken = []
    for reading in islice(readings, 5000):
        taken.append(reading)
        if wanted(reading):
            return taken
    raise AssertionError(f"gave up after seeing { {each for each in taken if not is_frame(each)} }")


def state(name, detail=""):
    return lambda reading: (
        isinstance(reading, DeviceState) and reading.state == name and detail in reading.detail
    )


def is_frame(reading):
    return isinstance(reading, Frame)


def frames_for(readings, duration_s):
    first = until(readings, is_frame)[-1]
    return list(filter(is_frame, until(readings, lambda r: is_frame(r) and r.t >= first.t + duration_s)))
