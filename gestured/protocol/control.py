"""Requests to a running daemon: one JSON object each way over its control socket."""

from pathlib import Path
from typing import Annotated, Any, Literal

import zmq
from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from gestured.errors import InputError
from gestured.protocol import private
from gestured.protocol.endpoints import control_path
from gestured.protocol.messages import Status
from gestured.support.documents import Checked

MAX_REQUEST_BYTES = 1 << 16
#: A reload may have to compile a kernel, so it is allowed this many times the usual timeout.
_RELOAD_TIMEOUTS = 12


class NoAnswer(ConnectionError):
    """No daemon answered in time."""


class _Request(Checked):
    model_config = ConfigDict(defer_build=True)


class Ask(_Request):
    request: Literal["status", "locations", "reload", "reload_screen", "snapshot", "stop"]


class Enable(_Request):
    request: Literal["enable"]
    gesture: str
    on: bool


class SetSensitivity(_Request):
    request: Literal["sensitivity"]
    value: float = Field(ge=0, le=1)


class TellSource(_Request):
    request: Literal["source"]
    name: str
    arguments: dict[str, JsonValue] = Field(default_factory=dict)


Request = Ask | Enable | SetSensitivity | TellSource
_REQUEST: TypeAdapter[Request] = TypeAdapter(
    Annotated[Request, Field(discriminator="request")], config=ConfigDict(defer_build=True)
)


def decode_request(body: bytes) -> Request:
    try:
        return _REQUEST.validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:])) or "request"
        raise InputError(f"{where}: {first['msg']}"[:500]) from None


class Locations(BaseModel):
    """Where a command that runs as the daemon's user finds its messages and its files."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    #: An endpoint with the daemon's messages that needs no CURVE key.
    messages: str
    #: The configured folder of models, if there is one.
    models: Path | None
    #: The folder of taught gestures and their takes.
    data: Path


class Control:
    """Asks a daemon to do things. A refusal raises `InputError`, and silence raises `NoAnswer`.

    Each request has a socket of its own, so threads may share an instance, across restarts of the daemon.
    """

    def __init__(self, path: Path | str | None = None, *, timeout_s: float = 5.0) -> None:
        self.path = control_path() if path is None else Path(path)
        self.timeout_s = timeout_s

    def status(self) -> Status:
        return Status.model_validate(self._ask("status"))

    def locations(self) -> Locations:
        return Locations.model_validate(self._ask("locations"))

    def reload(self) -> dict[str, list[str]]:
        """Read the configuration and models again. Lists `gestures`, and settings that `need_restart`."""
        result: dict[str, list[str]] = self._ask("reload", timeout_s=_RELOAD_TIMEOUTS * self.timeout_s)
        return result

    def reload_screen(self) -> None:
        """Read the screen calibration again, and nothing else. It is never refused."""
        self._ask("reload_screen")

    def stop(self) -> None:
        """Have the daemon end as it does on Ctrl-C."""
        self._ask("stop")

    def enable(self, gesture: str, on: bool = True) -> None:
        self._ask("enable", gesture=gesture, on=on)

    def set_sensitivity(self, value: float) -> None:
        self._ask("sensitivity", value=value)

    def snapshot(self) -> list[dict[str, Any]]:
        """The last 30 seconds: each frame's `t` and `points`, and the `sensitivity` and `disabled` then."""
        frames: list[dict[str, Any]] = self._ask("snapshot")
        return frames

    def tell_source(self, name: str, arguments: dict[str, Any] | None = None) -> None:
        """Pass a request to the source, such as what the simulated person should do next."""
        self._ask("source", name=name, arguments=arguments or {})

    def _ask(self, request: str, timeout_s: float | None = None, **arguments: Any) -> Any:
        timeout_s = timeout_s or self.timeout_s
        try:
            self.path.stat()
        except OSError as error:
            raise NoAnswer(f"no daemon can be reached at {self.path}: {error.strerror}") from None
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.REQ)
        with socket:
            socket.linger = 0
            try:
                private.connect(socket, f"ipc://{self.path}")
            except InputError:  # It is starting or stopping just now.
                raise NoAnswer(f"no daemon can be reached at {self.path}") from None
            socket.send(to_json({"request": request, **arguments}))
            if not socket.poll(round(1000 * timeout_s)):
                raise NoAnswer(f"no daemon answered at {self.path} within {timeout_s:g} s")
            reply = from_json(socket.recv())
        if not reply["ok"]:
            raise InputError(reply["error"])
        return reply["result"]
