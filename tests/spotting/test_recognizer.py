import tracemalloc
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.motion.recording import Recording
from gestured.simulation import Person, Scene, enact, perform
from gestured.spotting.classify import Classifier
from gestured.spotting.events import Detection, GestureEvent, Hold, Presence, Progress
from gestured.spotting.recognizer import Recognizer
from tests.performances import acted, events, in_passing, paired, without

AHEAD = {"azimuth_deg": 15.0, "elevation_deg": 5.0}


@pytest.fixture(scope="module")
def pointing():
    return acted("point", [AHEAD], hold_s=5.0)


@pytest.fixture(scope="module")
def busy():
    return perform(3, 120, person=Person())


def until(take, t):
    return take.recording.between(0, t)


def test_frames_one_by_one_give_the_same_events_as_a_whole_recording(bundled, busy):
    recognizer = Recognizer(bundled)
    one_by_one = [event for frame in busy.recording for event in recognizer.push(frame)]
    assert one_by_one == events(bundled, busy, object)
    assert {type(event) for event in one_by_one} == {Detection, Hold, Presence, Progress}


def test_one_carried_step_gives_the_events_and_theta_of_full_convergence(bundled, busy):
    quick, converged = events(bundled, busy), events(bundled, busy, steps=30)
    assert len(quick) > 15
    assert [d.gesture for d in quick] == [d.gesture for d in converged]
    for ours, theirs in zip(quick, converged, strict=True):
        assert ours.t == pytest.approx(theirs.t, abs=0.04)
        for name, value in ours.theta.items():
            assert value == pytest.approx(theirs.theta[name], abs=0.2 * ours.theta_sd[name])


def test_every_id_runs_from_progress_to_a_cancellation_or_a_detection_and_its_release(bundled, busy):
    recognizer, stories = Recognizer(bundled), defaultdict(str)
    for event in recognizer.push_recording(busy.recording) + recognizer.lose():
        if isinstance(event, GestureEvent):
            last = getattr(event, "cancelled", False) or getattr(event, "released", False)
            letter = type(event).__name__[0]
            stories[event.id] += letter if last else letter.lower()
    shapes = {"".join(dict.fromkeys(story)) for story in stories.values()}
    assert {"pd", "pdhH"} <= shapes <= {"pP", "pd", "d", "pdhH", "dhH", "pdH", "dH"}


def test_a_stroke_that_comes_to_nothing_is_cancelled(bundled):
    found = events(bundled, in_passing("point", 0), GestureEvent)
    assert {(type(event), event.gesture, event.id) for event in found} == {(Progress, "point", 1)}
    assert [event.cancelled for event in found] == [False] * (len(found) - 1) + [True]
    assert np.diff([event.progress for event in found]).min() >= 0


def test_a_held_point_fires_once_and_is_followed_until_the_arm_drops(bundled, pointing):
    (detection,) = events(bundled, pointing)
    holds = events(bundled, pointing, Hold)
    (label,) = pointing.labels
    assert label.start - 0.3 < detection.start < detection.end <= detection.t < label.end + 0.5
    assert [hold.released for hold in holds] == [False] * (len(holds) - 1) + [True]
    assert len(holds) == pytest.approx(30 * (holds[-1].t - detection.t), abs=1)
    assert label.end + 5 < holds[-1].t < label.end + 6


def test_a_hold_follows_the_hands_to_a_new_size(bundled):
    scene = Scene(1)
    scene.actor.wait(1.5)
    label = enact(scene.actor, "size", {"size_m": 0.4}, hold_s=1.5, then={"size_m": 0.8}, rest=False)
    holds = events(bundled, scene.take(), Hold)
    steady = [hold.theta["size_m"] for hold in holds if label.end + 0.6 < hold.t < label.end + 1.4]
    assert np.abs(np.array(steady) - 0.4).max() < 0.02
    assert np.abs(np.diff(steady)).max() < 0.004
    assert holds[-1].theta["size_m"] == pytest.approx(0.8, abs=0.02)


def test_a_person_at_rest_causes_nothing_but_presence(bundled):
    scene = Scene(2)
    scene.actor.wait(120)
    assert events(bundled, scene.take(), object) == [Presence(1, True, 0.0)]


def test_a_short_gap_in_a_stroke_is_bridged(bundled, pointing):
    middle = np.mean([pointing.labels[0].start, pointing.labels[0].end])
    assert len(paired(bundled, without(pointing, start=middle - 0.07, end=middle + 0.07)).hits) == 1


@pytest.mark.parametrize("jump_s", [-1000.0, 1000.0])
def test_a_clock_that_jumps_empties_the_window(bundled, pointing, jump_s):
    t, points = pointing.recording.t, pointing.recording.points
    jumped = Recording(t + jump_s * (t > pointing.labels[0].end - 0.2), points)
    assert events(bundled, replace(pointing, recording=jumped)) == []


