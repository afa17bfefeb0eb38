from dataclasses import replace
from functools import cache
from itertools import islice

import cv2
import numpy as np
import pytest

from gestured.capture.camera.geometry.misalignment import MisalignmentMonitor
from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.geometry.rig_file import save_rig
from gestured.capture.camera.pictures.picture import Picture
from gestured.capture.source import DeviceState
from gestured.capture.sources import stereo
from tests.capture.camera.footage import caliscope
from tests.capture.camera.studio import film, kiosk_rig, poses_of, room, standing

RIG = kiosk_rig()


def turned(camera, pitch_deg):
    turn = cv2.Rodrigues(np.radians([pitch_deg, 0, 0]))[0]
    return replace(camera, rotation=turn @ camera.rotation, translation=turn @ camera.translation)


def troubles(images, poses=()):
    """What is reported after each pair of images, two seconds apart."""
    monitor, reports = MisalignmentMonitor(), []
    for index, pair in enumerate(images):
        for t in 2 * index + np.arange(8) / 4:
            monitor.observe(RIG, [Picture.of(t, image) for image in pair], poses)
        reports.append(monitor.trouble)
    return reports


@cache
def real_pairs(shared):
    captures = [cv2.VideoCapture(str(path)) for path in caliscope(shared)[:2]]
    return list(islice(([capture.read()[1] for capture in captures] for _ in range(100)), 0, None, 10))


@pytest.mark.parametrize(("shift_px", "roll_deg"), [((14, 0), 0), ((-200, 40), 0), ((0, 0), 4)])
def test_a_bump_in_any_direction_is_reported_until_it_is_undone(shared, shift_px, roll_deg):
    bump = cv2.getRotationMatrix2D((640, 360), roll_deg, 1)
    bump[:, 2] += shift_px
    pairs = [list(pair) for pair in real_pairs(shared)]
    for pair in pairs[2:8]:
        pair[1] = cv2.warpAffine(pair[1], bump, (1280, 720), borderMode=cv2.BORDER_REPLICATE)
    reports = troubles(pairs)
    assert "the right camera has been moved" in reports[7]
    assert reports[:2] == reports[8:] == ["", ""]


def test_people_and_changing_light_are_no_bump(shared):
    pairs = real_pairs(shared)
    gains = (1, 1, 0.5, 0.5, 0, 0, 1.5, 1.5, 1, 1)
    lit = [
        [cv2.convertScaleAbs(image, alpha=gain) for image in pair]
        for pair, gain in zip(pairs, gains, strict=True)
    ]
    assert not any(troubles(lit))


@pytest.mark.parametrize("distance_m", [1.2, 2, 3])
def test_swapped_cables_are_reported(distance_m):
    left, right = poses_of(RIG, standing(z=distance_m))
    assert "swapped" in troubles([[room()] * 2] * 4, [right, left])[-1]
    assert not any(troubles([[room()] * 2] * 4, [left, right]))


@pytest.mark.parametrize("pitch_deg", [2, -10])
def test_a_bump_from_before_the_start_degrades_the_source(tmp_path, networks, pitch_deg):
    target = film(
        tmp_path,
        Rig(RIG.left, turned(RIG.right, pitch_deg)),
        [[standing(x=0.1 * np.sin(step))] for step in range(28)],
        fps=4,
    )
    save_rig(tmp_path / "rig.toml", RIG)
    readings = stereo.open_source(target, stereo.Settings(calibration=tmp_path / "rig.toml")).read()
    (state,) = [reading for reading in readings if isinstance(reading, DeviceState)]
    assert state.state == "degraded"
    assert "gestured calibrate" in state.detail
