"""The service as it comes up after the install, with a V4L2 driver that comes and goes."""

import re
from contextlib import closing
from pathlib import Path

from machine import check, hears, journal, shell, succeeds, unit, use_simulator

from gestured.capture.camera.pictures.cameras import Cameras
from gestured.capture.camera.pictures.drivers import attached_cameras
from gestured.capture.source import DeviceState

#: One webcam, and a metadata node beside it as a USB camera has.
PLUG = "modprobe vivid node_types=0x20001 num_inputs=1 input_types=0"
UNPLUG = "echo vivid.0 > /sys/bus/platform/drivers/vivid/unbind"


def open_camera(target: str) -> object:
    """The size of its first picture, or why there is none."""
    with closing(Cameras([target], [(640, 360)], 5).read()) as readings:
        for reading in readings:
            if not isinstance(reading, DeviceState):
                return reading[0].size
            if "no picture yet" not in reading.detail:
                return reading.detail
    return None


def check_nodes() -> None:
    print(cameras := attached_cameras(), opened := [open_camera(name) for name in ("1", "name:vivid")])
    check("the camera alone is listed, by name", lambda: [camera.name for camera in cameras] == ["vivid"], 0)
    check("its metadata node is explained", lambda: "metadata" in opened[0], 0)
    check("it opens by name, at the size asked for", lambda: opened[1] == (640, 360), 0)


def run() -> None:
    check("the unit starts at boot", lambda: unit("ActiveState") == "active")
    pid = unit("MainPID")
    status = Path(f"/proc/{pid}/status")
    check(
        "as its own user, with no capability, behind a system call filter",
        lambda: (
            status.owner() == "gestured"
            and re.search(r"CapBnd:\s+0+\n.*Seccomp:\s+2", status.read_text(), re.S)
        ),
        0,
    )
    hears("it waits for a camera that is absent", "status", state="lost")
    shell(PLUG)
    hears("it reads the networks, and tracks pictures from V4L2", "status", state="ok")
    shell(UNPLUG)
    hears("it reports an unplugged camera", "status", state="lost")
    check("and lets go of it", lambda: succeeds("rmmod vivid"))
    shell(PLUG)
    hears("it finds the camera again", "status", state="ok")
    use_simulator()
    hears("a reload changes the source", "gesture")
    check("all in one run", lambda: unit("MainPID") == pid and unit("NRestarts") == "0", 0)
    check("nothing was downloaded", lambda: "download" not in journal(), 0)
    check_nodes()
