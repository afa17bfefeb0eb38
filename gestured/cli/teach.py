import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, confirm

from gestured.cli._control import ConfigFile, ControlPath, Endpoint, daemon_at
from gestured.errors import InputError

if TYPE_CHECKING:
    from gestured.teaching.lesson import Lesson


def command(
    name: Annotated[str, Argument(help="The new gesture's name.")],
    endpoint: Endpoint = None,
    parameter: Annotated[
        list[str] | None, Option(metavar="NAME=LOW:HIGH", help="A quantity that it carries. May be repeated.")
    ] = None,
    takes: Annotated[int, Option(metavar="N", help="How many takes, counting earlier ones.")] = 12,
    seconds: Annotated[float, Option(metavar="S", help="The time allowed for one performance.")] = 3.0,
    mirror: Annotated[bool, Option("--mirror", help="Teach the other arm the mirror image.")] = False,
    afresh: Annotated[bool, Option("--afresh", help="Set earlier takes of this gesture aside.")] = False,
    config: ConfigFile = None,
    control: ControlPath = None,
    models: Annotated[
        Path | None, Option(metavar="DIR", help="The daemon's folder of models, if it was given one.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a gesture of this name without asking.")] = False,
) -> None:
    """Teach a running daemon a gesture: it prompts each take, trains, and uses the result at once."""
    import asyncio

    from gestured.cli._progress import progress_bar
    from gestured.config import load_config
    from gestured.teaching import terminal
    from gestured.teaching.folders import taught_takes
    from gestured.teaching.takes import TakeFolder
    from gestured.teaching.trainer import NameTaken, check_name_is_free

    lesson = _lesson(name, parameter or [], takes=takes, seconds=seconds, mirror=mirror)
    settings = load_config(config, {"models": models})
    if settings.curve:
        raise InputError("this daemon publishes under CURVE; teach on its page, or run it without [curve]")
    with daemon_at(endpoint, config, control) as daemon:
        try:
            asyncio.run(check_name_is_free(name, settings.models, daemon))
        except NameTaken as error:
            force = force or (sys.stdin.isatty() and confirm(f"Replace the gesture {name}?", err=True))
            if not force:
                raise InputError(f"{error}; choose another name, or pass --force to replace it") from None
        folder = TakeFolder.begin(taught_takes(), lesson, afresh=afresh)
        print(f"Takes are saved in {folder.folder}", file=sys.stderr)
        while True:
            asyncio.run(terminal.prompt_takes(folder, daemon.status().publish, daemon))
            if not (sys.stdin.isatty() and terminal.review(folder)):
                break
        with progress_bar("Training") as report:
            result = asyncio.run(terminal.train(folder, settings.models, daemon, force, report))
    print(f"{name} is in use. On takes held out from training:", *result, sep="\n  ")


def _lesson(name: str, parameters: list[str], **options: float) -> "Lesson":
    from gestured.documents import parse_document
    from gestured.teaching.lesson import Lesson

    ranges = []
    for text in parameters:
        parameter, _, span = text.partition("=")
        try:
            low, high = map(float, span.split(":"))
        except ValueError:
            raise InputError(f"--parameter {text!r} is not NAME=LOW:HIGH, such as size_m=0.2:0.9") from None
        ranges.append({"name": parameter, "low": low, "high": high})
    asked = {"name": name, "parameters": ranges, **options}
    return parse_document(json.dumps(asked), Lesson)
