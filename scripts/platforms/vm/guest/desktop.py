"""A visitor works a Wayland window through the service and uinput.

The compositor is cage, and the window is wev, which prints what it is sent.
"""

import os
import re
import subprocess
from pathlib import Path

import libevdev
from libevdev import EV_KEY, EV_REL, EV_SYN, InputEvent
from machine import CONFIG, ENDPOINT, check, journal, shell

from tests.visitor import Visitor

OUTPUTS = """
control = "/run/gestured/control"
outputs.mouse.give_way_s = 10
outputs.keys = { victory = "F7", swipe_left = "ctrl+Tab" }
"""
#: Of the compositor's screen.
WIDTH, HEIGHT = 1280, 720
DOWN, UP = r"button: 272 \(left\), state: 1", r"button: 272 \(left\), state: 0"


class Window:
    def __init__(self) -> None:
        shell("systemctl start seatd && install -d -o nobody -m 700 /run/compositor")
        settings = {"XDG_RUNTIME_DIR": "/run/compositor", "WLR_BACKENDS": "headless,libinput"}
        settings |= os.environ | {"WLR_RENDERER": "pixman", "LIBSEAT_BACKEND": "seatd"}
        command = ["cage", "--", "stdbuf", "-oL", "wev"]
        with Path("/run/window").open("w") as log:
            subprocess.Popen(command, stdout=log, stderr=log, env=settings, user="nobody", group="video")
        self._from = 0

    def forget(self) -> None:
        self._from += len(self._text())

    def saw(self, *patterns: str) -> bool:
        return bool(re.search(".*".join(patterns), self._text(), re.DOTALL))

    def pointer_is_at(self, x: float, y: float) -> bool:
        places = re.findall(r"x, y: ([\d.]+), ([\d.]+)", self._text())
        return any(max(abs(float(a) / WIDTH - x), abs(float(b) / HEIGHT - y)) < 0.02 for a, b in places[-1:])

    def _text(self) -> str:
        return Path("/run/window").read_text()[self._from :]


def plug_in_mouse() -> libevdev.Device:
    plan = libevdev.Device()
    plan.name = "a real mouse"
    for code in (EV_REL.REL_X, EV_REL.REL_Y, EV_KEY.BTN_LEFT):
        plan.enable(code)
    mouse = plan.create_uinput_device()
    shell("udevadm settle")
    return mouse


def check_permissions() -> None:
    shell("gestured-kiosk install --mouse")
    keyboard = next(Path("/dev/input/by-path").glob("*-kbd"))
    check("the service starts, and the keyboard is not its own", lambda: keyboard.owner() == "root", 0)


def check_hand(visitor: Visitor, window: Window) -> None:
    visitor.raise_hand()
    visitor.click(0.25, 0.3)
    check("a click lands at the cursor", lambda: window.saw(DOWN, UP) and window.pointer_is_at(0.25, 0.3))
    window.forget()
    visitor.drag((0.3, 0.5), (0.7, 0.5))
    check("a drag", lambda: window.saw(DOWN, "motion", UP) and window.pointer_is_at(0.7, 0.5))
    window.forget()
    visitor.drag((0.7, 0.7), (0.7, 0.4))
    check("a scroll down", lambda: window.saw(r"axis: 0 \(vertical\), value: \d") and not window.saw(DOWN))
    visitor.shape("victory")
    visitor.shape("open")
    check("a shape's key", lambda: window.saw("pressed", "sym: F7", "released", "sym: F7"))
    visitor.lower_hand()
    visitor.perform("swipe_left")
    check("a swipe's keys", lambda: window.saw("sym: Control_L", "sym: Tab", "sym: Tab", "sym: Control_L"))


def check_letting_go(visitor: Visitor, window: Window) -> None:
    mouse = plug_in_mouse()
    visitor.pause(2)
    visitor.raise_hand()
    window.forget()
    visitor.drag((0.3, 0.5), (0.5, 0.5), release=False)
    check("a mouse that lies still changes nothing", lambda: window.saw(DOWN) and not window.saw(UP))
    mouse.send_events([InputEvent(EV_REL.REL_X, 50), InputEvent(EV_SYN.SYN_REPORT, 0)])
    check("a mouse that moves ends the drag", lambda: window.saw(UP))
    window.forget()
    visitor.shape("open")
    visitor.steer(0.4, 0.4)
    check("the hand gives way", lambda: not window.pointer_is_at(0.4, 0.4), 0)
    del mouse
    check("and then steers again, with the mouse unplugged", lambda: window.pointer_is_at(0.4, 0.4))
    window.forget()
    visitor.drag((0.4, 0.4), (0.6, 0.4), release=False)
    check("the button is down", lambda: window.saw(DOWN) and not window.saw(UP))
    check("no output has failed", lambda: "output has stopped" not in journal(), 0)
    shell("systemctl kill --signal=KILL gestured")
    check("killing every process of the service releases it", lambda: window.saw(UP))


def run() -> None:
    visitor, usual = Visitor(), CONFIG.read_text()
    CONFIG.write_text(visitor.config + OUTPUTS)
    try:
        check_permissions()
        window = Window()
        check("the compositor finds a pointer and a keyboard", lambda: window.saw("pointer +keyboard"))
        visitor.approach(ENDPOINT)
        check_hand(visitor, window)
        check_letting_go(visitor, window)
    finally:
        shell("systemctl stop gestured")
        CONFIG.write_text(usual + "[outputs.mouse]\n")  # For the next boot.
        visitor.close()
