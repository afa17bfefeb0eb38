from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    names: Annotated[list[str], Argument(metavar="NAME...", help="One for each daemon and each client.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where to write them.")] = Path(),
    force: Annotated[bool, Option("--force", help="Replace keys that exist.")] = False,
) -> None:
    """Make CURVE keys for publishing beyond this machine: NAME.key to hand out, NAME.key_secret to keep."""
    from gestured.motion.names import check_name
    from gestured.protocol.keys import make_keys

    for name in [check_name(name) for name in names]:
        print(*make_keys(out, name, overwrite=force), sep="\n")
