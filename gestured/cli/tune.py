from typing import Annotated

from typer import Option

from gestured.cli._control import ConfigFile, ControlPath, Endpoint, daemon_at
from gestured.errors import InputError


def command(
    endpoint: Endpoint = None,
    on: Annotated[list[str] | None, Option(metavar="GESTURE", help="Switch a gesture on.")] = None,
    off: Annotated[list[str] | None, Option(metavar="GESTURE", help="Switch a gesture off.")] = None,
    sensitivity: Annotated[float | None, Option(min=0, max=1, help="0.5 is as trained.")] = None,
    config: ConfigFile = None,
    control: ControlPath = None,
) -> None:
    """Switch a running daemon's gestures on and off, or set its sensitivity, until it restarts."""
    if not on and not off and sensitivity is None:
        raise InputError("give --on, --off or --sensitivity; `gestured status` shows the present values")
    with daemon_at(endpoint, config, control) as daemon:
        for names, enabled in ((on, True), (off, False)):
            for name in names or ():
                daemon.enable(name, enabled)
        if sensitivity is not None:
            daemon.set_sensitivity(sensitivity)
