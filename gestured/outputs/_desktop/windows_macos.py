"""Windows and macOS, through pynput."""

from collections.abc import Collection

from pynput import keyboard, mouse
from screeninfo import get_monitors

from gestured.errors import InputError
from gestured.outputs._desktop import Keyboard, Pointer
from gestured.outputs._desktop.key_names import Key

#: A move may take effect a moment late, so the pointer may still be at any of the last few places.
_PLACES_KEPT = 4


class DesktopPointer(Pointer):
    """A real mouse is noticed only when it moves the pointer."""

    def __init__(self) -> None:
        monitors = get_monitors()
        self._left, self._top = min(each.x for each in monitors), min(each.y for each in monitors)
        self._width = max(each.x + each.width for each in monitors) - self._left
        self._height = max(each.y + each.height for each in monitors) - self._top
        self._mouse = mouse.Controller()
        self._places = [self._place()]

    def move(self, x: float, y: float) -> None:
        place = self._left + round(x * (self._width - 1)), self._top + round(y * (self._height - 1))
        self._mouse.position = place
        self._places = [*self._places, place, self._place()][-_PLACES_KEPT:]

    def button(self, *, down: bool) -> None:
        (self._mouse.press if down else self._mouse.release)(mouse.Button.left)

    def scroll(self, right: int, down: int) -> None:
        self._mouse.scroll(right, -down)

    def used_by_another(self) -> bool:
        if (place := self._place()) in self._places:
            return False
        self._places = [place]
        return True

    def _place(self) -> tuple[int, int]:
        x, y = self._mouse.position
        return round(x), round(y)


class DesktopKeyboard(Keyboard):
    def __init__(self, keys: Collection[Key]) -> None:
        self._keyboard = keyboard.Controller()
        self._keys = {key: _translate(key) for key in keys}

    def hold(self, key: Key, *, down: bool) -> None:
        self._keyboard.touch(self._keys[key], down)


def _translate(key: Key) -> keyboard.Key | str:
    if len(key.pynput) == 1:
        return key.pynput
    if key.pynput not in keyboard.Key.__members__:
        raise InputError(f"this system has no key {key.x11}")
    return keyboard.Key[key.pynput]
