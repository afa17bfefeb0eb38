"""Encryption of the published messages, for a list of allowed clients."""

from typing import NamedTuple

import zmq

from gestured.errors import InputError
from gestured.protocol import private
from gestured.service.config import CurveSettings


class CurveKeys(NamedTuple):
    public: bytes
    secret: bytes
    clients: frozenset[bytes]


def read_curve_keys(settings: CurveSettings) -> CurveKeys:
    from gestured.protocol.keys import read_key_pair, read_public_key

    if not settings.clients.is_dir():
        raise InputError(f"{settings.clients} is not a folder; put each allowed client's .key file in it")
    clients = frozenset(map(read_public_key, settings.clients.glob("*.key")))
    return CurveKeys(*read_key_pair(settings.secret_key), clients)


class AllowList:
    """CURVE alone admits anyone who knows the daemon's public key. This admits the listed clients only."""

    def __init__(self, socket: zmq.Socket[bytes], keys: CurveKeys) -> None:
        from zmq.auth.thread import ThreadAuthenticator

        self.clients = keys.clients
        self._authenticator = ThreadAuthenticator(socket.context)
        for domain in ("*", private.DOMAIN):
            self._authenticator.configure_curve_callback(domain, self)
        self._authenticator.start()
        socket.curve_publickey, socket.curve_secretkey, socket.curve_server = keys.public, keys.secret, True

    def callback(self, domain: str, key: bytes) -> bool:
        return domain == private.DOMAIN or key in self.clients

    def close(self) -> None:
        self._authenticator.stop()
