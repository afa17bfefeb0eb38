"""Binding a ZeroMQ socket so that a second daemon cannot take it over."""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import zmq

from gestured.errors import InputError
from gestured.protocol.endpoints import private_folder, tcp_address


class Taken(InputError):
    def __init__(self, endpoint: str) -> None:
        super().__init__(
            f"{endpoint} is in use. Is another daemon running? Stop it, or choose another address"
        )


def bind(socket: zmq.Socket[bytes], endpoint: str, cleanup: ExitStack) -> str:
    """Returns the endpoint with any free port filled in."""
    try:
        if address := tcp_address(endpoint):
            socket.ipv6 = ":" in address.host
            host = "127.0.0.1" if address.host == "localhost" else address.host
            socket.bind(f"tcp://{address._replace(host=host)}")
        else:
            if not endpoint.startswith("ipc://@"):
                cleanup.enter_context(_claimed(Path(endpoint.removeprefix("ipc://"))))
            socket.bind(endpoint)
    except (zmq.ZMQError, OSError) as error:
        if error.errno in (errno.EADDRINUSE, errno.EWOULDBLOCK):
            raise Taken(endpoint) from None
        raise InputError(f"cannot listen on {endpoint}: {error.strerror}") from None
    return socket.get_string(zmq.LAST_ENDPOINT)


def bind_privately(socket: zmq.Socket[bytes], path: Path, cleanup: ExitStack) -> str:
    """Bind to a socket file that only this user can open."""
    umask = os.umask(0o077)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        folder = path.parent.lstat()
        if path.parent == private_folder() and (folder.st_uid != os.getuid() or folder.st_mode & 0o077):
            raise InputError(f"{path.parent} is not private to this user; remove it, or set `control`")
        return bind(socket, f"ipc://{path}", cleanup)
    except OSError as error:
        raise InputError(
            f"cannot make {path.parent} for the control socket: {error.strerror}; "
            "set `control` or TMPDIR to a writable place"
        ) from None
    finally:
        os.umask(umask)


@contextmanager
def _claimed(path: Path) -> Iterator[None]:
    """ZeroMQ deletes whatever is at the path before it binds, be it another daemon's socket or a document."""
    if path.exists() and not stat.S_ISSOCK(path.stat().st_mode):
        raise InputError(f"{path} exists and is not a socket; choose another path")
    lock_path = path.with_name(f"{path.name}.lock")
    with lock_path.open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            lock_path.unlink(missing_ok=True)
