"""Where a child process begins. Its job arrives on standard input, which the parent then holds open."""

import logging
import os
import pickle
import signal
import sys
import time
import traceback
from threading import Thread

from gestured.errors import InputError
from gestured.support.processes import system
from gestured.support.processes.link import Link
from gestured.support.processes.process import STOP_PATIENCE_S, Down, Logged


def main() -> None:
    name = sys.argv[1]
    try:
        ticket, pickled_job, outlives_parent = pickle.load(sys.stdin.buffer)
    except EOFError:  # The parent has gone already.
        return
    end = system.adopt(ticket)
    end.set_inheritable(False)
    link = Link(end)
    if not outlives_parent:
        system.die_with_parent()
    Thread(target=_outlast_parent_briefly, args=[_take_stdin(), link], daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: Thread(target=_end_job, args=[link], daemon=True).start())
    logging.basicConfig(handlers=[_ToParent(link)], format="%(message)s")
    logging.getLogger("gestured").setLevel(logging.INFO)
    try:
        pickle.loads(pickled_job)(link)
    except InputError as error:
        link.send(Down(str(error), refused=True))
    except Exception as error:
        link.send(Down(f"the {name} process failed: {error!r:.200}", traceback=traceback.format_exc()))
    # To exit with anything unread would, on Windows, discard the last things that were sent.
    link.hang_up()
    while not link.ended:
        link.wait(1.0)
        link.receive()


class _ToParent(logging.Handler):
    """The parent does the logging, since only it can tell that a new child has the same fault yet again."""

    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link

    def emit(self, record: logging.LogRecord) -> None:
        try:
            if not self._link.congested:
                self._link.send(Logged(record.name, record.levelno, self.format(record)))
        except Exception:
            self.handleError(record)


def _take_stdin() -> int:
    """Move standard input to another descriptor, and return that.

    On Windows, a library that looks at standard input as it loads hangs while a thread is reading from it.
    """
    taken, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    return taken


def _outlast_parent_briefly(lifeline: int, link: Link) -> None:
    os.read(lifeline, 1)  # The parent writes no more, so this returns when it has gone.
    _end_job(link)


def _end_job(link: Link) -> None:
    """Ask the job to return, and exit anyway if it has not done so in time."""
    link.ended = True
    time.sleep(STOP_PATIENCE_S)
    os._exit(1)


if __name__ == "__main__":
    main()
