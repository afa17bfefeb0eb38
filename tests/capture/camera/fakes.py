"""Webcams that stand in for OpenCV's Video4Linux driver, with its known faults as modes."""

import math
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from gestured.capture.calibration import footage
from gestured.capture.camera.pictures import device
from gestured.capture.camera.pictures.drivers import opencv, v4l2
from gestured.capture.camera.pictures.feed import MJPG
from gestured.doctor import cameras
from tests.capture.camera.clock import Clock

#: `device_caps` of a webcam's two nodes.
PICTURES, METADATA = 0x04200001, 0x04A00000


class FakeWebcam:
    """`scene(t)` gives a BGR image. `fault` is None, "frozen", "stalled", "unplugged", "busy" or "garbled".

    `modes` has the rate at each size. Without it, there is one size, and the camera promises any rate.
    """

    def __init__(self, scene, *, fps=30, phase_s=0.0, offers_mjpg=True, name="Webcam", modes=None):
        self.scene, self.fps, self.phase_s, self.offers_mjpg = scene, fps, phase_s, offers_mjpg
        self.name, self.modes = name, modes
        self.size = scene(0).shape[1::-1]
        self.fault = None
        self.capture = None


class FakeBus:
    """A /dev folder and one USB bus, which has room for only one camera that sends uncompressed pictures.

    Its cameras, and the code that times them, run on its `clock`.
    """

    def __init__(self, folder, monkeypatch):
        self.folder, self.clock = folder, Clock()
        self._webcams, self._answers = {}, {}
        (folder / "v4l" / "by-id").mkdir(parents=True)
        (folder / "v4l" / "by-path").mkdir()
        real = cv2.VideoCapture
        monkeypatch.setattr(v4l2, "DEVICES", folder)
        monkeypatch.setattr(v4l2, "read_capabilities", lambda file: self._answers[Path(file.name).resolve()])
        monkeypatch.setattr(device, "threading", self.clock.threading)
        for module in (device, opencv, footage, cameras):
            monkeypatch.setattr(module, "time", self.clock)
        monkeypatch.setattr(
            cv2,
            "VideoCapture",
            lambda name, *rest: self.open(name) if cv2.CAP_V4L2 in rest else real(name, *rest),
        )

    def add_node(self, number, name, capabilities, driver="uvcvideo"):
        node = self.folder / f"video{number}"
        self._answers[node] = SimpleNamespace(
            card=name.encode(), driver=driver.encode(), device_caps=capabilities
        )
        node.touch()

    def plug(self, number, webcam, *, serial=None, port=None, fault=None):
        node = self.folder / f"video{number}"
        webcam.fault = fault
        self._webcams[node] = webcam
        self.add_node(number, webcam.name, PICTURES)
        for kind, name in (("by-id", serial or id(webcam)), ("by-path", port or id(webcam))):
            link = self.folder / "v4l" / kind / f"usb-{name}-video-index0"
            link.unlink(missing_ok=True)
            link.symlink_to(node)
        return webcam

    def unplug(self, number):
        node = self.folder / f"video{number}"
        for link in list(self.folder.glob("v4l/*/*")):
            if link.resolve() == node:
                link.unlink()
        node.unlink()
        self._webcams.pop(node).fault = "unplugged"

    def is_overloaded_by(self, capture):
        captures = [webcam.capture for webcam in list(self._webcams.values()) if webcam.capture]
        return any(other is not capture and other.is_streaming_raw for other in captures)

    def open(self, name):
        return _Capture(self, self._webcams.get(Path(name).resolve()))


class _Capture:
    def __init__(self, bus, webcam):
        self._bus, self._webcam = bus, webcam
        self._properties = {cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"YUYV"), cv2.CAP_PROP_CONVERT_RGB: 1}
        self._last = None
        self._rng = np.random.default_rng(0)
        self.is_streaming_raw = False
        if self.isOpened():
            webcam.capture = self

    def isOpened(self):
        return self._webcam is not None and self._webcam.fault != "busy"

    def set(self, key, value):
        if key != cv2.CAP_PROP_FOURCC or self._webcam.offers_mjpg:
            self._properties[key] = value
        if key == cv2.CAP_PROP_FRAME_HEIGHT and self._webcam.modes:  # a driver takes its nearest size
            asked = self._properties[cv2.CAP_PROP_FRAME_WIDTH], value
            self._webcam.size = min(self._webcam.modes, key=lambda size: math.dist(size, asked))
        if key == cv2.CAP_PROP_FPS and self._webcam.modes:
            self._properties[key] = self._webcam.modes[self._webcam.size]

    def get(self, key):
        width, height = self._webcam.size
        return {**self._properties, cv2.CAP_PROP_FRAME_WIDTH: width, cv2.CAP_PROP_FRAME_HEIGHT: height}[key]

    def read(self):
        webcam, clock = self._webcam, self._bus.clock
        is_raw = self._properties[cv2.CAP_PROP_FOURCC] != MJPG
        while webcam.fault == "stalled":
            clock.sleep(0.1)
        if webcam.fault == "unplugged" or (is_raw and self._bus.is_overloaded_by(self)):
            return False, None
        self.is_streaming_raw = is_raw
        now = clock.monotonic()
        t = webcam.phase_s + math.ceil((now - webcam.phase_s) * webcam.fps + 1e-6) / webcam.fps
        clock.sleep(t - now)
        self._properties[cv2.CAP_PROP_POS_MSEC] = 1000 * t
        if webcam.fault != "frozen" or self._last is None:
            image = cv2.resize(webcam.scene(t), webcam.size)
            image[:16, :16] = self._rng.integers(100, 140, (16, 16, 3))  # sensor noise
            decodes = is_raw or self._properties[cv2.CAP_PROP_CONVERT_RGB]
            self._last = image if decodes else cv2.imencode(".jpg", image)[1].reshape(1, -1)
        return True, self._last[:, 200:] if webcam.fault == "garbled" else self._last.copy()

    def release(self):
        self._webcam.capture = None
