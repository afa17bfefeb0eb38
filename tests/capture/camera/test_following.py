"""Rendered people through the real networks."""

import base64
import itertools
import multiprocessing
import os

import cv2
import numpy as np
import psutil
import pytest

from gestured.capture.camera.follower import Follower
from gestured.capture.camera.geometry.rig_file import save_rig
from gestured.capture.camera.geometry.stereo_space import StereoSpace
from gestured.capture.camera.people.pose import HEAD
from gestured.capture.camera.pictures.picture import Picture
from gestured.capture.camera.settings import Zone
from gestured.capture.source import Note
from gestured.capture.sources import stereo, webcam
from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, ROW, Frame
from tests.capture.camera.studio import film, kiosk_rig, render, room, standing, write_video

RIG, ROOM = kiosk_rig(), room()
WRIST = ROW["right_wrist"]


class Counting:
    def __init__(self, estimator):
        self._estimator, self.calls = estimator, []

    def __getattr__(self, name):
        self.calls.append(name)
        return getattr(self._estimator, name)


def follow(estimator, scene, seconds, *, zone=None, late_s=0.0, fps=30):
    """`scene(t)` lists the bodies. The right camera's shutter is `late_s` behind the left's."""
    follower = Follower(estimator, StereoSpace(RIG, zone))
    return [
        follower.see(
            [
                Picture.of(at, render(camera, scene(at), ROOM))
                for camera, at in zip(RIG.cameras, (t, t + late_s), strict=True)
            ]
        )
        for t in np.arange(round(seconds * fps)) / fps
    ]


def swinging(t):
    """The right hand swings 0.5 m to and fro at up to 2.4 m/s, after half a second at rest."""
    body = standing()
    swing = 0.25 * np.sin(2 * np.pi * 1.5 * max(t - 0.5, 0))
    body[WRIST : WRIST + 3] += (swing - 0.05, -abs(swing) / 3, 0)
    return [body]


def test_a_standing_person_comes_out_in_the_kiosks_axes(estimator):
    frames = follow(estimator, lambda t: [standing(x=0.3)], 0.3)
    np.testing.assert_allclose(
        frames[-1].points[: len(BODY_POINTS)], standing(x=0.3)[: len(BODY_POINTS)], atol=0.09
    )


@pytest.mark.parametrize("late_s", [0, 0.016])
def test_a_fast_stroke_from_rest_has_no_lag_and_no_false_depth_with_a_late_shutter(estimator, late_s):
    frames = follow(estimator, swinging, 1.9, late_s=late_s)[15:]
    t, wrists = np.array([frame.t for frame in frames]), np.array([frame.points[WRIST] for frame in frames])
    truth = np.array([swinging(at)[0][WRIST] for at in t])
    seen = np.isfinite(wrists[:, 0])
    speeds = np.gradient(truth[:, 0], t)
    lag_s, _, depth_s = np.polyfit(speeds[seen], (truth - wrists)[seen], 1)[0]
    assert seen.mean() > 0.9
    assert abs(lag_s) < 0.005
    assert abs(depth_s) < 0.015  # 0.04 if the views were taken to be simultaneous


def test_the_nearest_is_followed_unless_they_stand_outside_the_zone(estimator):
    def scene(t):
        return [standing(x=-0.7, z=1.8), standing(x=0.45, z=2.4)]

    assert follow(estimator, scene, 0.1)[-1].points[HEAD, 0] == pytest.approx(-0.7, abs=0.1)
    zoned = follow(estimator, scene, 0.1, zone=Zone(x=(-0.3, 1)))
    assert zoned[-1].points[HEAD, 0] == pytest.approx(0.45, abs=0.1)
    assert np.isnan(follow(estimator, scene, 0.1, zone=Zone(z=(0.3, 1.2)))[-1].points).all()


@pytest.mark.parametrize(("stays_s", "people"), [(9, 2), (1.2, 1)], ids=["steps up", "passes by"])
def test_somebody_nearer_takes_over_only_if_they_stay(estimator, stays_s, people):
    def scene(t):
        return [standing(x=0.45, z=2.4, idle=True)] + [standing(x=-0.7, z=1.8, idle=True)] * int(
            0.5 < t < 0.5 + stays_s
        )

    frames = follow(estimator, scene, 3)
    places = {frame.person: frame.points[HEAD, 0] for frame in frames}
    assert list(places.values()) == pytest.approx([0.45, -0.7][:people], abs=0.1)
    assert all(abs(frame.points[HEAD, 0] - places[frame.person]) < 0.1 for frame in frames)


