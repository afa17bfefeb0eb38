from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, ROW, SIDES
from gestured.simulation import BUNDLED, REPERTOIRE, Person, Scene, Tracker, enact, perform

EXACT = Tracker(noise_m=0.0)
MACHINE = Person(unsteadiness=0.0)
seeds = st.integers(0, 2**32)


def between(points, a, b):
    return points[..., ROW[b], :] - points[..., ROW[a], :]


def apart(points, a, b):
    return np.linalg.norm(between(points, a, b), axis=-1)


def angles(vector):
    x, y, z = vector
    return np.degrees([np.arctan2(x, -z), np.arctan2(y, np.hypot(x, z))])


def final_pose(person, name, theta, side="right", seed=0):
    scene = Scene(seed, person, EXACT)
    enact(scene.actor, name, theta, side=side, hold_s=0.5, rest=False)
    return scene.take().recording.compact().points[-1]


def test_a_seed_gives_one_performance_and_another_seed_another():
    first, again, other = perform(1, 20), perform(1, 20), perform(2, 20)
    assert first.labels == again.labels != other.labels
    assert np.array_equal(first.recording.compact().points, again.recording.compact().points)


def test_a_minute_holds_every_bundled_gesture_and_everyday_movement_holds_none():
    assert {label.gesture for label in perform(3, 60).labels} == set(BUNDLED)
    everyday = perform(3, 60, gestures=())
    assert everyday.labels == ()
    assert np.ptp(between(everyday.recording.compact().points, "head", "right_wrist")[:, 1]) > 0.3


@given(seeds)
def test_anybody_moves_like_a_body(seed):
    person = Person.random(seed)
    take = perform(seed, 40, gestures=list(REPERTOIRE), person=person, tracker=EXACT, everyday=1.0)
    points = take.recording.compact().points
    assert np.isfinite(points).all()
    for side in SIDES:
        bones = apart(points, f"{side}_shoulder", f"{side}_elbow") + apart(
            points, f"{side}_elbow", f"{side}_wrist"
        )
        assert np.median(bones) == pytest.approx(person.arm_m, rel=0.02)
        assert bones.max() < 1.35 * person.arm_m
        assert np.linalg.norm(np.diff(points[:, ROW[f"{side}_wrist"]], axis=0), axis=1).max() * 30 < 7.0
    times = [time for label in take.labels for time in (label.start, label.end)]
    assert times == sorted(times)
    assert times[-1] < take.recording.t[-1] - 0.5


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("turn_deg", [-30, 0, 30])
@pytest.mark.parametrize("target", [(0, 0), (-60, 20), (45, -35), (77, 81)])
def test_a_fingertip_lies_on_the_ray_to_the_target_however_the_body_is_turned(side, turn_deg, target):
    person = replace(MACHINE, sighting=0.0, turn_deg=turn_deg)
    shoulder = Scene(0, person, EXACT).record(0, 0.01).points[0, ROW[f"{side}_shoulder"]]
    pose = final_pose(person, "point", dict(zip(("azimuth_deg", "elevation_deg"), target, strict=True)), side)
    assert angles(pose[ROW[f"{side}_index"]] - shoulder) == pytest.approx(target, abs=1.5)


def test_people_sight_along_the_fingertip_which_leaves_the_arm_high():
    pose = final_pose(MACHINE, "point", {"azimuth_deg": 0, "elevation_deg": 0})
    assert angles(between(pose, "right_shoulder", "right_wrist"))[1] == pytest.approx(14.5, abs=2.5)


@given(seeds, st.floats(0.15, 0.8))
def test_size_is_the_distance_between_the_wrists(seed, size_m):
    pose = final_pose(replace(Person.random(seed), unsteadiness=0.0), "size", {"size_m": size_m}, seed=seed)
    assert apart(pose, "left_wrist", "right_wrist") == pytest.approx(size_m, abs=1e-6)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    ("name", "way"),
    [("swipe_left", (-1, 0)), ("swipe_right", (1, 0)), ("swipe_up", (0, 1)), ("swipe_down", (0, -1))],
)
def test_a_swipe_label_spans_the_stroke_without_wind_up_or_return(side, name, way):
    for seed in range(10):
        scene = Scene(seed, MACHINE, EXACT)
        label = enact(scene.actor, name, side=side)
        along = (
            scene.take().recording.between(label.start, label.end).points[:, ROW[f"{side}_wrist"], :2] @ way
        )
        assert along[-1] - along[0] > 0.3
        assert np.abs(np.diff(along)).sum() < 1.15 * (along[-1] - along[0])


def test_a_held_pose_moves_on_without_a_second_label():
    scene = Scene(0, MACHINE, EXACT)
    enact(scene.actor, "size", {"size_m": 0.3}, then={"size_m": 0.8}, rest=False)
    take = scene.take()
    assert [label.theta for label in take.labels] == [{"size_m": 0.3}]
    assert apart(take.recording.compact().points[-1], "left_wrist", "right_wrist") == pytest.approx(0.8)


def test_recording_in_pieces_gives_the_same_frames():
    scene = Scene(5, tracker=Tracker(noise_m=0.0, wander_m=0.01, jitter=0.3))
    enact(scene.actor, "swipe_left")
    whole = scene.record(0, 3)
    pieces = []
    for start in (0, 1, 2):
        scene.actor.forget(start)
        pieces.append(scene.record(start, start + 1).compact().points)
    assert np.allclose(np.concatenate(pieces), whole.compact().points)


@pytest.mark.parametrize(
    ("name", "theta", "cause"),
    [
        ("salute", {}, "does not know"),
        ("size", {"width": 1}, "no parameter"),
        ("size", {"size_m": 3}, "out of reach"),
    ],
)
def test_an_impossible_gesture_is_refused(name, theta, cause):
    with pytest.raises(InputError, match=cause):
        enact(Scene(0).actor, name, theta)


@pytest.mark.parametrize("rate_hz", [15, 120])
def test_a_tracker_keeps_its_rate_on_an_uneven_clock(rate_hz):
    steps = np.diff(perform(0, 20, tracker=Tracker(jitter=0.3), rate_hz=rate_hz).recording.t) * rate_hz
    assert steps.mean() == pytest.approx(1, abs=0.01)
    assert 0.4 <= steps.min() < 0.7


def test_a_tracker_adds_the_noise_asked_for():
    error = (
        perform(0, 20, noise_m=0.01).recording.compact().points
        - perform(0, 20, noise_m=0.0).recording.compact().points
    )
    assert error.std() == pytest.approx(0.01, rel=0.03)


def test_a_tracker_lacks_some_points_and_loses_hands():
    tracker = Tracker(points=("head", "right_wrist"), dropout=0.1)
    lost = np.isnan(perform(0, 40, tracker=tracker).recording.compact().points[:, :, 0]).mean(axis=0)
    expected = {"head": 0.0, "right_wrist": 0.1}
    assert lost == pytest.approx([expected.get(name, 1.0) for name in BODY_POINTS], abs=0.04)
