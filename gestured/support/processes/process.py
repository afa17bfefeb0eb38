"""One child process, as its parent sees it."""

import logging
import pickle
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from gestured.support.processes import system
from gestured.support.processes.link import Link

log = logging.getLogger(__name__)

#: How long a job has to release what it holds, once its link has ended.
STOP_PATIENCE_S = 3.0

Job = Callable[[Link], None]


class Down(NamedTuple):
    """Says that a child has failed or ended. `refused` means that the cause was bad input."""

    reason: str
    refused: bool = False
    traceback: str = ""


class Logged(NamedTuple):
    logger: str
    level: int
    text: str


class Process:
    def __init__(self, name: str, job: Job, *, outlives_parent: bool = False) -> None:
        """Run `job`, which must be picklable. With `outlives_parent`, it may tidy up if the parent dies."""
        self.name = name
        ours, theirs = system.socket_pair()
        self.link = Link(ours)
        with theirs:
            # multiprocessing would run the caller's script anew, and start a third process.
            self._popen, ticket = system.launch(["-P", "-m", "gestured.support.processes", name], theirs)
        assert self._popen.stdin
        self._lifeline = self._popen.stdin
        with suppress(OSError):  # If it has died already, `receive` will say so.
            self._lifeline.write(pickle.dumps((ticket, pickle.dumps(job), outlives_parent)))

    @property
    def has_exited(self) -> bool:
        return self._popen.poll() is not None

    def receive(self) -> list[object]:
        """What it has sent, ending in a `Down` if it is over. Its log records go to this process's log."""
        items = []
        for item in self.link.receive():
            if isinstance(item, Logged):
                logging.getLogger(item.logger).log(item.level, "%s", item.text)
                continue
            items.append(item)
            if isinstance(item, Down):
                if item.traceback:
                    log.error("%s\n%s", item.reason, item.traceback.rstrip())
                return items
        return [*items, Down(f"the {self.name} process died")] if self.link.ended else items

    def stop(self, patience_s: float = STOP_PATIENCE_S) -> None:
        """End its link, and kill it if it has not exited within `patience_s`."""
        deadline = time.monotonic() + patience_s
        self.link.hang_up()
        while not self.link.ended and (left_s := deadline - time.monotonic()) > 0:
            self.link.wait(left_s)
            self.receive()
        self.wait(deadline - time.monotonic())
        self.kill()
        self.wait()

    def kill(self) -> None:
        """Returns at once, since a process that is stuck in a driver cannot die until the driver lets go."""
        system.kill(self._popen)
        self._lifeline.close()
        self.link.close()

    def wait(self, timeout_s: float = STOP_PATIENCE_S) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(max(timeout_s, 0))
