"""Binding a ZeroMQ socket so that a second daemon cannot take it over."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import zmq
from filelock import FileLock, Timeout

from gestured.errors import InputError
from gestured.protocol import private
from gestured.protocol.endpoints import DEFAULT_ENDPOINT, private_folder, tcp_address


class AddressInUse(InputError):
    def __init__(self, endpoint: str) -> None:
        super().__init__(
            f"{endpoint} is in use. Is another daemon running? Stop it, or choose another address"
        )


def bind(socket: zmq.Socket[bytes], endpoint: str, cleanup: ExitStack) -> str:
    """Returns the endpoint with any free port filled in."""
    with _explaining_failure(endpoint):
        if address := tcp_address(endpoint):
            socket.ipv6 = ":" in address.host
            host = "127.0.0.1" if address.host == "localhost" else address.host
            socket.bind(f"tcp://{address._replace(host=host)}")
        elif not private.HAS_IPC:
            raise InputError(f"this system has no ipc:// endpoints; use one such as {DEFAULT_ENDPOINT}")
        else:
            if not endpoint.startswith("ipc://@"):
                cleanup.enter_context(_claimed(Path(endpoint.removeprefix("ipc://"))))
            socket.bind(endpoint)
    return socket.get_string(zmq.LAST_ENDPOINT)


def bind_privately(socket: zmq.Socket[bytes], path: Path, cleanup: ExitStack) -> str:
    """Bind to a file that only this user can open."""
    endpoint, umask = f"ipc://{path}", os.umask(0o077)
    try:
        _make_folder(path.parent)
        with _explaining_failure(endpoint):
            cleanup.enter_context(_claimed(path))
            private.bind(socket, path)
    finally:
        os.umask(umask)
    return endpoint


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make {folder} for the control socket: {error.strerror}; "
            "set `control` or TMPDIR to a writable place"
        ) from None
    # Anybody can make a folder of that name in /tmp. On Windows it is inside the user's own profile.
    if sys.platform != "win32" and folder == private_folder():
        made = folder.lstat()
        if made.st_uid != os.getuid() or made.st_mode & 0o077:
            raise InputError(f"{folder} is not private to this user; remove it, or set `control`")


@contextmanager
def _explaining_failure(endpoint: str) -> Iterator[None]:
    try:
        yield
    except (zmq.ZMQError, OSError) as error:
        if isinstance(error, Timeout) or error.errno == zmq.EADDRINUSE:
            raise AddressInUse(endpoint) from None
        raise InputError(f"cannot listen on {endpoint}: {error.strerror}") from None


@contextmanager
def _claimed(path: Path) -> Iterator[None]:
    """Lock a socket's path, since ZeroMQ would replace whatever is there: a live socket, or a document."""
    if path.exists() and not private.is_endpoint(path):
        raise InputError(f"{path} exists and is not a socket; choose another path")
    lock_path = path.with_name(f"{path.name}.lock")
    with FileLock(lock_path, blocking=False, mode=0o600):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows deletes no file that is open.
                path.unlink(missing_ok=True)
                lock_path.unlink()
