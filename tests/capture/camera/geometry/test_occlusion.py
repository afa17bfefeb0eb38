"""A point that one of two cameras sees, against exact ground truth."""

import numpy as np
import pytest

from gestured.capture.camera.geometry.stereo_space import StereoSpace
from gestured.motion.body import ROW
from tests.capture.camera.studio import kiosk_rig, poses_of, standing

RIG = kiosk_rig()
ELBOW, WRIST = ROW["right_elbow"], ROW["right_wrist"]
HAND = slice(WRIST, WRIST + 3)


def hidden(pose, rows):
    """The network's guess at a hidden point is well off."""
    visibility, pixels = pose.visibility.copy(), pose.pixels.copy()
    visibility[rows], pixels[rows] = 0.1, pixels[rows] + 25
    return pose._replace(visibility=visibility, pixels=pixels)


def reaching(angle):
    """The forearm turns from upright towards the screen."""
    body = standing()
    body[HAND] += body[ELBOW] + 0.26 * np.array([0.2, np.cos(angle), -np.sin(angle)]) - body[WRIST]
    return body


@pytest.mark.parametrize("view", [0, 1])
def test_a_hand_that_one_camera_loses_is_followed_by_the_other(view):
    space, sighting = StereoSpace(RIG), None
    for angle in [0.4] * 30 + np.linspace(0.4, 1.4, 30).tolist():
        poses = poses_of(RIG, body := reaching(angle))
        if angle > 0.4:
            poses[view] = hidden(poses[view], HAND)
        sighting = space.reconstruct(poses, sighting)
        assert np.linalg.norm(sighting.body[WRIST] - body[WRIST]) < 0.06
        assert np.isfinite(sighting.body[HAND]).all()


def test_a_point_that_neither_camera_sees_is_missing():
    space, poses = StereoSpace(RIG), poses_of(RIG, standing())
    sighting = space.reconstruct([hidden(pose, HAND) for pose in poses], space.reconstruct(poses, None))
    assert np.isnan(sighting.body[HAND]).all()


def test_where_two_sure_views_disagree_only_the_past_can_choose_between_them():
    space, (left, right) = StereoSpace(RIG), poses_of(RIG, standing())
    misplaced = hidden(right, [WRIST])._replace(visibility=right.visibility)
    assert np.isnan(space.reconstruct([left, misplaced], None).body[WRIST]).all()
    sighting = space.reconstruct([left, misplaced], space.reconstruct([left, right], None))
    np.testing.assert_allclose(sighting.body[WRIST], standing()[WRIST], atol=0.02)
