"""The reported faults of webcams, each through the code that real ones use."""

import itertools
import time
from contextlib import closing

import numpy as np
import pytest

from gestured.capture.camera.cameras import Cameras
from gestured.capture.camera.device import lasting_name
from gestured.capture.camera.picture import Picture
from gestured.capture.source import DeviceState, open_source
from gestured.motion.body import BODY_POINTS, Frame
from tests.capture.camera.fakes import FakeWebcam
from tests.capture.camera.studio import kiosk_rig, render, room, standing


def plain(grey=100, **options):
    return FakeWebcam(lambda t: np.full((120, 160, 3), grey, np.uint8), **options)


def until(readings, condition):
    deadline = time.monotonic() + 20
    for reading in readings:
        if condition(reading):
            return reading
        assert time.monotonic() < deadline, f"still {reading}"
    raise AssertionError("a live source ended")


def shows(reading):
    return not isinstance(reading, DeviceState)


def says(words, state="lost"):
    return lambda reading: not shows(reading) and reading.state == state and words in reading.detail


def test_two_cameras_share_a_usb_bus_because_they_send_mjpg(bus):
    bus.plug(0, plain(50))
    bus.plug(2, plain(200))
    with closing(Cameras(["0", "2"]).read()) as readings:
        assert [picture.image()[60, 80, 0] for picture in until(readings, shows)] == [50, 200]


def test_a_camera_without_mjpg_works_alone(bus):
    bus.plug(0, plain(50, offers_mjpg=False))
    with closing(Cameras(["0"]).read()) as readings:
        assert until(readings, shows)[0].image()[60, 80, 0] == 50


def test_an_overloaded_usb_bus_is_named(bus):
    first = bus.plug(0, plain(offers_mjpg=False))
    with closing(Cameras(["0", "2"]).read()) as readings:
        until(readings, lambda _: first.capture and first.capture.is_streaming_raw)
        bus.plug(2, plain(offers_mjpg=False))
        assert "camera 2" in until(readings, says("USB bus")).detail


def test_a_slow_reader_gets_the_newest_picture_and_not_a_backlog(bus):
    bus.plug(0, plain())
    with closing(Cameras(["0"]).read()) as readings:
        (first,) = until(readings, shows)
        time.sleep(1)
        assert until(readings, shows)[0].t > first.t + 0.5


def test_unsynchronised_cameras_of_different_rates_are_paired_by_time(bus):
    bus.plug(0, plain(fps=30))
    bus.plug(2, plain(fps=10, phase_s=0.03))
    with closing(Cameras(["0", "2"]).read()) as readings:
        pairs = list(itertools.islice(filter(shows, readings), 3, 15))
    assert np.median([abs(left.t - right.t) for left, right in pairs]) < 0.017


@pytest.mark.parametrize(("fault", "words"), [("frozen", "repeats one picture"), ("stalled", "no pictures")])
def test_a_camera_that_freezes_or_stalls_is_lost_until_it_recovers(bus, fault, words):
    webcam = bus.plug(0, plain())
    with closing(Cameras(["0"]).read()) as readings:
        until(readings, shows)
        webcam.fault = fault
        until(readings, says(words))
        webcam.fault, mended = None, time.monotonic()
        until(readings, lambda reading: shows(reading) and reading[0].t > mended)


def test_a_camera_that_is_absent_or_busy_is_waited_for(bus):
    with closing(Cameras(["0"]).read()) as readings:
        until(readings, says("not plugged in"))
        webcam = plain()
        bus.plug(0, webcam)
        until(readings, shows)
        bus.unplug(0)
        until(readings, says("not plugged in"))
        bus.plug(0, webcam, fault="busy")
        until(readings, says("another program"))
        webcam.fault = None
        until(readings, shows)
    assert webcam.capture is None


def test_left_stays_left_when_replugging_renumbers_the_cameras(bus):
    left, right = bus.plug(0, plain(50)), bus.plug(2, plain(200))
    with closing(Cameras(["0", "2"]).read()) as readings:
        until(readings, shows)
        bus.unplug(0)
        bus.unplug(2)
        until(readings, says("not plugged in"))
        bus.plug(2, left)
        bus.plug(0, right)
        assert [picture.image()[60, 80, 0] for picture in until(readings, shows)] == [50, 200]


def test_twins_without_serial_numbers_are_told_apart_by_their_ports(bus):
    bus.plug(0, plain(), serial="twin", port="1.1")
    assert lasting_name(bus.folder / "video0").name == "usb-twin-video-index0"
    bus.plug(2, plain(), serial="twin", port="1.2")
    assert lasting_name(bus.folder / "video2").name == "usb-1.2-video-index0"


def test_dim_light_that_lowers_the_rate_is_reported_until_it_ends(bus, networks):
    webcam = bus.plug(0, plain(fps=15))
    with closing(open_source("webcam:0").read()) as readings:
        until(readings, says("Add light", "degraded"))
        webcam.fps = 60
        until(readings, says("", "ok"))


def test_a_person_is_tracked_again_after_the_camera_was_lost(bus, networks):
    image = render(kiosk_rig().left, [standing()], room())
    webcam = bus.plug(0, FakeWebcam(lambda t: image))

    def is_tracked(reading):
        return isinstance(reading, Frame) and np.isfinite(reading.points[: len(BODY_POINTS)]).all()

    source = open_source("webcam:0")
    assert source.live
    with closing(source.read()) as readings:
        before = until(readings, is_tracked)
        bus.unplug(0)
        until(readings, says(""))
        assert not any(map(shows, itertools.islice(readings, 2)))
        bus.plug(0, webcam)
        until(readings, says("", "ok"))
        after = until(readings, is_tracked)
    assert after.person != before.person
    np.testing.assert_allclose(after.points[0], before.points[0], atol=0.15)


@pytest.mark.parametrize("data", [b"", b"\xff\xd8\xff\xe0 torn"])
def test_a_jpeg_damaged_on_the_wire_is_a_black_picture(data):
    picture = Picture.of_jpeg(0, (64, 48), np.frombuffer(data, np.uint8))
    np.testing.assert_array_equal(picture.thumbnail(16), np.zeros((12, 16, 3)))
