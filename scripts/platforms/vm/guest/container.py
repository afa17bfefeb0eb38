"""The image, under Podman with the Compose file's settings."""

from camera import PLUG
from machine import check, hears, shell, succeeds

OPEN = "podman exec gestured sh -c ': < {}'"


def run() -> None:
    shell("systemctl stop gestured && cd /root/container && sh start")
    hears("detections come from the container", "gesture")
    check("it passes its health check", lambda: succeeds("podman healthcheck run gestured"))
    shell(f"{PLUG} && udevadm settle")
    check("it can open a camera that is plugged in later", lambda: succeeds(OPEN.format("/dev/video0")), 0)
    shell("chmod o+r /dev/vda")
    check("but not a disk that anybody may read", lambda: not succeeds(OPEN.format("/dev/vda")), 0)
    shell("podman stop gestured")
    check("it stops cleanly", lambda: shell("podman wait gestured") == "0", 0)
