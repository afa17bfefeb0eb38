"""Wrist sensors alone, through the emulator and the driver, with the bundled gestures and no settings."""

from collections import defaultdict

import numpy as np
import pytest

from gestured.evaluation.run import detect
from gestured.motion.body import ROW
from gestured.motion.recording import Recording
from gestured.simulation import BUNDLED, Scene, enact
from tests.capture.polhemus.movement import frames_for, is_frame, state, until
from tests.performances import acted


def detected(bench, recording):
    emulator, readings = bench.connect("fastrak", recording=recording)
    frames = frames_for(readings, emulator.playback.duration_s)
    bench.disconnect()
    return detect(Recording.of(frames))


def test_the_bundled_strokes_are_detected_once_with_their_theta(bench):
    strokes, found, errors = [name for name in BUNDLED if name != "wave"], [], defaultdict(list)
    for seed in range(4):
        scene = Scene(seed)
        scene.actor.wait(2.0)
        labels = {name: enact(scene.actor, name) for name in strokes}
        detections = detected(bench, scene.take().recording)
        found += (names := [detection.gesture for detection in detections])
        assert names == [name for name in strokes if name in names]
        assert np.ptp([each.t - labels[each.gesture].end for each in detections]) < 1
        for detection in detections:
            for name, value in labels[detection.gesture].theta.items():
                errors[name].append(abs(detection.theta[name] - value))
    assert len(found) >= 0.9 * 4 * len(strokes)
    assert np.mean(errors["azimuth_deg"]) < 6 and np.mean(errors["elevation_deg"]) < 6
    assert max(errors["size_m"]) < 0.05


def test_most_waves_of_the_arm_are_detected(bench):
    """A sensor on the wrist misses most of those that swing it by less than 20 cm."""
    takes = [acted("wave", 1, seed=seed) for seed in range(32)]
    wide = [take.recording for take in takes if np.ptp(swings(take)) > 0.2]
    found = [[detection.gesture for detection in detected(bench, recording)] for recording in wide]
    assert found.count(["wave"]) > len(wide) / 2


def swings(take):
    (label,) = take.labels
    return take.recording.between(label.start, label.end).points[:, ROW["right_wrist"], 0]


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
