"""Webcams on Linux."""

from contextlib import suppress
from pathlib import Path

import cv2
from linuxpy.video.device import Capability, read_capabilities

from gestured.capture.camera.pictures.drivers.driver import Attached, Driver, Mode, Shots, named
from gestured.capture.camera.pictures.drivers.opencv import read_all, set_mode
from gestured.capture.camera.pictures.feed import MJPG, Lost

DEVICES = Path("/dev")
_SYSFS = Path("/sys/class/video4linux")
# A Raspberry Pi's image processors say that they capture video, but only pass on what they are fed.
_PROCESSORS = (b"pispbe", b"bcm2835-isp")
_LISTED = "`gestured doctor` lists the cameras"


class _NotPermitted(Lost):
    """It may well be a camera."""


class Webcam(Driver):
    """`target` is a number, a path or `name:TEXT`."""

    def __init__(self, target: str, mode: Mode) -> None:
        super().__init__(target)
        self._target, self._mode = target, mode

    def shots(self) -> Shots:
        device = self._device()
        _camera_name(device)
        self._target = str(lasting_name(device))
        capture = cv2.VideoCapture(self._target, cv2.CAP_V4L2)
        try:
            if not capture.isOpened():
                raise Lost("cannot be opened; another program may be using it")
            # Two cameras that send uncompressed pictures need more than one USB bus can carry.
            capture.set(cv2.CAP_PROP_FOURCC, MJPG)
            set_mode(capture, self._mode)
            if capture.get(cv2.CAP_PROP_FOURCC) == MJPG:
                capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # keep the JPEG: most are decoded small, or never
            for now, data in read_all(
                capture, "if another camera shares its USB bus, move one to another port"
            ):
                # Linux stamps each picture on the same clock as it is captured, before any delay of ours.
                captured = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                yield captured if 0 <= now - captured < 1 else now, data
        finally:
            capture.release()

    def _device(self) -> Path:
        if self._target.startswith("name:"):
            return Path(named(attached(), self._target).target)
        return DEVICES / f"video{int(self._target)}" if self._target.isdecimal() else Path(self._target)


def is_device(path: Path) -> bool:
    return path.is_relative_to(DEVICES)


def attached() -> list[Attached]:
    cameras = []
    numbers = (node.name.removeprefix("video") for node in DEVICES.glob("video*"))
    for number in sorted(map(int, filter(str.isdecimal, numbers))):
        node = DEVICES / f"video{number}"
        try:
            name = _camera_name(node)
        except _NotPermitted:
            name = _sysfs(node, "name")
            if _sysfs(node, "index") != "0":  # a device's first node is its likeliest camera
                continue
        except Lost:
            continue
        cameras.append(Attached(str(lasting_name(node)), name, number))
    return cameras


def lasting_name(device: Path) -> Path:
    """A link to the same camera that survives replugging, when Linux may give it another number."""
    by_id, by_port = (
        {link.resolve(): link for link in sorted((DEVICES / "v4l" / kind).glob("*usb*"))}
        for kind in ("by-id", "by-path")
    )
    # Twins with no serial number share one by-id link, and only their ports tell them apart.
    links = by_id if len(by_id) >= len(by_port) else by_port
    return links.get(device, device)


def _sysfs(node: Path, key: str) -> str:
    """What anybody may know of a node."""
    with suppress(OSError):
        return (_SYSFS / node.name / key).read_text(errors="replace").strip()
    return ""


def _camera_name(device: Path) -> str:
    """Raises `Lost`, with what the device is, unless it is a camera that OpenCV can read."""
    try:
        with device.open("r+b", buffering=0) as file:
            answer = read_capabilities(file)
    except FileNotFoundError:
        raise Lost(f"is not plugged in (there is no {device}); {_LISTED}") from None
    except PermissionError:
        raise _NotPermitted("may not be opened by this user; add the user to the group `video`") from None
    except OSError as error:
        raise Lost(f"does not answer as a video device ({error.strerror}); {_LISTED}") from None
    name: str = answer.card.decode(errors="replace")
    can = answer.device_caps
    captures = can & (Capability.VIDEO_CAPTURE | Capability.VIDEO_CAPTURE_MPLANE)
    if can & (Capability.VIDEO_M2M | Capability.VIDEO_M2M_MPLANE) or answer.driver in _PROCESSORS:
        raise Lost(f"is a codec or an image processor ({name}), and not a camera; {_LISTED}")
    if captures and can & Capability.IO_MC:
        raise Lost(f"is a bare sensor's input ({name}), which needs libcamera; on a Pi, use libcamera:0")
    if not captures:
        kind = "the metadata" if can & Capability.META_CAPTURE else "another part"
        raise Lost(f"is {kind} of {name}, and gives no pictures; {_LISTED}")
    return name
