"""An X server of the test's own, and a window that notes what any app on it would be sent."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest
from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext import xtest

from gestured.protocol.messages import Cursor
from gestured.protocol.stamping import Stamper

#: So that a cursor at 0.25 is on pixel 250 across and 150 down.
WIDTH, HEIGHT = 1001, 601
WHEEL = {4: "wheel up", 5: "wheel down", 6: "wheel left", 7: "wheel right"}


def cursor(x, y, pressed=False, *, t=0.0, visible=True):
    place = {"x": x, "y": y, "visible": visible, "pressed": pressed, "progress": float(pressed)}
    return Stamper("lobby").stamp(Cursor, person=1, arm="right", t=t, **place)


@contextmanager
def xvfb(*name):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    screen = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    command = ["Xvfb", *name, "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Window:
    def __init__(self, name):
        self._display, self._seen = Display(name), []
        self._root = self._display.screen().root
        wanted = X.ButtonPressMask | X.ButtonReleaseMask | X.KeyPressMask | X.KeyReleaseMask
        window = self._root.create_window(0, 0, WIDTH, HEIGHT, 0, X.CopyFromParent, event_mask=wanted)
        window.map()
        self.real_mouse(X.MotionNotify, x=1, y=1)

    @property
    def pointer(self):
        state = self._root.query_pointer()
        return state.root_x, state.root_y

    @property
    def anything_is_down(self):
        return bool(self._root.query_pointer().mask or any(self._display.query_keymap()))

    def real_mouse(self, *event, **place):
        xtest.fake_input(self._display, *event, **place)
        self._display.sync()

    def code(self, keysym):
        XK.load_keysym_group("xf86")
        return self._display.keysym_to_keycode(XK.string_to_keysym(keysym))

    def seen(self):
        self._display.sync()
        for _ in range(self._display.pending_events()):
            event = self._display.next_event()
            if event.type in (X.KeyPress, X.KeyRelease):
                self._seen.append(("key down" if event.type == X.KeyPress else "key up", event.detail))
            elif event.type == X.ButtonPress:
                self._seen.append((WHEEL.get(event.detail, "down"), event.root_x, event.root_y))
            elif event.type == X.ButtonRelease and event.detail not in WHEEL:
                self._seen.append(("up", event.root_x, event.root_y))
        return self._seen

    def close(self):
        self._display.close()
