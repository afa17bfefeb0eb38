import numpy as np
import pytest

from gestured import Recognizer, load_models, read_recording
from gestured.bundled_files import BUNDLED_MODELS
from gestured.motion.body import Frame
from gestured.motion.recording import Recording
from gestured.simulation import Person, Scene, Tracker, apart, perform, pinch_and_carry, show
from gestured.spotting.events import Hand, Presence
from tests.hands import frames_of, showing

MODELS = {"wave": load_models(BUNDLED_MODELS)["wave"]}


def hands(recording):
    return [event for event in Recognizer(MODELS).push_recording(recording) if isinstance(event, Hand)]


def changes(*runs, rate_hz=30):
    points = frames_of(*runs)
    return hands(Recording(np.arange(len(points)) / rate_hz, points))


def shapes(events):
    return [event.shape for event in events]


@pytest.mark.parametrize("rate_hz", [10, 15, 24, 30, 60, 120])
@pytest.mark.parametrize("shape", ["fist", "none"])
def test_a_change_is_published_within_120_ms(rate_hz, shape):
    _, change = changes(("open", rate_hz), (shape, rate_hz), rate_hz=rate_hz)
    assert (change.shape, change.arm, change.person) == (shape, "right", 1)
    assert 1 < change.t <= 1.12
    assert 0.5 < change.confidence <= 1


@pytest.mark.parametrize("flicker", [("open", 2), ("fist", 2), ("none", 3), (None, 9)])
def test_a_flicker_does_not_end_a_pinch(flicker):
    assert shapes(changes(("pinch", 10), flicker, ("pinch", 1), flicker, ("pinch", 10))) == ["pinch"]


def test_a_hand_that_keeps_changing_has_no_shape():
    assert shapes(changes(("pinch", 10), *[("open", 1), ("fist", 1)] * 10)) == ["pinch", "none"]


def test_a_gap_that_hovers_at_the_limit_does_not_chatter():
    scene = Scene(0, Person(), Tracker(fingers=True))
    show(scene.actor, "right", "pinch")
    scene.actor.wait(0.5)
    scene.actor.shape("right", apart(0.027))
    scene.actor.wait(10)
    assert shapes(hands(scene.take().recording)) == ["pinch"]


def test_a_lost_hand_ends_in_none_with_no_confidence():
    _, lost = changes(("fist", 30), (None, 30))
    assert (lost.shape, lost.confidence) == ("none", 0)
    assert lost.t < 1.4


def test_a_shape_ends_before_its_person_leaves_and_begins_anew_for_the_next():
    recognizer = Recognizer(MODELS)
    frames = [Frame(frame / 30, showing("victory"), person=frame // 10) for frame in range(20)]
    events = [event for frame in frames for event in recognizer.push(frame)] + recognizer.lose()
    told = [(e.person, e.present if isinstance(e, Presence) else e.shape) for e in events]
    assert told == [(person, what) for person in (1, 2) for what in (True, "victory", "none", False)]


def test_a_clock_that_is_set_back_delays_nothing():
    t = np.concatenate([100 + np.arange(31) / 30, np.arange(30) / 30])
    _, change = hands(Recording(t, frames_of(("open", 30), ("fist", 31))))
    assert (change.shape, change.t < 0.12) == ("fist", True)


@pytest.mark.parametrize("seed", range(4))
def test_a_recording_gives_the_same_events_as_its_frames(seed):
    recording = perform(seed, 30, tracker=Tracker.random(seed, "stereo").with_fingers(seed)).recording
    recognizer = Recognizer(MODELS)
    one_by_one = [event for frame in recording for event in recognizer.push(frame)]
    assert Recognizer(MODELS).push_recording(recording) == one_by_one
    assert sum(isinstance(event, Hand) for event in one_by_one) > 4


def test_a_source_with_no_fingers_has_no_shapes():
    recording = perform(0, 20).recording
    assert hands(recording) == hands(recording.compact()) == []


def test_people_carry_in_one_unbroken_pinch():
    for seed in range(20):
        tracker = Tracker(fingers=True, finger_noise_m=0.003, finger_dropout=0.02, depth_noise=2)
        scene = Scene(seed, Person.random(seed), tracker)
        pinch_and_carry(scene.actor, "left", (-0.3, 0.1), (0.2, -0.1))
        told = shapes(hands(scene.take().recording))
        assert [shape for shape in told if shape != "none"][-3:] == ["open", "pinch", "open"]
        assert told.count("pinch") == 1


@pytest.mark.parametrize("shape", ["open", "fist", "index", "victory", "thumb_up", "thumb_down", "horns"])
def test_a_photograph_gives_its_shape_once(shared, monkeypatch, shape):
    monkeypatch.setenv("GESTURED_POSE_MODELS", str(shared / "camera" / "models"))
    found = hands(read_recording(shared / "data" / "hand_stills" / f"{shape}_02.jpg"))
    assert [(hand.arm, hand.shape) for hand in found] == ([] if shape == "horns" else [("right", shape)])
