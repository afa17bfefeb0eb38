"""The kiosk comes up by itself, with its page on the screen."""

from pathlib import Path

import cv2
import numpy as np
from machine import CONFIG, check, hears, shell, succeeds, use_simulator

DISPLAY = Path("/sys/kernel/debug/dri/0/state")
SCREENSHOT = "XDG_RUNTIME_DIR=/run/gestured-browser grim -t ppm /run/screen.ppm"


def browser_is_subscribed() -> bool:
    """Whether the page's script has run, and its WebSocket has been sent more than any file of the page."""
    sockets = shell("ss --tcp --info --oneline --processes state established '( dport = :5580 )'")
    return any(
        "chromium" in line and "lastsnd" in line and _segments_in(line) > 200 for line in sockets.splitlines()
    )


def _segments_in(line: str) -> int:
    return int(line.partition("data_segs_in:")[2].partition(" ")[0] or 0)


def page_is_drawn() -> bool:
    """The page is dark blue and has many colours. An empty window, or Chromium's error page, is grey."""
    if "allocated by = cage" not in DISPLAY.read_text() or not succeeds(SCREENSHOT):
        return False
    pixels = cv2.imread("/run/screen.ppm")[::4, ::4].reshape(-1, 3)
    blue, _, red = np.median(pixels, axis=0)
    return blue > red + 8 and len(np.unique(pixels, axis=0)) > 200


def check_a_failed_start() -> None:
    shell("echo WLR_RENDERER=broken >> /etc/gestured/browser.env && systemctl restart gestured-browser")
    restarts = "systemctl show gestured-browser --value --property NRestarts"
    check("a compositor that cannot start is tried again", lambda: int(shell(restarts)) > 1)


def run() -> None:
    use_simulator()
    hears("detections come after a reboot", "gesture")
    if "[outputs.mouse]" in CONFIG.read_text():
        check("so does the pointer", lambda: "gestured pointer" in shell("cat /proc/bus/input/devices"))
    check("Chromium's page reads the daemon's messages", browser_is_subscribed, 180)
    check("and is on the display", page_is_drawn)
    check_a_failed_start()
    shell("systemctl stop gestured-browser gestured")
