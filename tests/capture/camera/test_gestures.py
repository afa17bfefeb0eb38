"""The simulated person, seen by a synthetic stereo rig, ends in the right detections."""

import numpy as np
import pytest

from gestured.capture.camera.follower import Follower
from gestured.capture.camera.geometry.rig_file import save_rig
from gestured.capture.camera.geometry.stereo_space import StereoSpace
from gestured.capture.camera.people.pose import SHOULDERS
from gestured.capture.camera.pictures.picture import Picture
from gestured.capture.sources import stereo
from gestured.evaluation.pairing import pair
from gestured.model.file import load_models
from gestured.simulation import BUNDLED, Person, perform
from gestured.spotting.events import Detection
from gestured.spotting.recognizer import Recognizer
from tests.capture.camera.studio import film, kiosk_rig, pose_of, with_legs

RIG = kiosk_rig()
TOLERANCES = {"azimuth_deg": 10, "elevation_deg": 10, "size_m": 0.08}


def staged(take):
    points = take.recording.points
    return [with_legs(frame) for frame in np.add(points, (0, 1.42, 2)) - points[0, SHOULDERS].mean(axis=0)]


def check(take, frames, gestures):
    recognizer = Recognizer(load_models())
    events = [event for frame in frames for event in recognizer.push(frame)]
    hits, misses, false_alarms = pair(
        take.labels, [event for event in events if isinstance(event, Detection)]
    )
    assert (misses, false_alarms) == ([], [])
    assert {label.gesture for label, _ in hits} == set(gestures)
    for label, detection in hits:
        for name, value in label.theta.items():
            assert detection.theta[name] == pytest.approx(value, abs=TOLERANCES[name])


class Projector:
    """In place of the networks: the true landmarks with a pixel of noise, and sides often swapped."""

    def __init__(self):
        self.poses = {}
        self._rng = np.random.default_rng(0)

    def photograph(self, t, camera, body):
        pose = pose_of(camera, body)
        pose = pose._replace(pixels=self._rng.normal(pose.pixels, 1.0))
        # Static, in which flow finds nothing, so that every pose comes from here.
        static = self._rng.integers(0, 256, (120, 160, 3), np.uint8)
        picture = Picture(t, camera.size, lambda _: static)
        self.poses[picture] = pose.swapped() if self._rng.random() < 0.2 else pose
        return picture

    def detect(self, picture):
        return [self.poses[picture].region]

    def locate(self, picture, region):
        return self.poses[picture]

    acquire = locate


def test_projected_views_give_all_the_gestures_with_their_parameters():
    take = perform(1, 30, person=Person(), noise_m=0, everyday=0)
    projector = Projector()
    follower = Follower(projector, StereoSpace(RIG))

    def frames():
        for t, body in zip(take.recording.t, staged(take), strict=True):
            projector.poses.clear()
            yield follower.see([projector.photograph(t, camera, body) for camera in RIG.cameras])

    check(take, frames(), BUNDLED)


def test_rendered_videos_give_gestures_through_the_real_networks(tmp_path, networks):
    gestures = ("size", "swipe_left")
    take = perform(2, 9, gestures=gestures, person=Person(), noise_m=0, everyday=0)
    target = film(tmp_path, RIG, [[body] for body in staged(take)])
    save_rig(tmp_path / "rig.toml", RIG)
    check(
        take, stereo.open_source(target, stereo.Settings(calibration=tmp_path / "rig.toml")).read(), gestures
    )
