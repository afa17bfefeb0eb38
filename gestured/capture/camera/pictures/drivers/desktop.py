"""Webcams on Windows and macOS, where OpenCV opens them by their place in a list."""

import sys
from pathlib import Path
from typing import Any

import cv2

from gestured.capture.camera.pictures.drivers.driver import Attached, Driver, Mode, Shots, named
from gestured.capture.camera.pictures.drivers.opencv import read_all, set_mode
from gestured.capture.camera.pictures.feed import Lost

_IS_MAC = sys.platform == "darwin"
# AVAuthorizationStatus
_NOT_ASKED, _PERMITTED = 0, 3
_MAC_SETTING = "System Settings > Privacy & Security > Camera"
_WINDOWS_CAUSES = (
    "another program may be using it, or Settings > Privacy & security > Camera bars desktop apps"
)


class Webcam(Driver):
    """`target` is a number or `name:TEXT`."""

    def __init__(self, target: str, mode: Mode) -> None:
        super().__init__(target)
        self._target, self._mode = target, mode
        #: The system's identifier of the camera once it is known, since replugging renumbers them.
        self._identifier: str | None = None
        self._has_asked = False

    def attend(self) -> None:
        """macOS shows its question, and tells of cameras that come and go, through the main thread's loop.

        OpenCV would ask too, but cannot from the thread that reads.
        """
        if not _IS_MAC:
            return
        import AVFoundation as av

        if _mac_permission() == _NOT_ASKED and not self._has_asked:
            self._has_asked = True
            av.AVCaptureDevice.requestAccessForMediaType_completionHandler_(
                av.AVMediaTypeVideo, lambda _: None
            )
        av.NSRunLoop.currentRunLoop().runUntilDate_(av.NSDate.dateWithTimeIntervalSinceNow_(0.1))

    def shots(self) -> Shots:
        if _IS_MAC and (permission := _mac_permission()) != _PERMITTED:
            if permission == _NOT_ASKED:
                raise Lost("waits for permission; answer macOS's question on the screen")
            raise Lost(
                f"is not permitted; in {_MAC_SETTING}, allow the app that started gestured, and restart it"
            )
        capture = cv2.VideoCapture(self._number(), _backend())
        try:
            if not capture.isOpened():
                raise Lost(
                    f"cannot be opened; {'another program may be using it' if _IS_MAC else _WINDOWS_CAUSES}"
                )
            set_mode(capture, self._mode)
            yield from read_all(capture, "close other programs that use it, or give it a USB bus of its own")
        finally:
            capture.release()

    def _number(self) -> int:
        cameras = _enumerated()
        if self._identifier:
            found = [camera for camera in cameras if camera.path == self._identifier]
        else:
            number = int(self._target) if self._target.isdecimal() else named(attached(), self._target).number
            found = [camera for camera in cameras if camera.index == number]
        if not found:
            raise Lost("is not plugged in; `gestured doctor` lists the cameras")
        self._identifier = found[0].path
        return int(found[0].index)


def is_device(path: Path) -> bool:
    return False


def attached() -> list[Attached]:
    cameras = _enumerated()
    names = [camera.name for camera in cameras]
    # A comma would split a stereo source in the wrong place.
    usable = {name for name in names if names.count(name) == 1 and "," not in name}
    return [
        Attached(
            f"name:{camera.name}" if camera.name in usable else str(camera.index), camera.name, camera.index
        )
        for camera in cameras
    ]


def _backend() -> int:
    return cv2.CAP_AVFOUNDATION if _IS_MAC else cv2.CAP_MSMF


def _enumerated() -> list[Any]:
    from cv2_enumerate_cameras import enumerate_cameras

    try:
        return list(enumerate_cameras(_backend()))
    except RuntimeError as error:
        raise Lost(f"cannot be looked for: {error}") from error


def _mac_permission() -> int:
    import AVFoundation as av

    return int(av.AVCaptureDevice.authorizationStatusForMediaType_(av.AVMediaTypeVideo))
