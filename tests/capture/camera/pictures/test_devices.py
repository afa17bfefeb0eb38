"""The reported faults of webcams, each through the code that real ones use."""

import itertools
import subprocess
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.capture.camera.pictures.cameras import Cameras
from gestured.capture.camera.pictures.drivers import attached_cameras, v4l2
from gestured.capture.camera.pictures.drivers.v4l2 import lasting_name
from gestured.capture.camera.pictures.picture import Picture
from gestured.capture.source import DeviceState, open_source
from gestured.motion.body import BODY_POINTS, Frame
from tests.capture.camera.fakes import METADATA, FakeWebcam
from tests.capture.camera.studio import kiosk_rig, render, room, standing


def plain(grey=100, **options):
    return FakeWebcam(lambda t: np.full((120, 160, 3), grey, np.uint8), **options)


def until(readings, condition):
    for reading in itertools.islice(readings, 1000):
        if condition(reading):
            return reading
    raise AssertionError(f"still {reading}")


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


#: What a USB 2 webcam offers without MJPEG.
UNCOMPRESSED = {(1280, 720): 10, (960, 540): 15, (800, 600): 20, (640, 480): 30, (640, 360): 30}


@pytest.mark.parametrize(
    ("modes", "keep_shapes", "size"),
    [
        (UNCOMPRESSED, False, (640, 480)),
        (UNCOMPRESSED, True, (640, 360)),
        ({(1280, 720): 10, (640, 480): 30}, True, (1280, 720)),
        ({(1280, 720): 25, (640, 480): 30}, False, (1280, 720)),
        ({(1280, 720): 15, (640, 480): 15}, False, (1280, 720)),
    ],
)
def test_a_camera_that_is_slow_at_its_size_gives_the_largest_that_is_faster(bus, modes, keep_shapes, size):
    bus.plug(0, plain(offers_mjpg=False, modes=modes))
    with closing(Cameras(["0"], keep_shapes=keep_shapes).read()) as readings:
        assert until(readings, shows)[0].size == size


def test_nodes_that_are_no_cameras_are_not_listed_and_are_each_explained(bus):
    bus.plug(8, plain(name="C270 HD WEBCAM"), serial="c270")
    others = {
        0: ("rp1-cfe", 0x24A00001, "use libcamera:0"),
        9: ("uvcvideo", METADATA, "the metadata of"),
        14: ("bcm2835-isp", 0x04200001, "image processor"),
        19: ("rpivid", 0x04204000, "codec"),
        23: ("pispbe", 0x04201000, "image processor"),
    }
    for number, (driver, capabilities, words) in others.items():
        bus.add_node(number, driver, capabilities, driver)
        with closing(Cameras([str(number)]).read()) as readings:
            until(readings, says(words))
    assert attached_cameras() == [(f"{bus.folder}/v4l/by-id/usb-c270-video-index0", "C270 HD WEBCAM", 8)]


def test_a_camera_that_this_user_may_not_open_is_listed_and_the_group_is_named(bus, monkeypatch, tmp_path):
    def refuse(_):
        raise PermissionError

    for number in (0, 1):
        bus.add_node(number, "", 0)
        (tmp_path / f"video{number}").mkdir()
        (tmp_path / f"video{number}" / "name").write_text("C270\n")
        (tmp_path / f"video{number}" / "index").write_text(f"{number}\n")
    monkeypatch.setattr(v4l2, "_SYSFS", tmp_path)
    monkeypatch.setattr(v4l2, "read_capabilities", refuse)
    assert [(camera.name, camera.number) for camera in attached_cameras()] == [("C270", 0)]
    with closing(Cameras(["0"]).read()) as readings:
        until(readings, says("group `video`"))


def test_a_device_of_another_kind_is_explained():
    with closing(Cameras(["/dev/null"]).read()) as readings:
        until(readings, says("does not answer as a video device"))


