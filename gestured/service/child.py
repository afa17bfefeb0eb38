"""Starts a child process, and replaces it when it dies or goes quiet."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from gestured.service.link import Link

#: Opening a source may download a network or compile a kernel.
START_PATIENCE_S = 120.0
_RETRY_S = (0.1, 0.5, 1.0, 2.0)
_STEADY_S = 10.0
_STOP_PATIENCE_S = 1.5

Job = Callable[[Link], None]


class Alive(NamedTuple):
    """Sent by a child that has nothing else to say."""


class Down(NamedTuple):
    """The child has ended, and will be replaced. `refused` means that it was given bad input."""

    reason: str
    refused: bool = False


class Child:
    """Runs `job(link)` in a process group of its own. The job must be picklable."""

    def __init__(self, name: str, job: Job) -> None:
        self.name, self.job = name, job
        self.restarts = 0
        self.link: Link | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._killed: list[subprocess.Popen[bytes]] = []
        self._failures = 0
        self._retry_at = 0.0
        self._start()

    def send(self, item: object) -> None:
        if self.link:
            self.link.send(item)

    def poll(self) -> list[object]:
        """What it has sent, ending in one `Down` if it has failed."""
        now = time.monotonic()
        if self.link is None:
            return self._retry(now)
        items = self.link.receive()
        if items:
            self._heard_at = now
        if items and isinstance(items[-1], Down):
            self._give_up(now)
        elif self.link.ended:
            items.append(Down(f"the {self.name} process died"))
            self._give_up(now)
        elif now - self._heard_at > self.patience_s:
            items.append(Down(f"the {self.name} process hung for {self.patience_s:g} s"))
            self._give_up(now)
        return items

    def replace(self, job: Job) -> None:
        self.stop()
        self.job = job
        self._start()

    def stop(self, patience_s: float = _STOP_PATIENCE_S) -> None:
        """It has `patience_s` to release its device before it is killed."""
        if self._process:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(patience_s)
        self._kill()
        for process in self._killed:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_STOP_PATIENCE_S)

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        self.link = Link(ours)
        #: How long it may stay quiet. Its owner shortens this once it is under way.
        self.patience_s = START_PATIENCE_S
        self._started_at = self._heard_at = time.monotonic()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "gestured.service.child_main", self.name, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # The daemon's standard output is for results.
                pass_fds=[theirs.fileno()],
                process_group=0,  # Ctrl-C reaches the daemon alone, which then stops its children in order.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                bufsize=0,
            )
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(pickle.dumps(self.job))

    def _retry(self, now: float) -> list[object]:
        # A process stuck in a driver cannot die until the driver lets go, so it is never waited for.
        self._killed = [process for process in self._killed if process.poll() is None]
        if now < self._retry_at:
            return []
        self.restarts += 1
        try:
            self._start()
        except OSError as error:
            self._give_up(now)
            return [Down(f"cannot start the {self.name} process: {error.strerror}")]
        return []

    def _give_up(self, now: float) -> None:
        self._kill()
        self._failures = 0 if now - self._started_at > _STEADY_S else self._failures + 1
        self._retry_at = now + _RETRY_S[min(self._failures, len(_RETRY_S) - 1)]

    def _kill(self) -> None:
        if self._process and self._process.stdin:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.stdin.close()
            self._killed.append(self._process)
        if self.link:
            self.link.close()
        self._process = self.link = None
