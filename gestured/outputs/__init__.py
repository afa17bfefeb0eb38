"""Places that messages go besides ZeroMQ.

An output is a module here with a pydantic class `Settings`, which is its table `[outputs.<module>]` in the
configuration, and a function `open_output(settings) -> Output`. It runs when its table is present.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection
from types import ModuleType
from typing import Annotated

from pydantic import BeforeValidator

from gestured.protocol.endpoints import Address
from gestured.protocol.messages import Message
from gestured.support.documents import Checked
from gestured.support.plugins import load_plugin

HostPort = Annotated[Address, BeforeValidator(lambda value: Address.parse(str(value)))]


class OutputSettings(Checked):
    def listens_on(self) -> Address | None:
        """Where others can connect to this output, if anywhere."""
        return None

    def check_gestures(self, loaded: Collection[str]) -> None:
        """Raise `InputError` if it waits for a gesture that is not among these."""


class Output(ABC):
    #: The families of message that it is given, such as "gesture" and "status".
    families: frozenset[str]

    @abstractmethod
    def send(self, message: Message) -> None:
        """The daemon calls this between two frames, so it must not block."""

    def close(self) -> None:  # noqa: B027
        """Release whatever it holds."""


def output_module(name: str) -> ModuleType:
    return load_plugin(__name__, name, "output")
