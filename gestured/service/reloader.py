"""Reloads, one at a time: read in the background, and swapped in between two frames."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from gestured.errors import InputError
from gestured.service.resources import Resources

log = logging.getLogger(__name__)

_MAX_WAITING = 64


class Reloader:
    def __init__(self, load: Callable[[], Resources], use: Callable[[Resources], object]) -> None:
        self._load, self._use = load, use
        self._loading: Future[Resources] | None = None
        #: The requests that the load under way will answer, and those that wait for the next load.
        self._served: list[Future[object]] = []
        self._waiting: list[Future[object]] = []
        #: Why the last reload was refused, if it was.
        self.problem = ""

    def request(self) -> "Future[object]":
        """The answer comes from a load that begins after this call, so it sees the files as they are now."""
        if len(self._waiting) < _MAX_WAITING:
            self._waiting.append(Future())
        self._begin()
        return self._waiting[-1] if self._waiting else self._served[-1]

    def poll(self) -> bool:
        """Swap in a finished load. Returns whether there was one."""
        if self._loading is None or not self._loading.done():
            return False
        loaded, self._loading = self._loading, None
        try:
            result = self._use(loaded.result())
        except Exception as error:
            self.refuse(str(error) if isinstance(error, InputError) else repr(error))
            for answer in self._served:
                answer.set_exception(InputError(f"{self.problem}. The running set stays"))
        else:
            self.problem = ""
            for answer in self._served:
                answer.set_result(result)
        self._begin()
        return True

    def refuse(self, reason: str) -> None:
        self.problem = reason.encode(errors="replace").decode()
        log.error("the reload was refused, and the running set stays: %s", reason)

    def _begin(self) -> None:
        if self._loading is None and self._waiting:
            self._served, self._waiting = self._waiting, []
            self._loading = Future()
            # Python would wait for an executor's thread at exit, for ever if the disk had hung.
            Thread(target=self._load_into, args=[self._loading], daemon=True).start()

    def _load_into(self, loaded: "Future[Resources]") -> None:
        try:
            loaded.set_result(self._load())
        except Exception as error:
            loaded.set_exception(error)
