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

_KINDS_BY_NAME = {kind.__name__: kind for kind in KINDS.values()}


def message_kind(event: "Event") -> type[Message]:
    """Each class of event has a class of message with the same name and the same fields."""
    return _KINDS_BY_NAME[type(event).__name__]


class Stamper:
    """Numbers the messages of one run, topic by topic."""

    def __init__(self, device: str | None = None) -> None:
        self.device = device or socket.gethostname()
        self.run = os.urandom(6).hex()
        self.sent: Counter[str] = Counter()

    def event(self, event: "Event") -> Message:
        """The message for an event of the recogniser or the cursor."""
        fields = {name: getattr(event, name) for name in event.__dataclass_fields__}
        if "id" in fields:
            fields["id"] = f"{self.run}-{fields['id']}"  # No other run or kiosk will use it.
        if fields.get("screen"):
            fields["screen"] = asdict(fields["screen"])
        return self.stamp(message_kind(event), **fields)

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
