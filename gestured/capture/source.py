"""What every source of frames offers, and how one is found by name.

A source is a module in `gestured.capture.sources` with a pydantic class `Settings`, which is its table in the
configuration, and a function `open_source(target, settings) -> Source`. The module is cheap to import.
"""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from types import ModuleType
from typing import Any, Literal, NamedTuple

from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.support.documents import Checked
from gestured.support.plugins import load_plugin


class SourceSettings(Checked):
    """The base of each source's table in the configuration."""


class DeviceState(NamedTuple):
    """How the device is doing. `degraded` still gives frames; `lost` gives none, and is being retried."""

    state: Literal["ok", "degraded", "lost"]
    detail: str = ""


class Note(NamedTuple):
    """Something that a source tells subscribers beside its frames, as JSON values under a topic."""

    topic: str
    body: Mapping[str, Any]


Reading = Frame | DeviceState | Note


class Source(ABC):
    #: A live source sets its own pace and never ends. Any other gives frames as fast as they are asked for.
    live: bool

    @property
    def fraction_read(self) -> float:
        """How much of a file has been read, or 0 if that is unknown."""
        return 0.0

    @abstractmethod
    def read(self) -> Generator[Reading, None, None]:
        """Yield at least once a second: a frame with no points for an empty room, or the device's state.

        Closing the generator releases the device.
        """

    def request(self, name: str, arguments: Mapping[str, Any]) -> None:
        """Act on a request from the control socket, between two readings."""
        raise InputError(f"this source does not take the request {name!r}")


def source_module(scheme: str) -> ModuleType:
    return load_plugin("gestured.capture.sources", scheme, "source")


def open_source(spec: str, settings: SourceSettings | None = None) -> Source:
    """Open a source from its `scheme:target` form, such as `replay:take.csv`."""
    scheme, _, target = spec.partition(":")
    module = source_module(scheme)
    source: Source = module.open_source(target, settings or module.Settings())
    return source
