"""Keeps a child process running: replaces it when it dies or goes quiet."""

import time
from typing import NamedTuple

from gestured.support.processes.link import Link
from gestured.support.processes.process import STOP_PATIENCE_S, Down, Job, Process

#: Opening a source may download a network or compile a kernel.
START_PATIENCE_S = 120.0
#: The pause before a restart grows with each failure, and starts again once a child has run for `_STEADY_S`.
_RETRY_S = (0.1, 0.5, 1.0, 2.0)
_STEADY_S = 10.0
#: After a longer wait between two polls, the whole machine may have slept, which is not the child's fault.
_LONGEST_TURN_S = 1.25


class Alive(NamedTuple):
    """Sent by a child that has nothing else to say."""


class Supervisor:
    """It has no thread, and does its work whenever `poll` is called. Only `wait` and `stop` block."""

    def __init__(self, name: str, job: Job, *, outlives_parent: bool = False) -> None:
        self._name, self._outlives_parent = name, outlives_parent
        #: What the next process will run.
        self.job = job
        self.restarts = 0
        self._process: Process | None = None
        self._killed: list[Process] = []
        self._failures = 0
        self._retry_at = self._polled_at = self._quiet_s = 0.0
        self.start()

    @property
    def link(self) -> Link | None:
        return self._process.link if self._process else None

    def send(self, item: object) -> None:
        if self.link:
            self.link.send(item)

    def wait(self, timeout_s: float) -> None:
        """Wait until `poll` may have something to do."""
        if self.link:
            self.link.wait(timeout_s)
        else:
            time.sleep(min(timeout_s, _RETRY_S[0]))

    def poll(self) -> list[object]:
        """What it has sent, ending in one `Down` if it has failed."""
        now = time.monotonic()
        if self._process is None:
            return self._retry(now)
        items = self._process.receive()
        self._quiet_s = 0.0 if items else self._quiet_s + min(now - self._polled_at, _LONGEST_TURN_S)
        self._polled_at = now
        if self._quiet_s > self.patience_s:
            items = [Down(f"the {self._name} process hung for {self.patience_s:g} s")]
        if items and isinstance(items[-1], Down):
            self._process.kill()
            self._killed.append(self._process)
            self._retry_later(now)
        return items

    def stop(self, patience_s: float = STOP_PATIENCE_S) -> None:
        """The child has `patience_s` to release what it holds."""
        if self._process:
            self._process.stop(patience_s)
        self._process = None
        for process in self._killed:
            process.wait()

    def start(self) -> None:
        #: How long it may stay quiet. Its owner changes this once it is under way.
        self.patience_s = START_PATIENCE_S
        self._started_at = self._polled_at = time.monotonic()
        self._quiet_s = 0.0
        self._process = Process(self._name, self.job, outlives_parent=self._outlives_parent)

    def _retry(self, now: float) -> list[object]:
        self._killed = [process for process in self._killed if not process.has_exited]
        if now < self._retry_at:
            return []
        self.restarts += 1
        try:
            self.start()
        except OSError as error:
            self._retry_later(now)
            return [Down(f"cannot start the {self._name} process: {error.strerror}")]
        return []

    def _retry_later(self, now: float) -> None:
        self._process = None
        self._failures = 0 if now - self._started_at > _STEADY_S else self._failures + 1
        self._retry_at = now + _RETRY_S[min(self._failures, len(_RETRY_S) - 1)]
