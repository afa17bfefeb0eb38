"""Readiness, status and watchdog notices for systemd. Outside systemd they do nothing."""

import os
import socket
from contextlib import suppress


def notify(*assignments: str) -> None:
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.setblocking(False)
        text = "\n".join(assignment.replace("\n", " ") for assignment in assignments)
        sender.sendto(text.encode(errors="replace"), "\0" + address[1:] if address[0] == "@" else address)


class Watchdog:
    """Fed from the loop that handles frames, so that systemd notices when that loop hangs."""

    def __init__(self) -> None:
        ours = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 if ours else 0.0
        self._due = 0.0

    def feed(self, now: float) -> None:
        if self._period_s and now >= self._due:
            self._due = now + self._period_s / 3
            notify("WATCHDOG=1")
