"""Somebody who points over and over, and the emulated cameras and clocks of a daemon's processes."""

import sys
import time
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from gestured.capture.sources.simulator import Settings, Simulator
from gestured.motion.body import Frame
from gestured.motion.recording import Recording
from tests.service.harness import HELD_POINT

RATE_HZ = 30
#: On the cameras' clock, from their start.
STALL_S = 3, 8


def pointing():
    """Out, held for a moment and back again, so that a loop has no seam."""
    person = Simulator(Settings(auto=False, noise_m=0.0))
    person.request("perform", HELD_POINT)
    frames = (reading for reading in person.read() if isinstance(reading, Frame))
    out = Recording.of(islice(frames, 52)).points
    return Recording(np.arange(2 * len(out)) / RATE_HZ, np.concatenate([out, out[::-1]]))


def plug_in_cameras(folder):
    """For the capture process to call as it starts. The second camera stalls for the span `STALL_S`."""
    import pytest

    from tests.capture.camera.fakes import FakeBus, FakeWebcam
    from tests.capture.camera.studio import kiosk_rig, render, room, with_legs

    cycle = pointing().points
    bodies = cycle + ((0, 1.6, 2) - cycle[0, 0])
    bus, rig = FakeBus(Path(folder), pytest.MonkeyPatch()), kiosk_rig()
    began, rooms = bus.clock.monotonic(), [room(0), room(1)]

    def scene(number, t):
        body = bodies[round((t - began) * RATE_HZ) % len(bodies)]
        return render(rig.cameras[number], [with_legs(body)], rooms[number])

    def first_scene(t):
        second.fault = "stalled" if STALL_S[0] <= t - began < STALL_S[1] else None
        return scene(0, t)

    second = bus.plug(1, FakeWebcam(partial(scene, 1)))
    bus.plug(0, FakeWebcam(first_scene))


def use_test_clock(folder):
    """For a daemon's processes to call as they start. Frames then age only when the test says so.

    The time is the size of the file `clock`. The capture process adds each frame's stamp to `stamps`.
    """

    def now():
        seconds = Path(folder, "clock").stat().st_size
        if "capture" in sys.orig_argv:
            with Path(folder, "stamps").open("ab") as stamps:
                stamps.write(bytes([seconds]))
        return float(seconds)

    time.perf_counter = now
