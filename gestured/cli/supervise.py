from pathlib import Path
from typing import Annotated

from typer import Option

from gestured.cli._options import Config
from gestured.cli._terminal import interrupt_on_signals


def command(
    config: Config = None,
    log: Annotated[Path | None, Option(metavar="FILE", help="Instead of the user's folder of logs.")] = None,
) -> None:
    """Run the daemon, and start it again if it dies or hangs. For systems without systemd."""
    from gestured.service.logs import default_log_file, log_to_stderr
    from gestured.service.supervision import supervise

    log_to_stderr()
    interrupt_on_signals()
    supervise(config, log or default_log_file())
