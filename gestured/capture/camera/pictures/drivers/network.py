"""Network cameras, over RTSP."""

import cv2

from gestured.capture.camera.pictures.addresses import without_secrets
from gestured.capture.camera.pictures.drivers.driver import Driver, Shots
from gestured.capture.camera.pictures.drivers.opencv import read_all
from gestured.capture.camera.pictures.feed import Lost

PREFIX = "rtsp://"
_PATIENCE_MS = 5000


class NetworkCamera(Driver):
    """Its size and rate are set in the camera itself."""

    may_repeat = True

    def __init__(self, address: str) -> None:
        super().__init__(without_secrets(address))
        self._address = address

    def shots(self) -> Shots:
        options = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: _PATIENCE_MS,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: _PATIENCE_MS,
            cv2.CAP_PROP_N_THREADS: 1,  # each further thread delays the pictures by one
        }
        capture = cv2.VideoCapture(
            self._address, cv2.CAP_FFMPEG, [n for pair in options.items() for n in pair]
        )
        try:
            if not capture.isOpened():
                raise Lost(
                    "does not answer; check its address and password, and that this process may reach it"
                )
            yield from read_all(capture, "set it to send H.264 or MJPEG")
        finally:
            capture.release()
