"""Signals to stop or reload. They only set flags, on which the daemon's loop acts between two frames."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress


class _StoppedEarly(BaseException):
    """Ends the start-up. A KeyboardInterrupt that passed through an `exec` would spoil the exit status."""


class Signals:
    def __init__(self) -> None:
        self.stop = self.reload = False
        #: The start-up may be compiling for a minute, so until this is set, a signal to stop interrupts it.
        self.loop_has_begun = False

    @contextmanager
    def handled(self) -> Iterator[None]:
        """Install the handlers, for those of the signals that this system has."""
        handlers = {
            "SIGINT": self._stop,
            "SIGTERM": self._stop,
            "SIGBREAK": self._stop,
            "SIGHUP": self._reload,
        }
        known = [each for each in signal.Signals if each.name in handlers]
        previous = {each: signal.signal(each, handlers[each.name]) for each in known}
        try:
            with suppress(_StoppedEarly):
                yield
        finally:
            for each, handler in previous.items():
                signal.signal(each, handler)

    def _stop(self, *_: object) -> None:
        is_first, self.stop = not self.stop, True
        if is_first and not self.loop_has_begun:
            raise _StoppedEarly

    def _reload(self, *_: object) -> None:
        self.reload = True
