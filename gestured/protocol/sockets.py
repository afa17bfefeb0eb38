"""Socket options that publishers and subscribers share."""

from collections.abc import Iterable
from pathlib import Path

import zmq

from gestured.errors import InputError
from gestured.protocol import private
from gestured.protocol.endpoints import tcp_address
from gestured.protocol.messages import MAX_MESSAGE_BYTES


def subscriber_socket(
    endpoint: str,
    prefixes: Iterable[str],
    secret_key: Path | str | None = None,
    server_key: Path | str | None = None,
) -> zmq.Socket[bytes]:
    """A connected SUB socket. The keys are the files of this client's pair and of the daemon's public key."""
    if (secret_key is None) != (server_key is None):
        raise InputError(f"CURVE needs both the client's secret key and the public key of {endpoint}")
    address = tcp_address(endpoint)
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
    socket.linger, socket.maxmsgsize = 0, MAX_MESSAGE_BYTES
    socket.ipv6 = address is not None and ":" in address.host
    keep_alive(socket)
    try:
        if secret_key is not None and server_key is not None:
            from gestured.protocol.keys import read_key_pair, read_public_key

            socket.curve_publickey, socket.curve_secretkey = read_key_pair(Path(secret_key))
            socket.curve_serverkey = read_public_key(Path(server_key))
        for prefix in prefixes:
            socket.subscribe(prefix)
        private.connect(socket, endpoint)
    except (zmq.ZMQError, InputError) as error:
        socket.close()
        raise InputError(f"cannot subscribe to {endpoint}: {error}") from None
    return socket


def keep_alive(socket: zmq.Socket[bytes]) -> None:
    """Notice within about 10 s that a peer has vanished from the network, so that a subscriber reconnects.

    These are the kernel's probes: a peer with a full queue stops answering ZeroMQ's own heartbeats.
    """
    socket.tcp_keepalive, socket.tcp_keepalive_idle = 1, 4
    socket.tcp_keepalive_intvl, socket.tcp_keepalive_cnt = 2, 3
