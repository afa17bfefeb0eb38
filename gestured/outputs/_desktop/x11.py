"""X11, through its XTEST extension."""

import os
from collections.abc import Collection

from Xlib import XK, X
from Xlib.display import Display
from Xlib.error import DisplayError
from Xlib.ext import xinput, xtest

from gestured.errors import InputError
from gestured.outputs._desktop import Keyboard, Pointer
from gestured.outputs._desktop.key_names import Key

_PRIMARY, _WHEEL_UP, _WHEEL_DOWN, _WHEEL_LEFT, _WHEEL_RIGHT = 1, 4, 5, 6, 7
_BUTTON_MASKS = X.Button1Mask | X.Button2Mask | X.Button3Mask


def _connect() -> Display:
    try:
        display = Display()
    except (DisplayError, OSError) as error:
        raise InputError(f"cannot reach the desktop; check DISPLAY and XAUTHORITY. {error}") from None
    if not display.has_extension(xtest.extname):
        raise InputError(f"the X server {os.environ['DISPLAY']} takes no input from programs: it lacks XTEST")
    return display


class DesktopPointer(Pointer):
    """X11 cannot say who moved the pointer, so any change between two of our calls counts as a real mouse."""

    def __init__(self) -> None:
        self._display = _connect()
        self._root = self._display.screen().root
        # Raw presses show a quick click and the wheel, which leave no other trace. From version 2.1 on,
        # they come even while a window has grabbed the pointer.
        opcode = self._display.display.get_extension_major(xinput.extname)
        xinput.XIQueryVersion(display=self._display.display, opcode=opcode, major_version=2, minor_version=1)
        xinput.select_events(self._root, [(xinput.AllMasterDevices, [xinput.RawButtonPressMask])])
        self.button(down=False)  # An earlier process may have been killed with it down.

    def move(self, x: float, y: float) -> None:
        size = self._root.get_geometry()  # A screen can be turned or replaced at any time.
        across, down = round(x * (size.width - 1)), round(y * (size.height - 1))
        xtest.fake_input(self._display, X.MotionNotify, root=self._root, x=across, y=down)
        self._look()

    def button(self, *, down: bool) -> None:
        xtest.fake_input(self._display, X.ButtonPress if down else X.ButtonRelease, _PRIMARY)
        self._our_buttons = X.Button1Mask if down else 0
        self._look()

    def scroll(self, right: int, down: int) -> None:
        turns = {_WHEEL_UP: -down, _WHEEL_DOWN: down, _WHEEL_LEFT: -right, _WHEEL_RIGHT: right}
        for button, notches in turns.items():
            for _ in range(notches):
                xtest.fake_input(self._display, X.ButtonPress, button)
                xtest.fake_input(self._display, X.ButtonRelease, button)
        self._look()

    def used_by_another(self) -> bool:
        before = self._place
        return self._look() or self._place != before

    def _look(self) -> bool:
        """Note the pointer's place. True if a button went down since the last call, or a real one is down."""
        pointer = self._root.query_pointer()
        self._place: tuple[int, int] = pointer.root_x, pointer.root_y
        events = [self._display.next_event() for _ in range(self._display.pending_events())]
        pressed = any(getattr(event, "evtype", None) == xinput.RawButtonPress for event in events)
        return pressed or bool(pointer.mask & _BUTTON_MASKS & ~self._our_buttons)


class DesktopKeyboard(Keyboard):
    def __init__(self, keys: Collection[Key]) -> None:
        XK.load_keysym_group("xf86")
        self._display = _connect()
        for key in keys:
            self._codes(key.x11)

    def hold(self, key: Key, *, down: bool) -> None:
        while self._display.pending_events():
            if (event := self._display.next_event()).type == X.MappingNotify:
                self._display.refresh_keyboard_mapping(event)
        codes = self._codes(key.x11)
        for code in codes if down else reversed(codes):
            xtest.fake_input(self._display, X.KeyPress if down else X.KeyRelease, code)
        self._display.sync()

    def _codes(self, name: str) -> list[int]:
        """The keys that make a symbol in the present layout, where it may need Shift."""
        for code, level in self._display.keysym_to_keycodes(
            XK.string_to_keysym(name.replace("XF86", "XF86_"))
        ):
            if level <= 1:
                return [*self._codes("Shift_L"), code] if level else [code]
        raise InputError(f"the desktop's keyboard layout has no key {name}")
