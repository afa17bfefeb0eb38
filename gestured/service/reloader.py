"""Reloads, one at a time: read in the background, and swapped in between two frames."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread

from gestured.errors import InputError
from gestured.service.resources import Resources

log = logging.getLogger(__name__)


class Reloader:
    def __init__(self, load: Callable[[], Resources], use: Callable[[Resources], object]) -> None:
        self._load, self._use = load, use
        self._loading: Future[Resources] | None = None
        #: The answer of the load under way, and that of the next load if one has been asked for since.
        self._answer: Future[object] = Future()
        self._next_answer: Future[object] | None = None
        #: Why the last reload was refused, if it was.
        self.problem = ""

    def request(self) -> "Future[object]":
        """The answer comes from a load that begins after this call, so it sees the files as they are now."""
        answer = self._next_answer = self._next_answer or Future()
        self._begin()
        return answer

    def poll(self) -> bool:
        """Swap in a finished load. Returns whether there was one."""
        if self._loading is None or not self._loading.done():
            return False
        loaded, self._loading = self._loading, None
        try:
            result = self._use(loaded.result())
        except Exception as error:
            self.refuse(str(error) if isinstance(error, InputError) else repr(error))
            self._answer.set_exception(InputError(f"{self.problem}. The running set stays"))
        else:
            self.problem = ""
            self._answer.set_result(result)
        self._begin()
        return True

    def refuse(self, reason: str) -> None:
        self.problem = reason.encode(errors="replace").decode()
        log.error("the reload was refused, and the running set stays: %s", reason)

    def _begin(self) -> None:
        if self._loading is None and self._next_answer:
            self._loading, self._answer, self._next_answer = Future(), self._next_answer, None
            # Python would wait for an executor's thread at exit, for ever if the disk had hung.
            Thread(target=self._load_into, args=[self._loading], daemon=True).start()

    def _load_into(self, loaded: "Future[Resources]") -> None:
        try:
            loaded.set_result(self._load())
        except Exception as error:
            loaded.set_exception(error)
