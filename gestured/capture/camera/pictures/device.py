"""A camera that is read without pause on a thread of its own, and reopened whenever it fails."""

import atexit
import threading
import time
from contextlib import closing

import cv2
import numpy as np

from gestured.capture.camera.pictures.drivers.driver import Driver
from gestured.capture.camera.pictures.feed import Feed, Lost
from gestured.capture.camera.pictures.picture import Image, Picture, jpeg_size

SILENCE_S = 0.8
RETRY_S = 0.5
# Cameras take a few seconds to start, and many begin with identical black pictures.
WARM_UP_S = 5.0
# OpenCV waits 10 s for a picture from a camera that has stalled.
_LONGEST_RELEASE_S = 12.0


class DeviceFeed(Feed):
    """Pictures are stamped with `time.monotonic`."""

    def __init__(self, name: str, driver: Driver) -> None:
        super().__init__(name)
        self._driver = driver
        self._unread: Picture | None = None
        self._trouble = "has sent no picture yet"
        self._arrived = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_reading, name=self.name, daemon=True)
        driver.attend()
        # A thread that comes back from OpenCV while Python shuts down aborts the process.
        atexit.register(self._end)
        self._thread.start()

    def next(self) -> Picture:
        with self._arrived:
            self._arrived.wait_for(lambda: self._unread, SILENCE_S)
            picture, self._unread = self._unread, None
        if picture is None:
            self._driver.attend()
            raise Lost(f"{self.name} {self._trouble or 'sends no pictures'}")
        return picture

    def close(self) -> None:
        self._end(SILENCE_S)  # a driver that hangs must not hang us
        if not self._thread.is_alive():
            atexit.unregister(self._end)

    def _end(self, patience_s: float = _LONGEST_RELEASE_S) -> None:
        self._closing.set()
        self._thread.join(patience_s)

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
        previous, deadline = None, None
        with closing(self._driver.shots()) as shots:
            for t, data in shots:
                if self._closing.is_set():
                    return
                deadline = deadline or time.monotonic() + WARM_UP_S
                picture = _picture(t, data)
                is_new = self._driver.may_repeat or not (previous is None or _are_alike(data, previous))
                if picture and is_new:
                    self._offer(picture)
                    deadline = t + SILENCE_S
                elif t > deadline and picture:
                    raise Lost("repeats one picture; check its cable, and that its lens is not covered")
                elif t > deadline:
                    raise Lost("sends damaged pictures; try a shorter cable, or another USB port")
                previous = data

    def _offer(self, picture: Picture) -> None:
        if picture.t <= self._newest_t:
            return
        self._note_arrival(picture.t)
        with self._arrived:
            self._unread, self._trouble = picture, ""
            self._arrived.notify()


def _picture(t: float, data: Image) -> Picture | None:
    """None for a JPEG that is too damaged to have a size."""
    if data.ndim == 3:
        return Picture.of(t, data)
    return Picture.of_jpeg(t, size, data) if (size := jpeg_size(data)) else None


def _are_alike(one: Image, other: Image) -> bool:
    step = 7 if one.ndim == 3 else 1  # some of an image's rows are enough
    return np.array_equal(one[::step], other[::step])
