"""All that Windows and the POSIX systems do differently about child processes."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

if sys.platform == "win32":

    def socket_pair() -> tuple[socket.socket, socket.socket]:
        pair = socket.socketpair()
        for end in pair:  # It is TCP here, which would hold small messages back.
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return pair

    def launch_options(inherited: socket.socket) -> dict[str, Any]:
        """With a hidden console of its own, the child gets no Ctrl-C, and outlasts the parent's window."""
        inherited.set_inheritable(True)
        startup = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [inherited.fileno()]})
        return {"startupinfo": startup, "creationflags": subprocess.CREATE_NO_WINDOW}

    def kill(process: "subprocess.Popen[bytes]") -> None:
        process.kill()

    def lower_priority() -> None:
        import psutil

        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)

else:
    socket_pair = socket.socketpair

    def launch_options(inherited: socket.socket) -> dict[str, Any]:
        """A process group of its own keeps Ctrl-C, and a signal to the parent's group, from the child."""
        return {"pass_fds": [inherited.fileno()], "process_group": 0}

    def kill(process: "subprocess.Popen[bytes]") -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def lower_priority() -> None:
        os.nice(19)


def die_with_parent() -> None:
    """Linux can do this even to a process that is frozen, or stuck in native code."""
    if sys.platform == "linux":
        import ctypes

        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
