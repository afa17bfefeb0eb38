from typing import Annotated

from typer import Option

from gestured.cli._options import Config
from gestured.errors import InputError


def command(
    config: Config = None,
    off: Annotated[bool, Option("--off", help="Start it no more.")] = False,
) -> None:
    """On Windows, run `gestured supervise` whenever this user logs on."""
    from gestured.service.autostart import logon_command, run_at_logon
    from gestured.service.config import load_config
    from gestured.service.logs import default_log_file

    if config and not off:
        load_config(config)  # At logon, nobody is there to read of a mistake.
        run_at_logon(logon_command(config))
        print(f"The daemon will start at each logon, and log to {default_log_file()}")
    elif off and not config:
        run_at_logon(None)
        print("The daemon will not start at logon. `gestured stop` ends one that is running")
    else:
        raise InputError("give either --config FILE or --off")
