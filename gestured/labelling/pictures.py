"""A video's picture at any time, as a JPEG. OpenCV decodes it, so the page shows whatever can be tracked."""

import threading
from bisect import bisect_right
from collections import deque
from pathlib import Path

import cv2

from gestured.capture.camera.pictures.feed import open_video
from gestured.capture.camera.pictures.suffixes import is_photograph
from gestured.errors import InputError

_LONGEST_SIDE_PX = 960
#: Pictures this long before the one asked for are kept, so that stepping back seldom needs a seek.
_KEPT_S, _KEPT_PICTURES = 0.4, 300
#: Decoding forward by up to this long is quicker than a seek.
_NEAR_S = 1.0
#: A recording's times are rounded.
_ROUNDING_S = 1e-4


class Pictures:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._capture: cv2.VideoCapture | None = None
        #: The times and JPEGs of consecutive pictures, up to the one that was decoded last.
        self._recent: deque[tuple[float, bytes]] = deque(maxlen=_KEPT_PICTURES)
        self._t = self._period_s = 0.0

    def at(self, t: float) -> bytes:
        """The picture that is showing at `t`, on the clock that tracking gives its frames."""
        with self._lock:
            if is_photograph(self._path):
                self._recent = self._recent or deque([(0.0, self._jpeg(cv2.imread(str(self._path))))])
                return self._recent[0][1]
            t = max(t, 0.0) + _ROUNDING_S
            if self._capture is None or not self._recent[0][0] <= t <= self._t + _NEAR_S:
                self._seek(t - _KEPT_S)
            while self._t <= t and self._advance():
                pass
            return self._recent[max(bisect_right(self._recent, t, key=lambda kept: kept[0]) - 1, 0)][1]

    def _seek(self, t: float) -> None:
        """Seek to a picture at or before `t`. OpenCV assumes a steady rate, and so may land late."""
        back_s = 0.0
        while t - back_s > 0:
            capture = self._capture or open_video(self._path)
            has_moved = capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * (t - back_s)) and capture.grab()
            if has_moved and 0 < (landed := capture.get(cv2.CAP_PROP_POS_MSEC) / 1000) <= t:
                return self._begin(capture, landed)
            back_s = 2 * back_s or _KEPT_S
        self._capture = None
        if not (capture := open_video(self._path)).grab():
            raise InputError(f"{self._path} has no pictures that OpenCV can read")
        return self._begin(capture, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)

    def _begin(self, capture: cv2.VideoCapture, t: float) -> None:
        self._recent = deque([(t, self._jpeg(capture.retrieve()[1]))], _KEPT_PICTURES)
        self._capture, self._t, self._period_s = capture, t, 1 / max(capture.get(cv2.CAP_PROP_FPS), 1)

    def _advance(self) -> bool:
        if not (self._capture and self._capture.grab()):
            return False
        t = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        self._t = t if t > self._t else self._t + self._period_s  # Some files have no times.
        self._recent.append((self._t, self._jpeg(self._capture.retrieve()[1])))
        return True

    def _jpeg(self, image: cv2.typing.MatLike | None) -> bytes:
        if image is None:
            raise InputError(f"{self._path} has a picture that cannot be decoded")
        if (scale := _LONGEST_SIDE_PX / max(image.shape)) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale)
        return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