def test_neither_the_origin_nor_the_epoch_matters(bundled, pointing):
    moved = Recording(pointing.recording.t + 1.8e9, pointing.recording.points + np.array([5, -3, 40]))
    (here,), (there,) = events(bundled, pointing), events(bundled, replace(pointing, recording=moved))
    assert there.t - 1.8e9 == pytest.approx(here.t, abs=1e-3)
    assert there.theta == pytest.approx(here.theta, abs=0.01)


def test_lost_tracking_releases_the_hold_and_the_next_person_has_a_new_number(bundled, pointing):
    lost_at = pointing.labels[0].end + 1
    found = events(bundled, without(pointing, start=lost_at, end=lost_at + 2), Hold | Presence)
    released = next(event for event in found if getattr(event, "released", False))
    assert lost_at < released.t < lost_at + 0.5
    presences = [(event.person, event.present) for event in found if isinstance(event, Presence)]
    assert presences == [(1, True), (1, False), (2, True)]


@pytest.mark.parametrize("ending", ["lose", "use", "enable", "person"])
def test_nothing_is_left_held(bundled, pointing, ending):
    recognizer, t = Recognizer(bundled), pointing.labels[0].end + 1
    recognizer.push_recording(until(pointing, t))
    frame = next(iter(pointing.recording.between(t + 1e-6, np.inf)))
    endings = {
        "lose": recognizer.lose,
        "use": lambda: recognizer.use(bundled),
        "enable": lambda: recognizer.enable("point", False) or recognizer.push(frame),
        "person": lambda: recognizer.push(Frame(frame.t, frame.points, person=9)),
    }
    assert [event.released for event in endings[ending]() if isinstance(event, Hold)] == [True]


def test_one_of_two_identical_gestures_wins(bundled, pointing):
    assert len(events({"a": bundled["point"], "b": bundled["point"]}, pointing)) == 1


def test_a_gesture_whose_points_are_missing_is_inactive(bundled, pointing):
    recognizer = Recognizer(bundled)
    recognizer.push_recording(until(without(pointing, "left_wrist"), pointing.labels[0].end + 1))
    states = recognizer.states()
    assert (states["size"].active, states["size"].missing) == (False, ("left_wrist",))
    assert (states["point"].active, states["point"].reason) == (True, "held")
    recognizer.use(bundled)
    assert all(state.active for state in recognizer.states().values())


def test_a_flat_source_lacks_depth(bundled, pointing):
    recognizer = Recognizer(bundled)
    recognizer.push_recording(Recording(pointing.recording.t, pointing.recording.points * (1, 1, np.nan)))
    assert recognizer.states()["point"].missing[0].endswith("wrist.z")


def test_sensitivity_trades_misses_for_false_alarms(bundled):
    recording, counts = perform(5, 400, everyday=1.0, noise_m=0.03).recording, []
    for sensitivity in (0, 0.5, 1):
        recognizer = Recognizer(bundled)
        recognizer.sensitivity = sensitivity
        counts.append(sum(isinstance(event, Detection) for event in recognizer.push_recording(recording)))
    assert counts[0] < counts[1] < counts[2]
    with pytest.raises(InputError, match="from 0 to 1"):
        recognizer.sensitivity = np.nan


def test_wild_coordinates_fire_nothing(bundled, pointing):
    rng = np.random.default_rng(0)
    wild = rng.choice([0, 1e-30, 3, -1e6, 1e300, np.inf, np.nan], pointing.recording.points.shape)
    assert events(bundled, replace(pointing, recording=Recording(pointing.recording.t, wild))) == []


def test_memory_does_not_grow_with_the_stream(bundled, busy):
    recognizer, sizes = Recognizer(bundled), []
    tracemalloc.start()
    for lap in range(4):
        recognizer.push_recording(Recording(busy.recording.t + 120 * lap, busy.recording.points))
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[1] < 20_000


def test_classify_names_each_labelled_stretch_and_reads_its_theta(bundled, busy):
    classifier = Classifier(bundled)
    found = [classifier.classify(busy.recording, label.start, label.end) for label in busy.labels]
    assert np.mean([r.gesture == label.gesture for r, label in zip(found, busy.labels, strict=True)]) > 0.95
    sizes = [
        (r.theta["size_m"], x.theta["size_m"])
        for r, x in zip(found, busy.labels, strict=True)
        if "size_m" in r.theta
    ]
    np.testing.assert_allclose(*np.array(sizes).T, atol=0.03)


def test_classify_has_no_answer_where_nobody_is_tracked(bundled, pointing):
    classifier = Classifier(bundled)
    assert classifier.classify(without(pointing).recording, 1, 2).gesture is None
    assert classifier.classify(pointing.recording, 100, 101).gesture is None
