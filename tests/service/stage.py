"""Somebody who points over and over, for an emulated tracker or two emulated cameras."""

import signal
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from gestured.capture.sources.simulator import Settings, Simulator
from gestured.motion.body import Frame
from gestured.motion.recording import Recording
from tests.service.harness import HELD_POINT

RATE_HZ = 30


def pointing():
    """Out, held for a moment and back again, so that a loop has no seam."""
    person = Simulator(Settings(auto=False, noise_m=0.0))
    person.request("perform", HELD_POINT)
    frames = (reading for reading in person.read() if isinstance(reading, Frame))
    out = Recording.of(islice(frames, 52)).points
    return Recording(np.arange(2 * len(out)) / RATE_HZ, np.concatenate([out, out[::-1]]))


def plug_in_cameras(folder):
    """For the capture process to call as it starts. SIGUSR1 then stalls a camera, until SIGUSR2."""
    import pytest

    from tests.capture.camera.fakes import FakeBus, FakeWebcam
    from tests.capture.camera.studio import kiosk_rig, render, room, with_legs

    cycle = pointing().points
    bodies = cycle + ((0, 1.6, 2) - cycle[0, 0])
    bus = FakeBus(Path(folder), pytest.MonkeyPatch())

    def scene(camera, background, t):
        return render(camera, [with_legs(bodies[round(t * RATE_HZ) % len(bodies)])], background)

    for number, camera in enumerate(kiosk_rig().cameras):
        webcam = bus.plug(number, FakeWebcam(partial(scene, camera, room(number))))
    signal.signal(signal.SIGUSR1, lambda *_: setattr(webcam, "fault", "stalled"))
    signal.signal(signal.SIGUSR2, lambda *_: setattr(webcam, "fault", None))
