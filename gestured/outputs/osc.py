"""Open Sound Control over UDP, for TouchDesigner, Max, Unity and the like."""

import logging
import socket
from typing import Literal

from gestured.errors import InputError
from gestured.outputs import HostPort, Output, OutputSettings
from gestured.protocol.messages import Detection, Hold, Message, Presence, Progress, Select

log = logging.getLogger(__name__)


class Settings(OutputSettings):
    address: HostPort
    topics: frozenset[Literal["gesture", "progress", "hold", "select", "presence"]] = frozenset({"gesture"})


class Osc(Output):
    def __init__(self, settings: Settings) -> None:
        from pythonosc.osc_message_builder import OscMessageBuilder

        self.families = settings.topics
        self._builder = OscMessageBuilder
        try:
            # Resolved once, since a name server must never hold up a frame. Most receivers speak only IPv4.
            found = socket.getaddrinfo(settings.address.host, settings.address.port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError) as error:
            raise InputError(f"cannot send OSC to {settings.address}: {error}") from None
        family, _, _, _, target = min(found)
        self._target: tuple[object, ...] = target
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def send(self, message: Message) -> None:
        address, values = _translate(message)
        builder = self._builder(address)
        for value in values:
            builder.add_arg(float(value), "f")
        try:
            self._socket.sendto(builder.build().dgram, self._target)
        except OSError as error:
            log.warning("cannot send OSC: %s", error.strerror)

    def close(self) -> None:
        self._socket.close()


def _translate(message: Message) -> tuple[str, list[float]]:
    match message:
        case Select(screen=position) if position:
            return "/select", [position.x, position.y]
        case Hold(released=True):
            return f"/release/{message.gesture}", []
        case Progress(cancelled=True):
            return f"/cancel/{message.gesture}", []
        case Progress():
            return f"/progress/{message.gesture}", [message.progress]
        case Detection() | Hold():
            return f"/{message.family}/{message.gesture}", list(message.theta.values())
    assert isinstance(message, Presence)
    return "/presence", [message.present]


def open_output(settings: Settings) -> Output:
    return Osc(settings)
