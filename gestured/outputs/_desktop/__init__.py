"""The desktop's pointer and keyboard. Each kind of desktop is a module here, with a class for each."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection
from importlib import import_module
from types import ModuleType

from gestured.outputs._desktop.key_names import Chord, Key


class Pointer(ABC):
    @abstractmethod
    def move(self, x: float, y: float) -> None:
        """From 0 to 1 across the whole desktop, from its top left."""

    @abstractmethod
    def button(self, *, down: bool) -> None: ...

    @abstractmethod
    def scroll(self, right: int, down: int) -> None:
        """In notches of the wheel."""

    @abstractmethod
    def used_by_another(self) -> bool:
        """Whether a real mouse has been used since the last call, or has a button down."""


class Keyboard(ABC):
    @abstractmethod
    def __init__(self, keys: Collection[Key]) -> None:
        """Raises `InputError` if one of these cannot be pressed."""

    @abstractmethod
    def hold(self, key: Key, *, down: bool) -> None: ...

    def tap(self, chord: Chord) -> None:
        for key in chord:
            self.hold(key, down=True)
        for key in reversed(chord):
            self.hold(key, down=False)


def open_pointer() -> Pointer:
    pointer: Pointer = _desktop().DesktopPointer()
    return pointer


def open_keyboard(keys: Collection[Key]) -> Keyboard:
    keyboard: Keyboard = _desktop().DesktopKeyboard(keys)
    return keyboard


def _desktop() -> ModuleType:
    # pynput would serve X11 too, but on Linux it cannot be installed without a compiler.
    # Wayland sets DISPLAY as well, for an X server that reaches only X11 programs.
    x11 = os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY")
    name = ("x11" if x11 else "uinput") if sys.platform == "linux" else "windows_macos"
    return import_module(f"{__name__}.{name}")
