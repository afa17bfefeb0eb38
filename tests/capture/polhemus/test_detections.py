"""Wrist sensors alone, through the emulator and the driver, with the bundled gestures and no settings."""

import pytest

from gestured.evaluation.run import detect
from gestured.motion.recording import Recording
from gestured.simulation import BUNDLED, Scene, enact
from tests.capture.polhemus.movement import frames_for

TOLERANCES = {"azimuth_deg": 8, "elevation_deg": 8, "size_m": 0.05}


def test_each_bundled_gesture_is_detected_once_with_its_theta(bench):
    scene = Scene(seed=5)
    scene.actor.wait(2.0)
    labels = [enact(scene.actor, name) for name in BUNDLED]
    emulator, readings = bench.connect("fastrak", recording=scene.take().recording)
    found = detect(Recording.of(frames_for(readings, emulator.playback.duration_s)))
    assert [detection.gesture for detection in found] == list(BUNDLED)
    assert found[-1].t - found[0].t == pytest.approx(labels[-1].evident - labels[0].end, abs=1)
    for detection, label in zip(found, labels, strict=True):
        expected = {name: pytest.approx(value, abs=TOLERANCES[name]) for name, value in label.theta.items()}
        assert detection.theta == expected
