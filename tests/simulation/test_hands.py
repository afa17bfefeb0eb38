from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.motion.body import BODY_POINTS, HAND, ROW, SIDES
from gestured.simulation import Person, Scene, Tracker, enact, perform, show

EXACT = Tracker(noise_m=0.0, fingers=True, finger_noise_m=0.0)
MACHINE = Person(unsteadiness=0.0)
seeds = st.integers(0, 2**32)


def shown(shape, side="right"):
    scene = Scene(0, MACHINE, EXACT)
    show(scene.actor, side, shape)
    hand = scene.take().recording.points[-1, HAND[side]]
    return hand - hand[0]


@given(seeds)
def test_seeing_fingers_changes_no_point_of_the_body_but_the_tips(seed):
    tracker = Tracker.random(seed)
    without, with_them = (
        perform(seed, 15, tracker=each).recording.points for each in (tracker, tracker.with_fingers(seed))
    )
    assert np.isnan(without[:, len(BODY_POINTS) :]).all()
    for side in SIDES:
        read = np.isfinite(with_them[:, ROW[f"{side}_index1"], 0])
        with_them[np.ix_(read, HAND[side][1:])] = without[np.ix_(read, HAND[side][1:])]
    assert np.array_equal(without, with_them, equal_nan=True)


@given(seeds)
def test_bones_keep_their_lengths_and_fingers_do_not_jump(seed):
    tracker = replace(EXACT, fingers_below=np.inf, rate_hz=60)
    points = perform(seed, 20, tracker=tracker, everyday=1.0).recording.points
    for side in SIDES:
        fingers = points[:, HAND[side][1:]].reshape(-1, 5, 4, 3)
        bones = np.linalg.norm(np.diff(fingers, axis=2), axis=-1)
        assert np.ptp(bones, axis=0).max() < 1e-9
        spans = np.linalg.norm(fingers[:, :, -1] - points[:, HAND[side][:1]], axis=-1)
        assert np.abs(np.diff(spans, axis=0)).max() < 0.02


def test_only_a_raised_hand_is_read():
    scene = Scene(0, MACHINE, EXACT)
    show(scene.actor, "left", "open")
    points = scene.take().recording.points
    assert np.isnan(points[0, ROW["left_ring"]]).all()
    assert np.isfinite(points[-1, HAND["left"]]).all()
    assert np.isnan(points[:, ROW["right_ring"]]).all()


def test_an_open_right_hand_faces_the_screen_with_its_thumb_inward_and_a_left_is_its_mirror_image():
    assert shown("open")[4, 0] < -0.05
    _, _, forward = shown("fist")[6] - shown("fist")[5]
    assert forward < -0.03
    assert np.allclose(shown("victory", "left") * (-1, 1, 1), shown("victory"), atol=1e-3)


def test_a_pointing_fingertip_is_where_it_is_without_fingers():
    tips = []
    for tracker in (EXACT, replace(EXACT, fingers=False)):
        scene = Scene(0, replace(MACHINE, turn_deg=25), tracker)
        enact(scene.actor, "point", {"elevation_deg": 10}, side="right", rest=False, shape="index")
        tips.append(scene.take().recording.points[-1, ROW["right_index"]])
    assert tips[0] == pytest.approx(tips[1], abs=0.004)


@given(seeds, st.floats(0.01, 0.06))
def test_a_gap_is_the_distance_between_the_tips(seed, gap_m):
    scene = Scene(seed, replace(Person.random(seed), unsteadiness=0.0), EXACT)
    enact(scene.actor, "gap", {"gap_m": gap_m}, side="left", rest=False)
    thumb, index = scene.take().recording.points[-1, [ROW["left_thumb"], ROW["left_index"]]]
    assert np.linalg.norm(thumb - index) == pytest.approx(gap_m, abs=0.001)
