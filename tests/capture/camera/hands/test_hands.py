"""Fingers, from real photographs and from geometry with exact ground truth."""

import logging
import shutil
from itertools import islice

import cv2
import numpy as np
import pytest

from gestured.capture.camera.geometry.stereo_space import StereoSpace
from gestured.capture.camera.hands.hand import Hand, HandEstimator
from gestured.capture.camera.networks import (
    FOLDER_VARIABLE,
    HAND_LANDMARKS,
    POSE_NETWORKS,
    network_folder,
)
from gestured.capture.camera.settings import Zone
from gestured.capture.sources import webcam
from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, HAND, ROW, Frame
from tests.capture.camera.studio import kiosk_rig, room, write_video

RIGHT, LEFT = HAND["right"], HAND["left"]
FINGERS = slice(len(BODY_POINTS), None)


def track(path, frames=None, **settings):
    readings = webcam.open_source(str(path), webcam.Settings(**settings)).read()
    return np.array(
        [frame.points for frame in islice((each for each in readings if isinstance(each, Frame)), frames)]
    )


def has(points, rows):
    return np.isfinite(points[..., rows, :]).all(axis=(-1, -2))


def reach_m(points, finger):
    return np.linalg.norm(points[..., ROW[f"right_{finger}"], :] - points[..., RIGHT[0], :], axis=-1)


@pytest.fixture
def stills(shared, networks):
    return shared / "data" / "hand_stills"


@pytest.fixture
def palm(stills):
    return cv2.imread(str(stills / "open_00.jpg"))


@pytest.fixture
def hand_box(stills):
    """The rows and columns around the raised hand of `palm`."""
    source = webcam.open_source(str(stills / "open_00.jpg"), webcam.Settings())
    next(source.read())
    pose = source.follower.sighting.poses[0]
    x, y = pose.pixels[ROW["right_index"]].astype(int)
    half = int(0.2 * pose.region.radius_px)
    return np.s_[y - half : y + half, x - half : x + half]


@pytest.fixture
def runs(monkeypatch):
    """The times of the pictures on which the hand network ran."""
    times, locate = [], HandEstimator.locate
    monkeypatch.setattr(HandEstimator, "locate", lambda *given: times.append(given[1].t) or locate(*given))
    return times


@pytest.mark.parametrize("how", ["as taken", "mirrored", "left-handed"])
def test_a_raised_palm_has_true_proportions_axes_and_chirality(palm, tmp_path, how):
    cv2.imwrite(str(tmp_path / "a.png"), palm if how == "as taken" else cv2.flip(palm, 1))
    (points,) = track(tmp_path / "a.png", 1, mirrored=how == "mirrored")
    raised, hanging, inward = (LEFT, RIGHT, 1) if how == "left-handed" else (RIGHT, LEFT, -1)
    hand = points[raised] - points[raised[0]]
    assert not has(points, hanging)
    assert 0.15 < hand[12, 1] < 0.2  # the middle fingertip is above the wrist
    assert inward * (hand[4, 0] - hand[20, 0]) > 0.08  # the thumb is on the body's side
    assert hand[4, 2] < 0  # and on the palm's, which faces the screen


def test_index_is_a_true_tip_only_with_hands_on_and_the_wrist_is_the_same(stills):
    (on,), (off,) = (track(stills / "open_00.jpg", 1, hands=hands) for hands in (True, False))
    assert reach_m(off, "index") < 0.13 < reach_m(on, "index")
    assert np.isnan(off[FINGERS]).all()
    np.testing.assert_array_equal(on[RIGHT[0]], off[RIGHT[0]])


def test_the_wrist_is_unmoved_as_fingers_come_and_go_in_real_footage(shared, networks):
    on, off = (track(shared / "camera" / "intel_asl" / "milk.mkv", hands=hands) for hands in (True, False))
    assert np.diff(has(on, RIGHT)).any()
    np.testing.assert_allclose(on[:, RIGHT[0]], off[:, RIGHT[0]], atol=1e-9)


