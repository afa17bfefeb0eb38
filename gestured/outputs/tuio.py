"""The cursor as a TUIO 1.1 touch, in the profile /tuio/2Dcur."""

import math
from typing import Any, NamedTuple

from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from gestured.outputs import HostPort, Output, OutputSettings
from gestured.outputs._detached import Detached
from gestured.outputs._udp import Sender
from gestured.protocol.endpoints import Address
from gestured.protocol.messages import Cursor, Message, Status

_PROFILE = "/tuio/2Dcur"
_INT32_RANGE = 1 << 31


class Settings(OutputSettings):
    address: HostPort = Address("127.0.0.1", 3333)
    #: Whether a hand that only steers is a TUIO cursor too. Most clients take any cursor for a touch.
    hover: bool = False


class _Touch(NamedTuple):
    """The arguments of `set`. Velocity and acceleration are in screens and seconds."""

    session: int
    x: float
    y: float
    velocity_x: float = 0.0
    velocity_y: float = 0.0
    acceleration: float = 0.0

    def moved(self, x: float, y: float, after_s: float) -> "_Touch":
        if after_s <= 0:
            return self._replace(x=x, y=y)
        velocity = (x - self.x) / after_s, (y - self.y) / after_s
        gain = math.hypot(*velocity) - math.hypot(self.velocity_x, self.velocity_y)
        return _Touch(self.session, x, y, *velocity, gain / after_s)


class Tuio(Output):
    # Each status repeats the state, which makes up for a lost datagram.
    families = frozenset({Cursor.family, Status.family})

    def __init__(self, settings: Settings) -> None:
        self._sender, self._hover = Sender("TUIO", settings.address), settings.hover
        self._touch: _Touch | None = None
        self._sessions = self._frames = 0
        self._t = 0.0

    def send(self, message: Message) -> None:
        if isinstance(message, Cursor):
            before, self._touch, self._t = self._touch, self._follow(message), message.t
            if not (before or self._touch):
                return
        self._send_bundle(message.device)

    def close(self) -> None:
        self._sender.close()

    def _follow(self, cursor: Cursor) -> _Touch | None:
        if not (cursor.visible if self._hover else cursor.pressed):
            return None
        if self._touch:
            return self._touch.moved(cursor.x, cursor.y, cursor.t - self._t)
        self._sessions += 1
        return _Touch(self._sessions, cursor.x, cursor.y)

    def _send_bundle(self, device: str) -> None:
        self._frames += 1
        touches = [self._touch] if self._touch else []
        bundle = OscBundleBuilder(IMMEDIATELY)
        commands: list[list[Any]] = [
            ["source", f"gestured@{device}"],
            ["alive", *(touch.session for touch in touches)],
            *(["set", *touch] for touch in touches),
            ["fseq", self._frames % _INT32_RANGE],
        ]
        for command in commands:
            bundle.add_content(build_msg(_PROFILE, command))
        self._sender.send(bundle.build())


def open_output(settings: Settings) -> Output:
    return Detached("TUIO", Tuio, settings)
