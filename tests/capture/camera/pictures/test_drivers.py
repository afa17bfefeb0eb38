"""Network cameras against a real server, and the Pi's, Windows's and macOS's against stand-ins."""

import os
import sys
import threading
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np
import psutil
import pytest

from gestured.capture.camera.pictures import device, drivers
from gestured.capture.camera.pictures.addresses import without_secrets
from gestured.capture.camera.pictures.cameras import Cameras
from gestured.capture.camera.pictures.drivers import attached_cameras, desktop, v4l2
from gestured.capture.source import open_source
from gestured.errors import InputError
from tests.capture.camera.pictures.rtsp import RtspCamera
from tests.capture.camera.pictures.test_devices import plain, says, shows, until
from tests.service.harness import is_gone, wait_for

BLUE = np.full((120, 160, 3), (200, 100, 50), np.uint8)


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(device, "RETRY_S", 0.02)
    monkeypatch.setattr(device, "SILENCE_S", 0.1)


def test_a_network_camera_gives_pictures_and_is_found_again_after_it_hangs_up():
    with (
        closing(RtspCamera(BLUE, "admin:hunter2")) as camera,
        closing(Cameras([f"rtsp://admin:hunter2@{camera.host}/live"]).read()) as readings,
    ):
        np.testing.assert_allclose(until(readings, shows)[0].image(), BLUE, atol=4)
        camera.is_on = False
        assert until(readings, says("does not answer")).detail.startswith(f"camera rtsp://{camera.host} ")
        camera.is_on = True
        until(readings, shows)


def test_a_wrong_password_is_named_as_a_cause_but_never_shown(capfd):
    with (
        closing(RtspCamera(BLUE, "admin:hunter2")) as camera,
        closing(Cameras([f"rtsp://admin:secret@{camera.host}/live"]).read()) as readings,
    ):
        assert "secret" not in until(readings, says("password")).detail
    assert "secret" not in "".join(capfd.readouterr())


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("webcam:rtsp://me:p@ss/w,rd@cam:554/live gives", "webcam:rtsp://cam:554 gives"),
        ("rtsp://cam/user=me_password=pw.sdp, and", "rtsp://cam, and"),
        ("stereo:rtsp://a?password=x,rtsp://me:pw@b/1", "stereo:rtsp://a,rtsp://b"),
    ],
)
def test_only_an_addresss_host_is_shown(text, shown):
    assert without_secrets(text) == shown


@pytest.mark.parametrize("spec", ["stereo:rtsp://me:secret,1@a,rtsp://b", "webcam:RTSPS://me:secret@a"])
def test_a_refused_address_keeps_its_password(spec):
    with pytest.raises(InputError) as refusal:
        open_source(spec)
    assert "://a" in str(refusal.value) and "secret" not in str(refusal.value)


RPICAM_VID = """#!/bin/sh
case "$*" in
--list-cameras)
    echo "Available cameras"
    echo "0 : imx708 [4608x2592 10-bit RGGB] (/base/axi/pcie@120000/rp1/i2c@88000/imx708@1a)"
    echo "    Modes: 'SRGGB10_CSI2P' : 1536x864 [120.13 fps - (768, 432)/3072x1728 crop]" ;;
*"--camera 0"*"--width 160 --height 120 --codec mjpeg"*)
    echo $$ > "$0.pid"
    while cat "$0.mjpeg"; do sleep 0.03; done ;;
*)
    echo "ERROR: *** selected camera is not available ***" >&2 ;;
esac
"""


def test_a_pis_camera_is_listed_and_read_through_rpicam_vid(tmp_path, monkeypatch):
    monkeypatch.setattr(v4l2, "DEVICES", tmp_path)
    with closing(Cameras(["libcamera:0"], [(160, 120)]).read()) as readings:
        until(readings, says("install the package rpicam-apps"))
        (tmp_path / "rpicam-vid.mjpeg").write_bytes(
            b"".join(cv2.imencode(".jpg", BLUE + n)[1] for n in (0, 1))
        )
        (tmp_path / "rpicam-vid").write_text(RPICAM_VID)
        (tmp_path / "rpicam-vid").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        np.testing.assert_allclose(until(readings, shows)[0].image(), BLUE, atol=4)
        program = psutil.Process(int((tmp_path / "rpicam-vid.pid").read_text()))
    wait_for(lambda: is_gone(program))
    assert attached_cameras() == [("libcamera:0", "imx708", None)]
    with closing(Cameras(["libcamera:1"]).read()) as readings:
        until(readings, says("selected camera is not available"))


@pytest.fixture
def listed(bus, monkeypatch):
    """The numbers on the bus of the cameras that a desktop system lists, in its order."""
    numbers = []

    def enumerate_cameras(_backend):
        return [
            SimpleNamespace(index=index, name=f"Brand {number // 10}", path=f"usb#{number}")
            for index, number in enumerate(numbers)
        ]

    monkeypatch.setitem(
        sys.modules, "cv2_enumerate_cameras", SimpleNamespace(enumerate_cameras=enumerate_cameras)
    )
    monkeypatch.setattr(drivers, "webcams", desktop)
    monkeypatch.setattr(cv2, "VideoCapture", lambda index, _: bus.open(bus.folder / f"video{numbers[index]}"))
    return numbers


def test_on_windows_cameras_are_listed_by_name_and_keep_their_sides_when_renumbered(bus, listed):
    for number in (10, 20, 21):
        bus.plug(number, plain(5 * number))
    bus.is_overloaded_by = lambda _: False
    listed[:] = 10, 20, 21
    assert [camera.target for camera in attached_cameras()] == ["name:Brand 1", "1", "2"]
    with closing(Cameras(["name:Brand 1", "2"]).read()) as readings:
        assert [picture.image()[60, 80, 0] for picture in until(readings, shows)] == [50, 105]
        listed[:] = 10, 20
        bus.unplug(21)
        until(readings, says("not plugged in"))
        webcam = bus.plug(21, plain(105), fault="busy")
        listed[:] = 10, 21, 20
        until(readings, says("Privacy & security"))
        webcam.fault = None
        assert [picture.image()[60, 80, 0] for picture in until(readings, shows)] == [50, 105]


def test_macos_is_asked_once_from_the_main_thread_and_a_refusal_is_named(bus, listed, monkeypatch):
    framework, askers = MagicMock(), []
    status = framework.AVCaptureDevice.authorizationStatusForMediaType_
    ask = framework.AVCaptureDevice.requestAccessForMediaType_completionHandler_
    status.return_value, ask.side_effect = 0, lambda *_: askers.append(threading.current_thread())
    monkeypatch.setitem(sys.modules, "AVFoundation", framework)
    monkeypatch.setattr(desktop, "_IS_MAC", True)
    webcam = bus.plug(10, plain())
    listed.append(10)
    with closing(Cameras(["0"]).read()) as readings:
        until(readings, says("waits for permission"))
        status.return_value = 2
        until(readings, says("Privacy & Security > Camera"))
        assert webcam.capture is None
        status.return_value = 3
        until(readings, shows)
    assert askers == [threading.current_thread()]
