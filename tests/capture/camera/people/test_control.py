"""Who is in control, with real people composed side by side in one webcam's picture."""

import cv2
import numpy as np
import pytest

from gestured.capture.camera.follower import Follower
from gestured.capture.camera.geometry.single_space import SingleSpace
from gestured.capture.camera.people.activity import Activity
from gestured.capture.camera.people.pose import HEAD, SHOULDERS, WRISTS
from gestured.capture.camera.pictures.picture import Picture
from gestured.capture.camera.settings import Zone
from tests.capture.camera.footage import images
from tests.capture.camera.studio import kiosk_rig, pose_of, standing

FPS = 15


@pytest.fixture
def waving(shared):
    """Somebody's wave, which begins and ends with the arms down, as a strip of the picture."""

    def clip(person, scale):
        strips = []
        for image in images(shared / "data" / "utd_video" / f"{person}_wave_1.mp4"):
            small = cv2.resize(image[:, 160:500], None, fx=scale, fy=scale)
            spare_y, spare_x = np.subtract((480, 340), small.shape[:2])
            strips.append(np.pad(small, ((spare_y, 0), (spare_x, 0), (0, 0)), constant_values=128))
        return strips

    return clip


def follow(estimator, near, far, zone=None):
    """Who each frame shows, and its `person`. The near one is on the picture's left, and so at +x."""
    follower = Follower(estimator, SingleSpace(65, zone))
    pairs = enumerate(zip(near, far, strict=False))
    frames = [follower.see([Picture.of(index / FPS, np.hstack(pair))]) for index, pair in pairs]
    names = {1: "near", -1: "far"}
    return [names.get(np.sign(frame.points[HEAD, 0])) for frame in frames], [frame.person for frame in frames]


def test_a_visitor_who_waves_takes_over_from_a_nearer_bystander_and_keeps_it_while_resting(estimator, waving):
    visitor = waving("p01", 0.8)
    who, people = follow(
        estimator, waving("p03", 1)[:1] * 999, visitor[:1] * 5 + visitor + visitor[-1:] * 4 * FPS
    )
    assert set(who[:5]) == {"near"}
    assert set(who[5 + FPS :]) == {"far"}
    assert set(people) == {1, 2}


def test_nobody_takes_over_from_somebody_who_is_waving_until_they_have_finished(estimator, waving):
    user, rival = waving("p01", 0.8), waving("p03", 1)
    near = rival[:1] * FPS + rival * 3
    who, _ = follow(estimator, near, user + user[-1:] * 3 * FPS)
    assert set(who[FPS : len(user)]) == {"far"}
    assert who[-1] == "near"


def test_one_webcam_ignores_somebody_who_waves_outside_its_zone(estimator, waving):
    who, _ = follow(estimator, waving("p03", 1), waving("p01", 0.8)[:1] * 25, Zone(x=(-3, 0), z=(0.3, 6)))
    assert set(who) == {"far"}


def test_a_hand_that_is_held_up_counts_as_use_for_a_dwell_but_not_for_ever():
    camera, activity = kiosk_rig().left, Activity()
    using = []
    for t in range(12):
        activity.observe(t, [pose_of(camera, standing())])
        using.append(activity.is_using(t))
    assert all(using[:6]) and not any(using[9:])


def test_somebody_who_arrives_with_folded_arms_is_idle_until_a_hand_moves():
    camera, activity, folded = kiosk_rig().left, Activity(), standing(idle=True)
    folded[WRISTS] = folded[SHOULDERS[::-1]] + (0, -0.28, -0.1)
    activity.observe(0, [pose_of(camera, folded)])
    assert activity.has_hand_up and not activity.is_using(0)
    activity.observe(0.5, [pose_of(camera, standing())])
    assert activity.is_using(0.5)
