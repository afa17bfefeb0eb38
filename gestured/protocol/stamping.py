"""Turns events into numbered messages, for the daemon and for `detect` alike."""

import os
import socket
import time
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeVar

from gestured.protocol.messages import KINDS, PER_GESTURE, Message, Note

if TYPE_CHECKING:
    from gestured.spotting.events import Event

M = TypeVar("M", bound=Message)

# Each event has the name and the fields of its message.
_MESSAGE_FOR_EVENT = {kind.__name__: kind for kind in KINDS.values()}


class Stamper:
    """Numbers the messages of one run, topic by topic."""

    def __init__(self, device: str | None = None) -> None:
        self.device = device or socket.gethostname()
        self.run = os.urandom(6).hex()
        self.sent: Counter[str] = Counter()

    def event(self, event: "Event") -> Message:
        kind, fields = self.translate(event)
        return self.stamp(kind, **fields)

    def translate(self, event: "Event") -> tuple[type[Message], dict[str, Any]]:
        """The arguments of `stamp` for an event."""
        fields = {name: getattr(event, name) for name in event.__dataclass_fields__}
        if "id" in fields:
            fields["id"] = f"{self.run}-{fields['id']}"  # No other run or kiosk will use it.
        if fields.get("screen"):
            fields["screen"] = asdict(fields["screen"])
        return _MESSAGE_FOR_EVENT[type(event).__name__], fields

    def stamp(self, kind: type[M], /, **fields: Any) -> M:
        """The next message of its topic."""
        topic = fields["note"] if kind is Note else kind.family
        if topic in PER_GESTURE:
            topic = f"{topic}.{fields['gesture']}"
        message = self.draft(kind, self.sent[topic] + 1, fields)
        self.sent[topic] += 1
        return message

    def draft(self, kind: type[M], seq: int, fields: dict[str, Any]) -> M:
        """A message that uses up no number, because it will not be published."""
        envelope = {"v": 1, "device": self.device, "run": self.run, "seq": seq, "time": time.time()}
        return kind.model_validate(fields | envelope)
