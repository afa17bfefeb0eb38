"""Real people on real cameras."""

import subprocess
from itertools import islice

import numpy as np
import pytest

from gestured.capture.camera.hands.geometry import bone_lengths
from gestured.capture.camera.people.pose import ELBOWS, HEAD, INDEXES, SHOULDERS, WRISTS
from gestured.capture.source import open_source
from gestured.motion.body import HAND
from gestured.motion.recording import Recording
from gestured.protocol.client import Client
from tests.capture.camera.footage import HANDS_IN_VIEW, caliscope, lengths, pose2sim, variation
from tests.commands import GESTURED
from tests.service.harness import START_S

pytestmark = pytest.mark.usefixtures("networks")


def test_wrists_and_fingers_are_found_and_forearms_keep_their_length(shared, tmp_path):
    points = caliscope(shared).track(tmp_path, 52)
    hands = points[HANDS_IN_VIEW]
    assert np.isfinite(hands[:, WRISTS]).all(axis=(1, 2)).mean() >= 0.95
    assert np.isfinite(hands[:, INDEXES]).all(axis=(1, 2)).mean() >= 0.95
    assert variation(lengths(hands, ELBOWS, WRISTS)).mean() < 0.05
    for rows in HAND.values():
        assert np.isfinite(hands[:, rows]).all(axis=(1, 2)).mean() >= 0.95
        assert variation(bone_lengths(hands[:, rows])).max() < 0.1


def test_wrists_are_where_stock_mediapipe_puts_them(shared, tmp_path):
    pytest.importorskip("mediapipe", reason="MediaPipe has no wheel for this platform")
    from tests.capture.camera import stock

    footage = caliscope(shared)
    with stock.landmarker(stock.bundle()) as left, stock.landmarker(stock.bundle()) as right:
        views = map(stock.wrists_px, (left, right), (footage.left, footage.right))
        theirs = [footage.rig.triangulate(*pixels).points for pixels in islice(zip(*views, strict=True), 52)]
    distances = np.linalg.norm(footage.track(tmp_path, 52)[:, WRISTS] - theirs, axis=2)
    assert np.nanmedian(distances) < 0.015


def test_no_frame_is_swapped_where_one_view_keeps_swapping(shared, tmp_path):
    points = pose2sim(shared, "single", 1, 2).track(tmp_path)
    # He faces along the world's x axis throughout, so his left is towards +y.
    for left, right in (SHOULDERS, ELBOWS, WRISTS):
        apart = points[:, left, 1] - points[:, right, 1]
        assert np.nanmin(apart) > 0.15
    assert np.isfinite(points[:, ELBOWS + WRISTS]).all(axis=(1, 2)).mean() >= 0.95


def test_two_people_are_never_mixed(shared, tmp_path):
    assert np.isnan(pose2sim(shared, "multi", 1, 3).track(tmp_path)).all()


def test_the_nearer_of_two_people_is_followed_until_the_other_raises_an_arm(shared, tmp_path):
    frames = list(pose2sim(shared, "multi", 1, 2).source(tmp_path).read())
    people, heads = np.array([frame.person for frame in frames]), Recording.of(frames).points[:, HEAD]
    assert np.isfinite(heads[:, 0]).mean() > 0.9
    assert set(people[:12]) == {1} and set(people[30:]) == {2}  # she raises hers too, but after him
    assert np.nanmax(np.abs(heads[people == 1] - (0.17, -0.4, 1.25))) < 0.25
    assert np.nanmax(heads[people == 2, 0]) < -0.3


@pytest.mark.parametrize("sign", ["book", "bird", "thanks", "night"])
def test_one_webcam_follows_a_signer(shared, sign):
    path = shared / "camera" / "intel_asl" / f"{sign}.mkv"
    frames = list(open_source(f"webcam:{path}").read())
    points = Recording.of(frames).points
    neck = points[:, SHOULDERS].mean(axis=1)
    assert {frame.person for frame in frames} == {1}
    assert (points[:, SHOULDERS[1], 0] - points[:, SHOULDERS[0], 0] > 0.25).all()
    assert (points[:, HEAD, 1] > neck[:, 1] + 0.1).all()
    wrists = points[:, WRISTS] - neck[:, None]
    raised = wrists[wrists[..., 1] > -0.25]
    assert len(raised) > 15
    assert (raised[:, 2] < 0).all()  # signs are made in front of the body


def test_two_videos_become_frames_on_the_daemons_socket(shared, tmp_path):
    footage, endpoint = caliscope(shared), f"ipc://{tmp_path}/out"
    options = {
        "--source": f"stereo:{footage.target}",
        "--calibration": footage.calibration(tmp_path, metadata=False),
        "--publish": endpoint,
        "--speed": 0,
    }
    arguments = [str(part) for option in options.items() for part in option]
    command = [*GESTURED, "run", "--wait-for-subscriber", *arguments]
    with Client(endpoint, topics=["frame"]) as client, subprocess.Popen(command) as daemon:
        try:
            frames = [client.receive(START_S) or pytest.fail("the frames stopped") for _ in range(111)]
            assert daemon.wait() == 0
        finally:
            daemon.kill()
    np.testing.assert_allclose([frame.t for frame in frames], np.arange(111) / 6, atol=1e-3)
    points = {name: np.array(point) for name, point in frames[30].points.items()}
    np.testing.assert_allclose(points["right_shoulder"] - points["left_shoulder"], (0.36, 0, 0), atol=0.05)
    assert points["head"][1] > points["right_shoulder"][1] + 0.1
    assert points["right_wrist"][2] < points["right_shoulder"][2] - 0.1
