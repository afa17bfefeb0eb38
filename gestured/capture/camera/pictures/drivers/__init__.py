"""The ways to reach a camera, and which one a target names."""

import os
import sys
from pathlib import Path

from gestured.capture.camera.pictures.drivers import libcamera, network
from gestured.capture.camera.pictures.drivers.driver import Attached, Driver, Mode

if sys.platform == "linux":
    from gestured.capture.camera.pictures.drivers import v4l2 as webcams
else:
    from gestured.capture.camera.pictures.drivers import desktop as webcams


def attached_cameras() -> list[Attached]:
    """No camera is started."""
    return [*webcams.attached(), *libcamera.attached()]


def driver_for(target: str, mode: Mode) -> Driver | None:
    """None if the target is not a camera's. The camera need not be there yet."""
    if target.isdecimal() and len(target) < 4:
        return webcams.Webcam(target, mode)
    if os.path.isfile(target):  # noqa: PTH113 (pathlib raises on a name that is too long)
        return None
    if target.startswith(network.PREFIX):
        return network.NetworkCamera(target)
    if target.startswith(libcamera.PREFIX):
        return libcamera.Libcamera(target, mode)
    if target.startswith("name:") or webcams.is_device(Path(target)):
        return webcams.Webcam(target, mode)
    return None
