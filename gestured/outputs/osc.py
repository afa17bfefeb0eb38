"""Open Sound Control over UDP, for TouchDesigner, Max, Unity and the like."""

from collections.abc import Iterator
from typing import Literal

from pythonosc.osc_message_builder import build_msg

from gestured.outputs import HostPort, Output, OutputSettings
from gestured.outputs._detached import Detached
from gestured.outputs._udp import Sender
from gestured.protocol.messages import Cursor, Detection, Hand, Hold, Message, Presence, Progress, Select

Topic = Literal["gesture", "progress", "hold", "select", "presence", "cursor", "hand"]


class Settings(OutputSettings):
    address: HostPort
    topics: frozenset[Topic] = frozenset({"gesture"})


class Osc(Output):
    def __init__(self, settings: Settings) -> None:
        self.families = settings.topics
        self._sender = Sender("OSC", settings.address)

    def send(self, message: Message) -> None:
        for address, values in _translate(message):
            self._sender.send(build_msg(address, [float(value) for value in values]))

    def close(self) -> None:
        self._sender.close()


def _translate(message: Message) -> Iterator[tuple[str, list[float]]]:
    match message:
        case Select(screen=position) if position:
            yield "/select", [position.x, position.y]
        case Hold(released=True):
            yield f"/release/{message.gesture}", []
        case Progress(cancelled=True):
            yield f"/cancel/{message.gesture}", []
        case Progress():
            yield f"/progress/{message.gesture}", [message.progress]
        case Detection() | Hold():
            yield f"/{message.family}/{message.gesture}", list(message.theta.values())
            # A message of its own, since receivers count on a hold's arguments being θ and nothing else.
            if isinstance(message, Hold) and message.screen:
                yield f"/screen/{message.gesture}", [message.screen.x, message.screen.y]
        case Cursor():
            yield "/cursor", [message.x, message.y, message.visible, message.pressed, message.progress]
        case Hand():
            yield f"/hand/{message.arm}/{message.shape}", [message.confidence]
        case Presence():
            yield "/presence", [message.present]


def open_output(settings: Settings) -> Output:
    return Detached("OSC", Osc, settings) if Cursor.family in settings.topics else Osc(settings)
