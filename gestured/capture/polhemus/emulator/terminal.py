"""The tracker's end of a pseudo-terminal, with a link to the other end as udev would make for an adapter."""

import fcntl
import os
import select
import termios
import tty
from contextlib import suppress
from pathlib import Path

from gestured.errors import InputError


class Terminal:
    def __init__(self, link: Path) -> None:
        self._link = link
        # The driver's end stays open here too, or this end would fail whenever no driver has it.
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self._device = Path(os.ttyname(self._theirs))
        try:
            if link.is_symlink() and link.readlink().parent == self._device.parent:
                link.unlink()  # left by an emulator that was killed
            link.symlink_to(self._device)
        except OSError as error:
            self.close()
            raise InputError(f"cannot make the link {link}: {error.strerror}; choose another path") from error

    def close(self) -> None:
        with suppress(OSError):
            if self._link.readlink() == self._device:
                self._link.unlink()
        os.close(self._ours)
        os.close(self._theirs)

    def read(self) -> bytes:
        return os.read(self._ours, 4096) if select.select([self._ours], [], [], 0)[0] else b""

    def write(self, data: bytes) -> None:
        """As on a serial line, what nobody has room for is lost."""
        with suppress(BlockingIOError):
            os.write(self._ours, data)

    def hold_lock(self, held: bool) -> None:
        with suppress(BlockingIOError):
            fcntl.flock(self._theirs, fcntl.LOCK_NB | (fcntl.LOCK_EX if held else fcntl.LOCK_UN))

    def is_raw(self) -> bool:
        """Whether the driver has left echo and XON/XOFF off."""
        input_flags, _, _, local_flags, *_ = termios.tcgetattr(self._theirs)
        return not (input_flags & (termios.IXON | termios.IXOFF) or local_flags & termios.ECHO)
