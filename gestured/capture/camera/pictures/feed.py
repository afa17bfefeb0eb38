"""A stream of pictures from OpenCV. Video files and devices are read alike."""

import math
from abc import ABC, abstractmethod
from pathlib import Path
from typing import cast

import cv2

from gestured.capture.camera.pictures.picture import Image, Picture, Size
from gestured.capture.camera.settings import LARGEST_SIDE_PX
from gestured.errors import InputError

MJPG = cv2.VideoWriter.fourcc(*"MJPG")


class Lost(Exception):
    """A device gives no pictures just now. The message says why."""


class Feed(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        #: The time between pictures as measured, since a camera in dim light gives fewer than it promises.
        self.period_s = 0.0
        #: How many pictures a file says that it has. It may be wrong, and is 0 if unknown.
        self.length = 0
        self._newest_t = -math.inf
        self._arrivals = 0

    @property
    def fraction_read(self) -> float:
        return min(self._arrivals / self.length, 1.0) if self.length > 0 else 0.0

    @abstractmethod
    def next(self) -> Picture | None:
        """A picture later than the last, or None at the end. A device gives its newest, or raises Lost."""

    @abstractmethod
    def close(self) -> None: ...

    def _note_arrival(self, t: float) -> None:
        self._arrivals += 1
        gap_s, self._newest_t = t - self._newest_t, t
        if gap_s < 1:
            self.period_s += (gap_s - self.period_s) * (0.1 if self.period_s else 1)


def size_of(capture: cv2.VideoCapture) -> Size:
    return int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


def open_video(path: Path, *properties: int) -> cv2.VideoCapture:
    # The absolute path keeps FFmpeg from reading a name with a colon as a network address.
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, properties)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # OpenCV 4.11 has it off.
    return capture


class VideoFeed(Feed):
    """Every picture of a file. Take what you need from each before asking for the next."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self._capture = open_video(path, cv2.CAP_PROP_N_THREADS, 1)
        self._size = size_of(self._capture)
        if not self._capture.isOpened() or min(self._size) <= 0:
            raise InputError(f"{path} is not a video that OpenCV can read; convert it to H.264 in MP4")
        if max(self._size) > LARGEST_SIDE_PX:
            raise InputError(f"{path} has pictures over {LARGEST_SIDE_PX} pixels across; scale it down")
        self.length = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        is_upright = not self._capture.get(cv2.CAP_PROP_ORIENTATION_META)
        if self._capture.get(cv2.CAP_PROP_FOURCC) == MJPG and is_upright:
            self._capture.set(cv2.CAP_PROP_FORMAT, -1)

    def next(self) -> Picture | None:
        if not self._capture.grab():
            if self._newest_t == -math.inf:
                raise InputError(
                    f"{self.name} has no pictures; it may have been cut off while it was written"
                )
            return None
        t = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if t <= self._newest_t:  # some files repeat a timestamp, or have none
            t = self._newest_t + (self.period_s or 1 / max(self._capture.get(cv2.CAP_PROP_FPS), 1))
        self._note_arrival(t)
        return Picture(t, self._size, lambda reduction: self._retrieve(t).image(reduction))

    def close(self) -> None:
        self._capture.release()

    def _retrieve(self, t: float) -> Picture:
        if t != self._newest_t:
            raise RuntimeError("a video's picture was first looked at after the next had been read")
        retrieved, data = self._capture.retrieve()
        if not retrieved:
            raise InputError(f"{self.name} is damaged at {t:.2f} s")
        image = cast(Image, data)  # or the bytes of a JPEG, where OpenCV was told not to decode
        return Picture.of(t, image) if image.ndim == 3 else Picture.of_jpeg(t, self._size, image)