def test_a_still_hand_is_seldom_read_and_yet_a_change_shows_by_the_next_picture(
    palm, hand_box, tmp_path, runs
):
    changed = palm.copy()
    changed[hand_box] = cv2.warpAffine(
        part := palm[hand_box],
        cv2.getRotationMatrix2D((len(part) / 2, 0.75 * len(part)), 25, 1),
        part.shape[:2],
        borderMode=cv2.BORDER_REPLICATE,
    )
    runs.clear()
    points = track(write_video(tmp_path / "a.avi", [palm] * 31 + [changed] * 4))
    assert len({t for t in runs if t < 1}) <= 4
    tips = points[:, ROW["right_middle"]] - points[:, RIGHT[0]]
    assert np.linalg.norm(tips[30] - tips[10]) < 0.01
    assert np.linalg.norm(tips[32] - tips[30]) > 0.05


def test_hands_that_hang_or_are_too_small_cost_nothing_and_give_no_guess(shared, palm, tmp_path, runs):
    _, hanging = cv2.VideoCapture(str(shared / "data" / "utd_video" / "p01_wave_1.mp4")).read()
    far = cv2.resize(palm, None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA)
    for name, image in (("hanging", hanging), ("far", far)):
        points = track(write_video(tmp_path / f"{name}.avi", [image] * 5))
        assert has(points, RIGHT[:1]).all()
        assert np.isnan(points[:, FINGERS]).all()
    assert not runs


@pytest.mark.parametrize("kind", ["photograph", "video"])
def test_a_hand_with_no_body_is_found_unless_there_is_a_zone(palm, hand_box, tmp_path, kind):
    close_up = cv2.resize(palm[hand_box], (320, 320))
    if kind == "video":
        path = write_video(tmp_path / "a.avi", [np.roll(close_up, 4 * step, axis=1) for step in range(6)])
    else:
        cv2.imwrite(str(path := tmp_path / "a.png"), close_up)
    points = track(path, 6)
    assert has(points, RIGHT).all()
    assert (reach_m(points, "middle") > 0.15).all()
    assert np.isnan(track(path, 2, zone=Zone())[:, FINGERS]).all()


def test_a_picture_of_a_hand_does_not_keep_the_arm_of_a_visitor_who_arrives(palm, hand_box, tmp_path):
    poster = cv2.resize(palm[hand_box], (480, 480))
    pictures = [np.hstack([each, poster]) for each in [np.full_like(palm, 128)] * 2 + [palm] * 4]
    points = track(write_video(tmp_path / "a.avi", pictures, fps=5))
    assert has(points[[0, -1]], RIGHT).all()
    assert points[0, RIGHT[0], 0] < 0 < points[-1, ROW["right_shoulder"], 0] < points[-1, RIGHT[0], 0]


def test_an_empty_room_shows_no_hand(networks, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), room())
    assert np.isnan(track(tmp_path / "a.png", 1)).all()


def test_two_views_mend_a_wrong_guess_at_depth():
    rig, wrist = kiosk_rig(), np.array([0.2, 1.4, 1.0])
    truth = wrist + np.vstack([np.zeros(3), np.random.default_rng(0).uniform(-0.08, 0.08, (20, 3))])
    flat = [Hand(camera.project(truth), np.zeros(len(truth)), 1.0, 1.0, None) for camera in rig.cameras]
    both, one = (StereoSpace(rig).reconstruct_hand(views, wrist) for views in (flat, [flat[0], None]))
    errors = [np.linalg.norm(hand - hand[0] + wrist - truth, axis=1).mean() for hand in (both, one)]
    assert errors[0] < 0.5 * errors[1]


def test_a_folder_with_only_the_pose_networks_still_serves(stills, tmp_path, monkeypatch, caplog):
    for network in POSE_NETWORKS:
        shutil.copy(network_folder() / network.name, tmp_path)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with caplog.at_level(logging.WARNING):
        points = track(stills / "open_00.jpg", 1)
    assert has(points, RIGHT[:1]) and np.isnan(points[:, FINGERS]).all()
    assert HAND_LANDMARKS.urls[0] in caplog.text
    (tmp_path / HAND_LANDMARKS.name).write_bytes(b"another version")
    with pytest.raises(InputError, match="damaged or another version"):
        track(stills / "open_00.jpg", 1)
