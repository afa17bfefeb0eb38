"""Where a child process begins. Its job arrives on standard input, which the daemon then holds open."""

import ctypes
import os
import pickle
import signal
import socket
import sys
import threading
import traceback

from gestured.errors import InputError
from gestured.service.child import Down
from gestured.service.link import Link
from gestured.service.logs import log_to_stderr

_PR_SET_PDEATHSIG = 1


def main() -> None:
    name, descriptor = sys.argv[1:]
    link = Link(socket.socket(fileno=int(descriptor)))
    os.set_inheritable(link.fileno(), False)
    if sys.platform == "linux":
        # The kernel does this even to a process that is frozen, or stuck in native code.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    log_to_stderr()
    try:
        job = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_die_with_daemon, daemon=True).start()
        job(link)
    except InputError as error:
        link.send(Down(str(error), refused=True))
    except Exception:
        # The daemon logs it, since only the daemon can tell that it is the same fault yet again.
        link.send(Down(f"the {name} process failed\n{traceback.format_exc().rstrip()}"))
    link.drain()


def _die_with_daemon() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