@pytest.mark.parametrize(("away_s", "is_same"), [(0.5, True), (2.0, False)])
def test_the_person_changes_after_a_long_absence_but_not_a_short_one(estimator, away_s, is_same):
    frames = follow(estimator, lambda t: [] if 0.3 < t < 0.3 + away_s else [standing()], away_s + 0.7)
    assert np.isnan(frames[12].points).all()
    assert np.isfinite(frames[-1].points[: len(BODY_POINTS)]).all()
    assert (frames[-1].person == frames[0].person) == is_same


def test_a_still_empty_room_runs_no_network_until_somebody_comes(estimator):
    counting = Counting(estimator)
    follow(counting, lambda t: [], 5)
    assert counting.calls == ["detect", "detect"]
    frames = follow(estimator, lambda t: [standing()] * int(t > 2), 2.25)
    assert np.isfinite(frames[-1].points[: len(BODY_POINTS)]).all()


def test_flow_spares_most_runs_of_the_network_while_a_person_rests(estimator):
    counting = Counting(estimator)
    frames = follow(counting, lambda t: [standing(x=0.02 * t)], 1.2)
    assert counting.calls.count("locate") < 0.25 * 2 * len(frames)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_raised_right_hand_is_on_the_persons_right_in_one_webcam(tmp_path, networks, mirrored):
    image = render(RIG.left, [standing()], ROOM)
    video = write_video(tmp_path / "a.avi", [cv2.flip(image, 1) if mirrored else image] * 3)
    *_, frame = webcam.open_source(str(video), webcam.Settings(mirrored=mirrored)).read()
    right, left = frame.points[[WRIST, ROW["left_wrist"]]] - frame.points[HEAD]
    assert right[0] > 0.25 and left[0] < -0.15
    assert right[1] > left[1] + 0.3


def test_a_picture_that_is_a_view_of_another_array_is_read_like_any_other(estimator):
    flipped = render(RIG.left, [standing()], ROOM)[:, ::-1]
    assert len(estimator.detect(Picture.of(0, flipped))) == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_networks_do_not_hang_in_a_forked_process(estimator):
    picture = Picture.of(0, render(RIG.left, [standing()], ROOM))
    cv2.setNumThreads(1)
    estimator.detect(picture)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(len(estimator.detect(picture)))
    )
    child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 1


def test_memory_stays_flat(estimator):
    follower = Follower(estimator, StereoSpace(RIG))
    stills = [[render(camera, swinging(t), ROOM) for camera in RIG.cameras] for t in (0, 0.6)]
    clock, process = itertools.count(), psutil.Process()

    def after(frames):
        for index in itertools.islice(clock, frames):
            follower.see([Picture.of(index / 30, image) for image in stills[index % 2]])
        return process.memory_info().rss

    settled = after(30)
    assert after(100) - settled < 3 << 20


def test_pictures_leave_only_when_the_preview_is_configured(tmp_path, networks):
    target = film(tmp_path, RIG, [[standing()]] * 10)
    save_rig(tmp_path / "rig.toml", RIG)
    settings = stereo.Settings(calibration=tmp_path / "rig.toml")
    private = stereo.open_source(target, settings)
    with pytest.raises(InputError, match="preview = true"):
        private.request("preview", {"on": True})
    assert all(isinstance(reading, Frame) for reading in private.read())

    source = stereo.open_source(target, settings.model_copy(update={"preview": True, "zone": Zone()}))
    notes = [reading for reading in source.read() if isinstance(reading, Note)]
    assert [note.topic for note in notes] == ["preview", "zone", "preview"]
    assert notes[1].body == {"x": [-1, 1], "z": [0.3, 3]}
    jpeg = np.frombuffer(base64.b64decode(notes[0].body["images"][1]), np.uint8)
    assert cv2.imdecode(jpeg, cv2.IMREAD_COLOR).shape == (240, 320, 3)
    head = RIG.right.project(standing())[HEAD] / RIG.right.size
    assert notes[0].body["points"][1]["head"] == pytest.approx(head, abs=0.02)
