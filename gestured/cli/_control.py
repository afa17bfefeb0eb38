"""What the commands that talk to a running daemon share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

if TYPE_CHECKING:
    from gestured.protocol.control import Control

Endpoint = Annotated[
    str | None, Argument(help="Where the daemon publishes; by default tcp://127.0.0.1:5570.")
]
ConfigFile = Annotated[Path | None, Option("--config", metavar="FILE", help="The daemon's configuration.")]
ControlPath = Annotated[Path | None, Option("--control", metavar="PATH", help="Its control socket.")]


@contextmanager
def daemon_at(endpoint: str | None, config_file: Path | None, path: Path | None) -> Iterator["Control"]:
    """The control of the daemon that the options name. If that does not answer, the command exits 1."""
    from gestured.protocol.control import Control, NoAnswer
    from gestured.protocol.endpoints import DEFAULT_ENDPOINT, control_path

    if config_file and not path:
        from gestured.service.config import read_addresses

        publish, path = read_addresses(config_file)
        endpoint = endpoint or publish
    try:
        yield Control(path or control_path(endpoint or DEFAULT_ENDPOINT), timeout_s=3.0)
    except NoAnswer as error:
        print(f"gestured: {error}. Is it running, and as this user?", file=sys.stderr)
        raise Exit(1) from None
