"""Runs an output in a process that outlives the daemon, so that it can let go of what it has pressed.

Neither an X server nor a TUIO client does that for a sender that is killed. It also keeps a desktop that
hangs, or goes away, from holding up recognition.
"""

import logging
import os
import pickle
import queue
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from threading import Thread
from typing import TypeVar

from gestured.errors import InputError
from gestured.outputs import Output
from gestured.protocol.messages import Message, Status

log = logging.getLogger(__name__)

S = TypeVar("S")

_START_PATIENCE_S = 60.0
_STOP_PATIENCE_S = 2.0
_RETRY_S = 3.0
_MAX_WAITING = 10_000


class Detached(Output):
    def __init__(self, name: str, kind: Callable[[S], Output], settings: S) -> None:
        """Returns once `kind(settings)` is open in the other process, or raises its `InputError`."""
        self._name, self._job = name, partial(kind, settings)
        self._waiting: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._process: subprocess.Popen[bytes] | None = None
        opened: Future[frozenset[str]] = Future()
        self._feeder = Thread(target=self._feed, args=[opened], daemon=True)
        self._feeder.start()
        try:
            # The status comes every second, which shows each process that the other is still there.
            self.families = opened.result(_START_PATIENCE_S) | {Status.family}
        except TimeoutError:
            self.close()
            raise InputError(f"the {name} output did not open within {_START_PATIENCE_S:g} s") from None

    def send(self, message: Message) -> None:
        if self._waiting.qsize() < _MAX_WAITING:
            self._waiting.put(message)

    def close(self) -> None:
        self._waiting.put(None)
        self._feeder.join(_STOP_PATIENCE_S)
        if process := self._process:
            process.kill()

    def _feed(self, opened: Future[frozenset[str]]) -> None:
        try:
            opened.set_result(self._start())
        except InputError as error:
            opened.set_exception(error)
            return
        retry_at = 0.0
        while message := self._waiting.get():
            if self._process and not self._write(message):
                log.warning("%s", self._stop())
            if self._process is None and time.monotonic() >= retry_at:
                try:
                    self._start()
                    log.info("the %s output is back", self._name)
                except InputError as error:
                    log.warning("%s", error)
                retry_at = time.monotonic() + _RETRY_S
        if self._process:
            self._stop()

    def _start(self) -> frozenset[str]:
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__name__}_main", self._name],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Or whatever kills the daemon's process group would kill it too.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        except OSError as error:
            raise InputError(f"cannot start the {self._name} output: {error.strerror}") from None
        self._write(self._job)
        answer = self._read()
        if isinstance(answer, frozenset):
            return answer
        ended = self._stop()
        raise InputError(answer or ended)

    def _write(self, item: object) -> bool:
        assert self._process and self._process.stdin
        try:
            self._process.stdin.write(pickle.dumps(item))
            self._process.stdin.flush()
        except OSError:
            return False
        return True

    def _read(self) -> object:
        assert self._process and self._process.stdout
        with suppress(EOFError):
            return pickle.load(self._process.stdout)
        return None

    def _stop(self) -> str:
        """Returns why it has ended."""
        assert self._process and self._process.stdin
        with self._process:
            with suppress(OSError):
                self._process.stdin.close()
            reason = self._read()
        self._process = None
        return f"the {self._name} output has stopped" + (f": {reason}" if reason else "")
