"""Stereo geometry against exact ground truth."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest

from gestured.capture.camera.geometry.axes import orient
from gestured.capture.camera.geometry.matching import match
from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.geometry.settled_axes import keep_axes, with_settled_axes
from gestured.capture.camera.geometry.smoothing import smoothed
from gestured.capture.camera.geometry.stereo_space import StereoSpace
from gestured.capture.camera.people.pose import HEAD, SHOULDERS
from gestured.capture.camera.people.search import pair_up
from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, ROW
from tests.capture.camera.studio import camera_at, kiosk_rig, poses_of, standing

RIG, BODY = kiosk_rig(), standing()
LEFT, RIGHT = poses_of(RIG, BODY)
HAND = [ROW[f"right_{joint}"] for joint in ("wrist", "index", "thumb")]


def placed(space, poses, elapsed_s):
    sighting = space.reconstruct(poses, None)
    space.learn(sighting, elapsed_s)
    return space.to_kiosk(sighting.body[: len(BODY_POINTS)])


def turn(*rotation_vector):
    return cv2.Rodrigues(np.array(rotation_vector, float))[0]


def foreign(rotation, per_metre):
    return replace(RIG.reframed(rotation, np.array([1.0, 2, 3]), per_metre), metric=False, oriented=False)


@pytest.mark.parametrize("poses", [(LEFT, RIGHT), (LEFT.swapped(), RIGHT), (LEFT, RIGHT.swapped())])
def test_a_swap_in_either_view_is_repaired_from_the_first_frame(poses):
    np.testing.assert_allclose(match(RIG, *poses).body, BODY, atol=1e-3)


def test_a_swap_in_both_views_is_overruled_for_a_while_and_then_believed():
    sighting, rights = match(RIG, LEFT, RIGHT), []
    for _ in range(30):
        sighting = match(RIG, LEFT.swapped(), RIGHT.swapped(), sighting)
        rights.append(sighting.body[SHOULDERS[1], 0] > 0)
    assert all(rights[:10])
    assert not any(rights[20:])


@pytest.mark.parametrize("apart_m", [-1.2, -0.6, 0.6, 1.2])
def test_twins_side_by_side_are_never_joined_although_their_rays_meet(apart_m):
    twin = poses_of(RIG, standing(x=apart_m))
    assert match(RIG, LEFT, twin[1]) is None or match(RIG, twin[0], RIGHT) is None
    people = pair_up(StereoSpace(RIG), [[LEFT, twin[0]], [twin[1], RIGHT]])
    assert sorted(person.neck[0] for person in people) == pytest.approx(sorted([0, apart_m]), abs=1e-3)


def test_a_child_in_one_view_is_not_joined_to_an_adult_in_the_other():
    assert match(RIG, LEFT, poses_of(RIG, standing(scale=0.7))[1]) is None
    assert match(RIG, *poses_of(RIG, standing(scale=0.62))) is not None


def test_cameras_that_face_each_other_verify_nothing():
    rig = Rig(camera_at((0, 1.5, 0)), camera_at((0.3, 1.5, 4)))
    assert match(rig, *poses_of(rig, BODY)) is None


@pytest.mark.parametrize("error_px", [(0, 30), (70, 0)], ids=["rays miss", "rays meet too far away"])
def test_a_misplaced_wrist_is_missing_and_not_wrong(error_px):
    pixels = RIGHT.pixels.copy()
    pixels[HAND[0]] += error_px
    body = match(RIG, LEFT, RIGHT._replace(pixels=pixels)).body
    assert np.flatnonzero(np.isnan(body[:, 0])).tolist() == HAND


def test_a_point_hidden_from_one_camera_is_missing():
    visibility = np.where(np.arange(len(BODY)) == HAND[1], 0.2, 1)
    body = match(RIG, LEFT._replace(visibility=visibility), RIGHT).body
    assert np.flatnonzero(np.isnan(body[:, 0])).tolist() == [HAND[1]]


@pytest.mark.parametrize("per_metre", [1, 100, 1000, 1 / 0.0254])
@pytest.mark.parametrize("rotation", [np.eye(3), turn(np.pi / 2, 0, 0), turn(0.5, 2, -1)])
def test_unit_and_axes_of_a_foreign_calibration_come_from_the_first_sight_of_a_person(rotation, per_metre):
    space = StereoSpace(foreign(rotation, per_metre))
    points = placed(space, [LEFT, RIGHT], 0.03)
    np.testing.assert_allclose(points, BODY[: len(BODY_POINTS)] - RIG.middle, atol=2e-3)


def test_an_uncommon_unit_is_taken_from_the_width_of_the_shoulders():
    rig = foreign(turn(1, 1, 0), 1 / 0.11)
    oriented = orient(rig, match(rig, LEFT, RIGHT).body[None])
    assert oriented.baseline == pytest.approx(RIG.baseline, rel=0.07)
    np.testing.assert_allclose(oriented.left.rotation, RIG.left.rotation, atol=1e-3)
    with pytest.raises(InputError, match="stand where"):
        orient(rig, np.full((3, *BODY.shape), np.nan))


def test_somebody_who_walks_past_side_on_does_not_fix_the_axes():
    space = StereoSpace(foreign(turn(0.5, 2, -1), 1000))
    side_on = (BODY - BODY[HEAD]) @ turn(0, 1.3, 0).T + BODY[HEAD]
    for body in [side_on] * 150 + [BODY] * 150:
        points = placed(space, poses_of(RIG, body), 1 / 30)
    np.testing.assert_allclose(points - points[HEAD], (BODY - BODY[HEAD])[: len(BODY_POINTS)], atol=0.02)


def test_axes_are_learnt_once_and_the_next_start_has_them_whoever_comes_first():
    rig = foreign(turn(0.4, 2, -1), 1000)
    turned = (BODY - BODY[HEAD]) @ turn(0, 0.3, 0).T + BODY[HEAD]
    first = StereoSpace(with_settled_axes(rig), None, partial(keep_axes, rig))
    for _ in range(150):
        placed(first, [LEFT, RIGHT], 1 / 30)
    second = StereoSpace(with_settled_axes(rig))
    np.testing.assert_allclose(
        *(placed(space, poses_of(RIG, turned), 1 / 30) for space in (second, first)), atol=1e-6
    )
    assert not with_settled_axes(foreign(turn(0.4, 2, -1), 100)).oriented


def test_smoothing_halves_the_jitter_at_rest_and_never_lags_by_more_than_eleven_millimetres():
    def run(track):
        result = [track[0]]
        for measured in track[1:]:
            result.append(smoothed(result[-1], measured, 1 / 30))
        return np.array(result)

    jitter = np.random.default_rng(0).normal(0, 0.004, (200, 1, 3))
    assert run(jitter).std() < 0.5 * jitter.std()
    for speed_m_s, most_m in ((0.05, 0.011), (0.3, 0.011), (2.0, 0.0001)):
        stroke = np.arange(30)[:, None, None] / 30 * (speed_m_s, 0, 0)
        assert np.abs(run(stroke) - stroke).max() < most_m
