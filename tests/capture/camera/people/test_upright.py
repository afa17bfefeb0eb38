"""Cameras that are mounted on their side or upside down."""

import cv2
import numpy as np
import pytest

from gestured.capture.camera.people.pose import HEAD, SHOULDERS, Region
from gestured.capture.camera.people.upright import Upright
from gestured.capture.files.reading import read_recording
from gestured.capture.sources import webcam
from gestured.motion.body import HAND
from tests.capture.camera.studio import kiosk_rig, pose_of, standing


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_camera_gives_the_body_and_hand_of_an_upright_one(
    shared, networks, tmp_path, quarters, mirrored
):
    upright = shared / "data" / "hand_stills" / "open_00.jpg"
    turned = np.rot90(cv2.imread(str(upright)), quarters)
    cv2.imwrite(str(tmp_path / "a.png"), turned[:, ::-1] if mirrored else turned)
    expected = next(webcam.open_source(str(upright), webcam.Settings()).read()).points
    points = next(
        webcam.open_source(str(tmp_path / "a.png"), webcam.Settings(mirrored=mirrored)).read()
    ).points
    rows = [HEAD, *SHOULDERS, *HAND["right"]]
    np.testing.assert_allclose(points[rows, :2], expected[rows, :2], atol=0.05)


def test_a_video_from_a_camera_on_its_side_is_upright_from_its_first_frame(
    shared, networks, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    points = read_recording(shared / "faults" / "camera_on_its_side.mp4").points
    left, right = points[:, SHOULDERS].transpose(1, 0, 2)
    assert (points[:, HEAD, 1] > np.maximum(left, right)[:, 1] + 0.08).all()
    assert (right[:, 0] > left[:, 0] + 0.25).all()


def test_somebody_who_bends_over_does_not_turn_the_world_and_a_set_edge_never_turns():
    stands = pose_of(kiosk_rig().left, standing())
    lies = stands._replace(region=Region(np.array([300.0, 200]), np.array([100.0, 200])))
    found, fixed = Upright(None), Upright("bottom")
    for pose in [stands] * 10 + [lies] * 5:
        assert not found.learn(pose, 1)
        assert not fixed.learn(pose, 1)
    assert (found.edge, fixed.edge) == ("top", "bottom")
    assert any(found.learn(lies, 1) for _ in range(10))
    assert found.edge == "left"