def test_a_camera_is_found_by_a_part_of_its_name(bus):
    bus.plug(0, plain(50, name="Integrated Camera"))
    with closing(Cameras(["name:c920"]).read()) as readings:
        until(readings, says("the cameras are: 0 (Integrated Camera)"))
        bus.plug(2, plain(200, name="HD Pro Webcam C920"))
        assert until(readings, shows)[0].image()[60, 80, 0] == 200
    with closing(Cameras(["name:cam"]).read()) as readings:
        until(readings, says("could be any of 0 (Integrated Camera), 2"))


def test_a_process_does_not_end_while_a_camera_is_being_released():
    """A thread that returns from OpenCV later than that aborts it."""
    script = """
import threading, time
from gestured.capture.camera.pictures import device
from gestured.capture.camera.pictures.drivers.driver import Driver

class Slow(Driver):
    def shots(self):
        opened.set()
        closed.wait()
        time.sleep(0.2)
        print("released")
        yield from ()

device.SILENCE_S, opened, closed = 0, threading.Event(), threading.Event()
feed = device.DeviceFeed("slow", Slow("slow"))
opened.wait()
feed.close()
closed.set()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "released\n"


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
        bus.clock.sleep(1.01)
        assert until(readings, shows)[0].t == pytest.approx(first.t + 1)


def test_unsynchronised_cameras_of_different_rates_are_paired_by_time(bus):
    bus.plug(0, plain(fps=30))
    bus.plug(2, plain(fps=10, phase_s=0.03))
    with closing(Cameras(["0", "2"]).read()) as readings:
        pairs = list(itertools.islice(filter(shows, readings), 3, 15))
    assert max(abs(left.t - right.t) for left, right in pairs) < 0.017


@pytest.mark.parametrize(
    ("fault", "words"),
    [("frozen", "repeats one picture"), ("stalled", "no pictures"), ("garbled", "damaged pictures")],
)
def test_a_camera_that_freezes_or_stalls_is_lost_within_2_s_and_back_within_1_s(bus, fault, words):
    webcam = bus.plug(0, plain())
    with closing(Cameras(["0"]).read()) as readings:
        until(readings, shows)
        webcam.fault, broken = fault, bus.clock.monotonic()
        until(readings, says(words))
        webcam.fault, mended = None, bus.clock.monotonic()
        assert mended - broken < 2
        assert mended < until(readings, shows)[0].t < mended + 1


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


@pytest.mark.parametrize(
    "mangled",
    [
        lambda jpeg: jpeg[:-2],
        lambda jpeg: jpeg[:-2] + bytes(500),
        lambda jpeg: jpeg[:-2] + b"\1" * 20 + jpeg[-2:],
        lambda jpeg: jpeg.replace(b"\xff\xd3", bytes(9) + b"\xff\xd3"),
        lambda jpeg: jpeg[: jpeg.index(b"\xff\xc4")] + jpeg[jpeg.index(b"\xff\xdd") :],
    ],
    ids=["no end marker", "zeros for an end", "padded", "padded as by a C270", "no Huffman tables"],
)
@pytest.mark.parametrize("reduction", [1, 4])
def test_the_jpegs_of_real_webcams_are_decoded_whole_and_in_silence(mangled, reduction, capfd):
    jpeg = cv2.imencode(".jpg", room(), [cv2.IMWRITE_JPEG_RST_INTERVAL, 40])[1]
    expected = cv2.imdecode(jpeg, cv2.IMREAD_COLOR if reduction == 1 else cv2.IMREAD_REDUCED_COLOR_4)
    picture = Picture.of_jpeg(0, (640, 480), np.frombuffer(mangled(jpeg.tobytes()), np.uint8))
    np.testing.assert_allclose(picture.image(reduction), expected, atol=2)
    assert capfd.readouterr() == ("", "")


@given(start=st.integers(0, 700), cut=st.integers(0, 30), junk=st.binary(max_size=6))
def test_any_damage_to_a_jpeg_leaves_a_picture_of_the_right_size(start, cut, junk):
    jpeg = cv2.imencode(".jpg", np.arange(48 * 64 * 3).astype(np.uint8).reshape(48, 64, 3))[1].tobytes()
    data = np.frombuffer(jpeg[:start] + junk + jpeg[start + cut :], np.uint8)
    assert Picture.of_jpeg(0, (64, 48), data).image().shape == (48, 64, 3)
