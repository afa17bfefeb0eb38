"""Wrist sensors alone, through the emulator and the daemon, with the bundled gestures and no settings."""

import subprocess

import pytest

from gestured.capture.polhemus.emulator.tracker import Emulator
from gestured.protocol.client import Client
from gestured.simulation import BUNDLED, Scene, enact
from tests.commands import GESTURED

TOLERANCES = {"azimuth_deg": 8, "elevation_deg": 8, "size_m": 0.05}


def test_each_bundled_gesture_is_detected_once_with_its_theta(tmp_path):
    # The line runs in real time, so no movement here may lie near a threshold.
    scene = Scene(seed=5)
    scene.actor.wait(2.0)
    labels = [enact(scene.actor, name) for name in BUNDLED]
    endpoint = f"ipc://{tmp_path}/events"
    run = ["run", "--source", f"polhemus:{tmp_path}/port", "--publish", endpoint]
    with (
        Client(endpoint, topics=("gesture", "status"), on_trouble=lambda _: None) as client,
        subprocess.Popen([*GESTURED, *run]) as daemon,
    ):
        try:
            next(status for status in client if status.state == "lost")  # ready, and waiting for its tracker
            with Emulator("fastrak", scene.take().recording, tmp_path / "port"):
                detections = client.detections()
                found = [next(detections) for _ in labels]
        finally:
            daemon.terminate()
    assert [detection.gesture for detection in found] == list(BUNDLED)
    assert found[-1].t - found[0].t == pytest.approx(labels[-1].evident - labels[0].end, abs=1)
    for detection, label in zip(found, labels, strict=True):
        expected = {name: pytest.approx(value, abs=TOLERANCES[name]) for name, value in label.theta.items()}
        assert detection.theta == expected
