from pathlib import Path
from typing import Annotated

from typer import Option

from gestured.cli._control import ConfigFile, ControlPath, Endpoint, daemon_at
from gestured.cli._options import Force
from gestured.errors import InputError


def command(
    out: Annotated[Path, Option(metavar="FILE", help="The recording to write.")],
    endpoint: Endpoint = None,
    config: ConfigFile = None,
    control: ControlPath = None,
    force: Force = False,
) -> None:
    """Save a running daemon's last 30 seconds of skeleton as a recording, to study a false alarm."""
    # The request comes before the slow imports, during which the oldest frames would be forgotten.
    with daemon_at(endpoint, config, control) as daemon:
        frames = daemon.snapshot()
    if not frames:
        raise InputError("the daemon has had no frames yet; `gestured status` says why")

    from gestured.motion.snapshot import write_snapshot

    write_snapshot(out, frames, overwrite=force)
    print(f"Saved {frames[-1]['t'] - frames[0]['t']:.1f} s in {out}")
