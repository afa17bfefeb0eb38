"""Runs an output in a process that outlives the daemon, so that it can let go of what it has pressed.

Neither an X server nor a TUIO client does that for a sender that is killed. It also keeps a desktop that
hangs, or goes away, from holding up recognition.
"""

import logging
import math
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

from gestured.errors import InputError
from gestured.outputs import Output
from gestured.protocol.messages import Cursor, Message, Status
from gestured.support.processes.link import Link
from gestured.support.processes.process import Down
from gestured.support.processes.supervisor import Supervisor

log = logging.getLogger(__name__)

S = TypeVar("S")

#: A daemon that is silent for this long has hung. A message this old would act on a screen that has moved on.
_STALE_S = 2.0


class Opened(NamedTuple):
    families: frozenset[str]


class Detached(Output):
    def __init__(self, name: str, kind: Callable[[S], Output], settings: S) -> None:
        """Returns once `kind(settings)` is open in the other process, or raises its `InputError`."""
        self._name = name
        self._child = Supervisor(name, partial(_relay, partial(kind, settings)), outlives_parent=True)
        while not (answers := self._child.poll()):
            self._child.wait(1.0)
        match answers[-1]:
            case Opened(families):
                # The status comes every second, which shows each process that the other is still there.
                self.families, self._child.patience_s = families | {Status.family}, math.inf
            case Down(reason):
                self.close()
                raise InputError(reason)

    def send(self, message: Message) -> None:
        for answer in self._child.poll():
            match answer:
                case Opened():
                    self._child.patience_s = math.inf
                    log.info("the %s output is back", self._name)
                case Down(reason):
                    log.warning("the %s output has stopped: %s", self._name, reason)
        if (link := self._child.link) and not link.congested:
            link.send(message)

    def close(self) -> None:
        self._child.stop()


def _relay(open_output: Callable[[], Output], link: Link) -> None:
    """Pass messages on to the output. If the daemon dies or hangs, end the cursor in its place."""
    with closing(open_output()) as output:
        link.send(Opened(output.families))
        shown: Cursor | None = None
        stale_at = 0.0
        while not link.ended:
            link.wait(stale_at - time.time() if shown else _STALE_S)
            for message in link.receive():
                assert isinstance(message, Message)
                if time.time() < (stale_at := message.time + _STALE_S):
                    output.send(message)
                    if isinstance(message, Cursor):
                        shown = message if message.visible else None
            if shown and (link.ended or time.time() >= stale_at):
                output.send(shown.model_copy(update={"visible": False, "pressed": False, "progress": 0.0}))
                shown = None
