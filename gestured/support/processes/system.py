"""All that Windows and the POSIX systems do differently about child processes.

`launch` starts Python, and returns a ticket with which that process can `adopt` one end of a socket pair.
"""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

Popen = subprocess.Popen[bytes]

if sys.platform == "win32":

    def socket_pair() -> tuple[socket.socket, socket.socket]:
        pair = socket.socketpair()
        for end in pair:  # It is TCP here, which would hold small messages back.
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return pair

    def launch(arguments: list[str], end: socket.socket) -> tuple[Popen, bytes]:
        """With a hidden console of its own, the child gets no Ctrl-C, and outlasts the parent's window."""
        # A socket is shared with one process by its id. A venv's python.exe only launches the real one, so
        # that is passed over, in the way that multiprocessing does it.
        process = subprocess.Popen(
            [vars(sys)["_base_executable"], *arguments],
            creationflags=subprocess.CREATE_NO_WINDOW,
            **_options(__PYVENV_LAUNCHER__=sys.executable),
        )
        return process, end.share(process.pid)

    def adopt(ticket: bytes) -> socket.socket:
        return socket.fromshare(ticket)

    def kill(process: Popen) -> None:
        process.kill()

    def lower_priority() -> None:
        import psutil

        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS)

else:
    socket_pair = socket.socketpair

    def launch(arguments: list[str], end: socket.socket) -> tuple[Popen, bytes]:
        """In a process group of its own, the child gets no Ctrl-C, nor any signal to the parent's group."""
        command = [sys.executable, *arguments]
        process = subprocess.Popen(command, pass_fds=[end.fileno()], process_group=0, **_options())
        return process, b"%d" % end.fileno()

    def adopt(ticket: bytes) -> socket.socket:
        return socket.socket(fileno=int(ticket))

    def kill(process: Popen) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)

    def lower_priority() -> None:
        os.nice(19)


def die_with_parent() -> None:
    """Have Linux kill this process when its parent dies, even if it is frozen or stuck in native code."""
    if sys.platform == "linux":
        import ctypes

        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)


def _options(**environment: str) -> dict[str, Any]:
    return {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.DEVNULL,  # The parent's standard output is for its results.
        "stderr": sys.__stderr__ or subprocess.DEVNULL,
        "env": os.environ | environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
        "bufsize": 0,
    }
