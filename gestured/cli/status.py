from typing import Annotated

from typer import Exit, Option

from gestured.cli._control import ConfigFile, ControlPath, Endpoint, daemon_at


def command(
    endpoint: Endpoint = None,
    config: ConfigFile = None,
    control: ControlPath = None,
    json: Annotated[bool, Option("--json", help="Print the status message itself.")] = False,
) -> None:
    """Show how a daemon is doing. Exits 0 if it answers and its tracker gives frames, and 1 if not."""
    from gestured.protocol.describe import describe_status

    with daemon_at(endpoint, config, control) as daemon:
        status = daemon.status()
    print(status.model_dump_json() if json else describe_status(status))
    if not status.is_tracking:
        raise Exit(1)
