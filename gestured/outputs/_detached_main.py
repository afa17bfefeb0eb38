"""Where the process of a detached output begins.

It is sent its job and then messages. It answers with the output's families, and with the reason if it fails.
"""

import os
import pickle
import queue
import signal
import time
from contextlib import closing, suppress
from threading import Thread
from typing import BinaryIO

from gestured.outputs import Output
from gestured.protocol.messages import Cursor, Message

#: A daemon that is silent for this long has hung. A message this old would act on a screen that has moved on.
_STALE_S = 2.0


def main() -> None:
    # Streams of our own: libraries print, and Python cannot exit while a thread is reading `sys.stdin`.
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
    signal.signal(signal.SIGTERM, lambda *_: inbox.put(None))
    try:
        with closing(pickle.load(orders)()) as output:
            answers.write(pickle.dumps(output.families))
            Thread(target=_receive, args=[orders, inbox], daemon=True).start()
            _relay(inbox, output)
    except Exception as error:
        with suppress(OSError):
            answers.write(pickle.dumps(str(error) or repr(error)))


def _receive(orders: BinaryIO, inbox: queue.SimpleQueue[Message | None]) -> None:
    try:
        with suppress(EOFError, pickle.UnpicklingError):  # The daemon may be killed in mid-message.
            while True:
                inbox.put(pickle.load(orders))
    finally:
        inbox.put(None)


def _relay(inbox: queue.SimpleQueue[Message | None], output: Output) -> None:
    """Ends the cursor whenever the daemon fails to."""
    shown: Cursor | None = None
    while True:
        with suppress(queue.Empty):
            if (message := inbox.get(timeout=_STALE_S)) is None:
                break
            if time.time() - message.time < _STALE_S:
                output.send(message)
                if isinstance(message, Cursor):
                    shown = message
                continue
        _end(shown, output)
        shown = None
    _end(shown, output)


def _end(cursor: Cursor | None, output: Output) -> None:
    if cursor and cursor.visible:
        output.send(cursor.model_copy(update={"visible": False, "pressed": False, "progress": 0.0}))


if __name__ == "__main__":
    main()
