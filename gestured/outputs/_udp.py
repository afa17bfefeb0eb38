"""OSC packets over UDP, which OSC and TUIO both send."""

import logging
import socket

from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message import OscMessage

from gestured.errors import InputError
from gestured.protocol.endpoints import Address

log = logging.getLogger(__name__)


class Sender:
    def __init__(self, protocol: str, address: Address) -> None:
        self._failure = f"cannot send {protocol} to {address}"
        try:
            # The name is resolved only once, since a name server must never hold up a frame.
            found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise InputError(f"{self._failure}: {error}") from None
        family, _, _, _, target = min(found)  # IPv4 sorts first, and most receivers speak nothing else.
        self._target: tuple[object, ...] = target
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._failing = False

    def send(self, packet: OscMessage | OscBundle) -> None:
        try:
            self._socket.sendto(packet.dgram, self._target)
        except OSError as error:
            if not self._failing:
                log.warning("%s: %s", self._failure, error.strerror)
            self._failing = True
        else:
            self._failing = False

    def close(self) -> None:
        self._socket.close()
