"""Setting up and reading a webcam through OpenCV, on any system."""

import logging
import math
import time
from typing import cast

import cv2

from gestured.capture.camera.pictures.drivers.driver import Mode, Shots
from gestured.capture.camera.pictures.feed import Lost, size_of
from gestured.capture.camera.pictures.picture import Image, Size

_COMMON_SIZES = (1280, 720), (960, 540), (800, 600), (640, 480), (640, 360)
#: This share of the rate will do, so 25 pictures a second pass for 30.
_FAST_ENOUGH = 0.8

log = logging.getLogger(__name__)


def set_mode(capture: cv2.VideoCapture, mode: Mode) -> None:
    """The size that was asked for, or else the largest common one at which the camera promises the rate.

    Without MJPEG, USB 2 carries 1280x720 at only 10 pictures a second.
    """

    def ask_for(size: Size) -> float:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        capture.set(cv2.CAP_PROP_FPS, mode.fps)  # last, since each size has its own rates
        return capture.get(cv2.CAP_PROP_FPS)

    best_size, best_hz = mode.size, ask_for(mode.size)
    if not 0 < best_hz < _FAST_ENOUGH * mode.fps:  # some drivers state no rate
        return
    for size in (size for size in _COMMON_SIZES if math.prod(size) < math.prod(mode.size)):
        rate_hz, (width, height) = ask_for(size), size_of(capture)
        is_alike = math.isclose(width * mode.size[1], height * mode.size[0], rel_tol=0.01)
        if rate_hz > best_hz and (is_alike or not mode.keeps_shape):
            best_size, best_hz = size, rate_hz
        if best_hz >= _FAST_ENOUGH * mode.fps:
            break
    ask_for(best_size)
    log.info("a camera is too slow at %dx%d; it gives %dx%d at %g", *mode.size, *size_of(capture), best_hz)


def read_all(capture: cv2.VideoCapture, if_silent: str) -> Shots:
    """`if_silent` is what to check when not even one picture comes."""
    trouble = f"opens but sends nothing; {if_silent}"
    while True:
        was_read, data = capture.read()
        if not was_read:
            raise Lost(trouble)
        trouble = "stopped sending pictures; check its cable"
        yield time.monotonic(), cast(Image, data)
