import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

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
    takes: Annotated[
        int, Option(metavar="N", help="How many takes, counting earlier ones unless --add.")
    ] = 12,
    seconds: Annotated[float, Option(metavar="S", help="The time allowed for one performance.")] = 3.0,
    mirror: Annotated[bool, Option("--mirror", help="Teach the other arm the mirror image.")] = False,
    afresh: Annotated[bool, Option("--afresh", help="Set earlier takes of this gesture aside.")] = False,
    add: Annotated[bool, Option("--add", help="Keep earlier takes, and add --takes to them.")] = False,
    movement: Annotated[
        str | None, Option(metavar="NAME", help="What the simulated person performs, such as swipe_up.")
    ] = None,
    config: ConfigFile = None,
    control: ControlPath = None,
    models: Annotated[
        Path | None, Option(metavar="DIR", help="Refuse a daemon that does not run this folder of models.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a gesture of this name without asking.")] = False,
) -> None:
    """Teach a running daemon a gesture: it prompts each take, trains, and uses the result at once."""
    import asyncio

    from gestured.cli._progress import progress_bar
    from gestured.teaching import lesson_store, terminal
    from gestured.teaching.catalog import ask_to_replace
    from gestured.teaching.folders import Folders
    from gestured.teaching.question import Answer
    from gestured.teaching.session import for_source
    from gestured.teaching.trainer import train_and_use

    if add and afresh:
        raise InputError("--add keeps the earlier takes and --afresh sets them aside; give one of them")
    lesson = _lesson(name, parameter or [], takes=takes, seconds=seconds, mirror=mirror, movement=movement)
    options: dict[Answer, bool] = {"add": add, "afresh": afresh, "replace": force}
    given = [answer for answer, chosen in options.items() if chosen]
    with daemon_at(endpoint, config, control) as daemon:
        where = daemon.locations()
        folders, lesson = Folders(where.models, where.data), for_source(lesson, daemon.status().source)
        folders.check_models(models)
        with lesson_store.locked(folders.takes):
            terminal.answering(lambda answers: ask_to_replace(folders, lesson.name, answers), given)
            folder = terminal.answering(
                lambda answers: lesson_store.begin(folders.takes, lesson, answers), given
            )
            print(f"Takes are saved in {folder.folder}", file=sys.stderr)
            if folder.is_complete:
                print(
                    "All are there already: --add records more, and --afresh starts again.", file=sys.stderr
                )
            while True:
                asyncio.run(terminal.prompt_takes(folder, where.messages, daemon))
                if not (sys.stdin.isatty() and terminal.review(folder)):
                    break
            with progress_bar("Training") as report:
                result = asyncio.run(train_and_use(folder, folders, daemon, report))
        print(terminal.outcome(lesson.name, result, daemon.status()))


def _lesson(name: str, parameters: list[str], **options: object) -> "Lesson":
    from gestured.teaching.lesson import described_lesson

    ranges = []
    for text in parameters:
        parameter, _, span = text.partition("=")
        try:
            low, high = map(float, span.split(":"))
        except ValueError:
            raise InputError(f"--parameter {text!r} is not NAME=LOW:HIGH, such as size_m=0.2:0.9") from None
        ranges.append({"name": parameter, "low": low, "high": high})
    return described_lesson({"name": name, "parameters": ranges, **options})
