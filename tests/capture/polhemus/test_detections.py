"""Wrist sensors alone, through the emulator and the driver, with the bundled gestures and no settings."""

import pytest

from gestured.evaluation.run import detect
from gestured.motion.recording import Recording
from gestured.simulation import BUNDLED, Scene, enact
from tests.capture.polhemus.movement import frames_for, is_frame, state, until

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


@pytest.mark.parametrize("fault", ["unplugged", "power-cut"])
@pytest.mark.parametrize("model", ["fastrak", "patriot"])
def test_a_tracker_that_goes_is_reported_within_1_s_and_detections_resume_within_5_s(bench, model, fault):
    scene = Scene(seed=0)
    scene.actor.wait(10.0)
    label = enact(scene.actor, "point")
    emulator, readings = bench.connect(model, recording=scene.take().recording)
    until(readings, is_frame)
    emulator.faults, gone = {fault}, bench.monotonic()
    back = gone + label.end - 4  # Which leaves a second to see that the point is held.
    until(readings, state("lost"))
    assert bench.monotonic() - gone < 1
    until(readings, lambda _: bench.monotonic() > back)
    emulator.faults = ()
    frames = filter(is_frame, until(readings, lambda _: bench.monotonic() > back + 5))
    assert [detection.gesture for detection in detect(Recording.of(frames))] == ["point"]
