"""Devices made in the Linux kernel, which Wayland and X11 alike take for real ones.

The kernel releases whatever they hold when this process ends.
"""

import os
from collections.abc import Collection
from typing import Any, BinaryIO

import pyudev  # type: ignore[import-untyped]

from gestured.errors import InputError
from gestured.outputs._desktop import Keyboard, Pointer
from gestured.outputs._desktop.key_names import KEYS, Key

try:
    import libevdev  # type: ignore[import-untyped]
except OSError:
    raise InputError("uinput needs the library libevdev; on Debian: apt install libevdev2") from None

_POINTER_NAME = "gestured pointer"
_POINTING_KINDS = ("MOUSE", "TOUCHPAD", "TOUCHSCREEN", "TABLET")
_SPAN = (1 << 15) - 1
_READ_BYTES = 4096
_HELP = "see uinput in docs/apps.md"
#: BTN_TOUCH is what a finger or a pen holds down.
_BUTTONS = ("BTN_LEFT", "BTN_RIGHT", "BTN_MIDDLE", "BTN_TOUCH")


class _Device:
    def __init__(self, name: str, codes: Collection[str]) -> None:
        plan = libevdev.Device()
        plan.name = name
        for code in codes:
            plan.enable(_code(code), libevdev.InputAbsInfo(0, _SPAN) if code.startswith("ABS") else None)
        try:
            self._device = plan.create_uinput_device()
        except OSError as error:
            raise InputError(
                f"cannot drive the desktop through /dev/uinput: {error.strerror}; {_HELP}. "
                "For X11, set DISPLAY"
            ) from None

    def send(self, **values: int) -> None:
        report = values | {"SYN_REPORT": 0}
        self._device.send_events([libevdev.InputEvent(_code(code), value) for code, value in report.items()])


class _RealMice:
    """Wayland tells no program where the pointer is, so the devices that can move it are read."""

    def __init__(self) -> None:
        self._udev = pyudev.Context()
        self._changes = pyudev.Monitor.from_netlink(self._udev)
        self._changes.filter_by("input")
        self._changes.start()
        self._files: dict[str, BinaryIO] = {}
        self._open_new()

    def used(self) -> bool:
        if list(iter(lambda: self._changes.poll(0), None)):
            self._open_new()
        used = False
        for path, file in list(self._files.items()):
            try:
                used |= _drain(file) | _is_held(file)
            except OSError:  # It was unplugged.
                self._files.pop(path).close()
        return used

    def _open_new(self) -> None:
        # udev takes several properties to mean any of them.
        kinds = {f"ID_INPUT_{kind}": 1 for kind in _POINTING_KINDS}
        for device in self._udev.list_devices(subsystem="input", sys_name="event*", **kinds):
            if (
                device.sys_path in self._files
                or device.parent.attributes.get("name") == _POINTER_NAME.encode()
            ):
                continue
            try:
                descriptor = os.open(device.device_node, os.O_RDONLY | os.O_NONBLOCK)
            except PermissionError:
                raise InputError(
                    f"cannot read {device.device_node}, and so could not give way to that mouse; {_HELP}"
                ) from None
            except OSError:  # It has gone again.
                continue
            self._files[device.sys_path] = os.fdopen(descriptor, "rb", buffering=0)


class DesktopPointer(Pointer):
    def __init__(self) -> None:
        # Absolute axes with a mouse's buttons, as in a virtual machine, so that no acceleration applies.
        self._device = _Device(_POINTER_NAME, ("ABS_X", "ABS_Y", "BTN_LEFT", "REL_WHEEL", "REL_HWHEEL"))
        self._mice = _RealMice()
        self._displaced = True

    def move(self, x: float, y: float) -> None:
        across, down = round(x * _SPAN), round(y * _SPAN)
        if self._displaced:  # The kernel drops a position that repeats, wherever the pointer has gone since.
            self._device.send(ABS_X=across ^ 1, ABS_Y=down)
            self._displaced = False
        self._device.send(ABS_X=across, ABS_Y=down)

    def button(self, *, down: bool) -> None:
        self._device.send(BTN_LEFT=down)

    def scroll(self, right: int, down: int) -> None:
        self._device.send(REL_HWHEEL=right, REL_WHEEL=-down)

    def used_by_another(self) -> bool:
        used = self._mice.used()
        self._displaced |= used
        return used


class DesktopKeyboard(Keyboard):
    def __init__(self, keys: Collection[Key]) -> None:
        # It is given every key, since a device with only a few is not taken for a keyboard.
        self._device = _Device("gestured keyboard", {f"KEY_{key.linux}" for key in KEYS.values()})

    def hold(self, key: Key, *, down: bool) -> None:
        self._device.send(**{f"KEY_{key.linux}": down})


def _code(name: str) -> Any:
    return libevdev.evbit(name)


def _drain(file: BinaryIO) -> bool:
    """Discard the device's pending events. Returns whether there were any."""
    return bool(list(iter(lambda: file.read(_READ_BYTES), None)))


def _is_held(file: BinaryIO) -> bool:
    state = libevdev.Device(file)
    return any(state.value[_code(button)] for button in _BUTTONS)
