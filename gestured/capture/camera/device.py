"""A camera that is read without pause on a thread of its own, and reopened whenever it fails."""

import os
import sys
import threading
import time
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from gestured.capture.camera.feed import MJPG, Feed, Lost, picture_from, size_of
from gestured.capture.camera.picture import Image, Picture, Size

DEVICES = Path("/dev")
SILENCE_S = 0.8
RETRY_S = 0.5
# Cameras take a few seconds to start, and many begin with identical black pictures.
WARM_UP_S = 5.0


def lasting_name(device: Path) -> Path:
    """A link to the same camera that survives replugging, when Linux may give it another number."""
    by_id, by_port = (
        {link.resolve(): link for link in sorted((DEVICES / "v4l" / kind).glob("*index0"))}
        for kind in ("by-id", "by-path")
    )
    # Twins with no serial number share one by-id link, and only their ports tell them apart.
    links = by_id if len(by_id) >= len(by_port) else by_port
    return links.get(device, device)


class DeviceFeed(Feed):
    """`target` is a camera's number or its path. Pictures are stamped with `time.monotonic`."""

    def __init__(self, target: str, size: Size, fps: float) -> None:
        super().__init__(f"camera {target}")
        self._device: Path | int = Path(target)
        if target.isdecimal():
            self._device = DEVICES / f"video{int(target)}" if sys.platform == "linux" else int(target)
        self._size, self._fps = size, fps
        self._unread: Picture | None = None
        self._trouble = "has sent no picture yet"
        self._arrived = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_reading, name=self.name, daemon=True)
        self._thread.start()

    def next(self) -> Picture:
        with self._arrived:
            self._arrived.wait_for(lambda: self._unread, SILENCE_S)
            picture, self._unread = self._unread, None
        if picture is None:
            raise Lost(f"{self.name} {self._trouble or 'sends no pictures'}")
        return picture

    def close(self) -> None:
        self._closing.set()
        self._thread.join(SILENCE_S)  # a driver that hangs must not hang us

    def _keep_reading(self) -> None:
        while not self._closing.is_set():
            try:
                self._read_until_failure()
            except Lost as error:
                self._trouble = str(error)
            except cv2.error as error:
                self._trouble = f"failed in OpenCV: {error.err}"
            self._closing.wait(RETRY_S)

    def _read_until_failure(self) -> None:
        capture = self._open()
        try:
            self._configure(capture)
            size, deadline = size_of(capture), time.monotonic() + WARM_UP_S
            previous = None
            while not self._closing.is_set():
                t, data = _read(capture, is_first=previous is None)
                # A sensor's noise makes every true picture differ from the one before.
                if previous is not None and not np.array_equal(data[::7], previous[::7]):
                    self._offer(picture_from(t, size, data))
                    deadline = t + SILENCE_S
                elif t > deadline:
                    raise Lost("repeats one picture; check its cable, and that its lens is not covered")
                previous = data
        finally:
            capture.release()

    def _open(self) -> cv2.VideoCapture:
        if isinstance(self._device, int):
            capture = cv2.VideoCapture(self._device)
        elif not self._device.exists():
            raise Lost(f"is not plugged in (there is no {self._device}); `gestured doctor` lists the cameras")
        elif not os.access(self._device, os.R_OK | os.W_OK):
            raise Lost("may not be opened by this user; add the user to the group `video`")
        else:
            self._device = lasting_name(self._device)
            capture = cv2.VideoCapture(str(self._device), cv2.CAP_V4L2)
        if not capture.isOpened():
            raise Lost("cannot be opened; another program may be using it")
        return capture

    def _configure(self, capture: cv2.VideoCapture) -> None:
        # Two cameras that send uncompressed pictures need more than one USB bus can carry.
        capture.set(cv2.CAP_PROP_FOURCC, MJPG)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._size[1])
        capture.set(cv2.CAP_PROP_FPS, self._fps)
        if isinstance(self._device, Path) and capture.get(cv2.CAP_PROP_FOURCC) == MJPG:
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # keep the JPEG: most are decoded small, or never

    def _offer(self, picture: Picture) -> None:
        if picture.t <= self._newest_t:
            return
        self._note_arrival(picture.t)
        with self._arrived:
            self._unread, self._trouble = picture, ""
            self._arrived.notify()


def _read(capture: cv2.VideoCapture, *, is_first: bool) -> tuple[float, Image]:
    was_read, data = capture.read()
    if not was_read and is_first:
        raise Lost("opens but sends nothing; if another camera shares its USB bus, move one to another port")
    if not was_read:
        raise Lost("stopped sending pictures; check its cable")
    # Linux stamps each picture on the same clock as it is captured, before any delay of ours.
    now, captured = time.monotonic(), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
    return captured if 0 <= now - captured < 1 else now, cast(Image, data)
