"""A photograph as a short video in which nothing moves."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np

from gestured.capture.camera.pictures.feed import Feed
from gestured.capture.camera.pictures.picture import Image, Picture
from gestured.errors import InputError

_DURATION_S, _RATE_HZ = 2, 30


class PhotographFeed(Feed):
    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self._image = read_image(path)
        self.length = _DURATION_S * _RATE_HZ
        self._times = (index / _RATE_HZ for index in range(self.length))

    def next(self) -> Picture | None:
        if (t := next(self._times, None)) is None:
            return None
        self._note_arrival(t)
        return Picture.of(t, self._image)

    def close(self) -> None:
        pass


def read_image(path: Path, *, upright: bool = True) -> Image:
    """`upright` turns it as its EXIF tag says. `cv2.imread` cannot open every file name on Windows."""
    flags = cv2.IMREAD_COLOR | (0 if upright else cv2.IMREAD_IGNORE_ORIENTATION)
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except cv2.error:  # The file is empty, or claims over a billion pixels.
        image = None
    if image is None:
        raise InputError(f"{path} is not a photograph that OpenCV can read; convert it to JPEG or PNG")
    return cast(Image, image)
