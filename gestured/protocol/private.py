"""Endpoints that only the daemon's own user can reach, each named by the path of a file.

Where ZeroMQ has `ipc://`, the file is a Unix socket. On Windows it has not, so the file holds a loopback
address and a CURVE key that is made afresh for each run. Connecting takes that key, and so the file.
"""

import json
from pathlib import Path

import zmq

from gestured.errors import InputError

HAS_IPC = zmq.has("ipc")
#: The ZAP domain of these endpoints, by which the daemon exempts them from its list of allowed clients.
DOMAIN = "private"
_LONGEST_FILE_BYTES = 1000


def bind(socket: zmq.Socket[bytes], path: Path) -> None:
    """Add a private endpoint. The socket's other endpoints keep the security that they were bound with."""
    socket.curve_server = not HAS_IPC
    if HAS_IPC:
        socket.bind(f"ipc://{path}")
        return
    public, socket.curve_secretkey = zmq.curve_keypair()
    socket.zap_domain, socket.ipv6 = DOMAIN.encode(), False
    socket.bind("tcp://127.0.0.1:*")
    address = {"endpoint": socket.get_string(zmq.LAST_ENDPOINT), "server_key": public.decode()}
    path.write_text(json.dumps(address), encoding="utf-8")


def connect(socket: zmq.Socket[bytes], endpoint: str) -> None:
    """Connect to any endpoint, where `ipc://PATH` may be one that `bind` made."""
    if endpoint.startswith("ipc://") and not HAS_IPC:
        if not (address := _read_address(Path(endpoint.removeprefix("ipc://")))):
            raise InputError("this system has no ipc:// endpoints; use one such as tcp://127.0.0.1:5570")
        endpoint, socket.curve_serverkey = address
        socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
    socket.connect(endpoint)


def is_endpoint(path: Path) -> bool:
    """Whether a daemon has made this file. It may have been killed since."""
    return path.is_socket() if HAS_IPC else _read_address(path) is not None


def _read_address(path: Path) -> tuple[str, bytes] | None:
    try:
        with path.open("rb") as file:
            address = json.loads(file.read(_LONGEST_FILE_BYTES))
        return address["endpoint"], address["server_key"].encode()
    except (OSError, ValueError, LookupError, TypeError):
        return None
