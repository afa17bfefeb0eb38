"""The serial line, with every way that it fails turned into one error that says what to do."""

import errno
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import serial

USB_DEVICES = Path("/sys/bus/usb/devices")
_POLHEMUS_VENDOR = "0f44"

_READ_TIMEOUT_S = 0.02
_QUIET_S = 0.2
_LONGEST_REPLY_S = 0.7
_AFTER_SETTING_S = 0.05

if sys.platform == "win32":
    _PORT_ERRORS = (OSError,)
    _NAMING = "give the name that `gestured doctor` lists, such as COM3"
else:
    import termios

    # pyserial lets termios.error through, and that is not an OSError.
    _PORT_ERRORS = (OSError, termios.error)
    _NAMING = "give the name that `gestured doctor` lists, which survives replugging"


class TrackerLost(Exception):
    """The tracker cannot be used now. The message says why, and stays the same while the cause does."""


class Line:
    """8N1, raw, with no flow control: binary data holds XOFF, and echo would return it as commands."""

    def __init__(self, port: str, baud: int) -> None:
        try:
            self._port = serial.Serial(port, baud, timeout=_READ_TIMEOUT_S, write_timeout=1, exclusive=True)
        except (*_PORT_ERRORS, ValueError) as error:
            raise TrackerLost(_why_not_opened(error)) from error

    def close(self) -> None:
        with suppress(*_PORT_ERRORS):
            self._port.close()

    def send(self, command: bytes) -> None:
        with _unplugging():
            self._port.write(command)

    def read(self) -> bytes:
        """Whatever has arrived, after a short wait if that is nothing."""
        with _unplugging():
            data = self._port.read(1)
            return data + self._port.read(self._port.in_waiting)

    def set(self, *commands: bytes) -> None:
        """Send settings. They are not acknowledged, so each is given time."""
        for command in commands:
            self.send(command)
            time.sleep(_AFTER_SETTING_S)

    def ask(self, command: bytes) -> tuple[bytes, bool]:
        """The bytes that follow a command, and whether they came to an end."""
        self.send(command)
        reply = b""
        asked = heard = time.monotonic()
        while heard - asked < _LONGEST_REPLY_S:
            listening = time.monotonic()
            if data := self.read():
                reply, heard = reply + data, time.monotonic()
            elif listening - heard > _QUIET_S:
                return reply, True
        return reply, False


@contextmanager
def _unplugging() -> Iterator[None]:
    try:
        yield
    except _PORT_ERRORS as error:
        raise TrackerLost("the port went away; check the adapter and its cable") from error


def on_native_usb() -> bool:
    """Whether a tracker is attached by its own USB socket, which is not a serial port."""
    with suppress(OSError):
        return any(path.read_text().strip() == _POLHEMUS_VENDOR for path in USB_DEVICES.glob("*/idVendor"))
    return False


def _why_not_opened(error: Exception) -> str:
    # On Windows, pyserial gives the cause only in words, and a port that is in use is "denied".
    causes = {"FileNotFoundError": errno.ENOENT, "PermissionError": errno.EBUSY}
    worded = next((code for name, code in causes.items() if name in str(error)), None)
    match getattr(error, "errno", None) or worded:
        case errno.ENOENT if on_native_usb():
            return "the tracker is on its own USB socket, which is not a serial port; use its RS-232 socket"
        case errno.ENOENT:
            return f"no such port; plug the adapter in, and {_NAMING}"
        case errno.EACCES | errno.EPERM:
            return "no permission to open the port; add this user to its group, usually dialout"
        case errno.EAGAIN | errno.EBUSY:
            return "another program has the port; stop that program"
    return f"cannot be opened as a serial port: {error}"
