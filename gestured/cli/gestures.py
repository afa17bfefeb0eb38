from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gestured.cli._control import ConfigFile, ControlPath, Endpoint, daemon_at
from gestured.errors import InputError

if TYPE_CHECKING:
    from gestured.protocol.control import Control
    from gestured.teaching.catalog import Entry


def command(
    endpoint: Endpoint = None,
    remove: Annotated[str | None, Option(metavar="NAME", help="Stop using a gesture.")] = None,
    restore: Annotated[
        str | None, Option(metavar="NAME", help="Use a removed or replaced gesture again.")
    ] = None,
    clear: Annotated[
        str | None, Option(metavar="NAME", help="Set a gesture's takes aside, or delete an empty lesson.")
    ] = None,
    bring_back: Annotated[
        str | None, Option(metavar="NAME.N", help="Bring back takes that were set aside.")
    ] = None,
    config: ConfigFile = None,
    control: ControlPath = None,
    models: Annotated[
        Path | None, Option(metavar="DIR", help="The folder of models, if no daemon is running.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Do it without asking.")] = False,
) -> None:
    """List the gestures and their takes, or remove or restore one. A running daemon follows at once."""
    from gestured.cli._terminal import print_table
    from gestured.protocol.control import NoAnswer
    from gestured.service.config import load_config
    from gestured.service.resources import load_resources
    from gestured.teaching import catalog, lesson_store
    from gestured.teaching.folders import Folders
    from gestured.teaching.question import Answers
    from gestured.teaching.terminal import answering

    if sum(name is not None for name in (remove, restore, clear, bring_back)) > 1:
        raise InputError("give only one of --remove, --restore, --clear and --bring-back")

    with daemon_at(endpoint, config, control) as asked:
        daemon: Control | None = asked
        try:
            where = asked.locations()
            folders = Folders(where.models, where.data)
            folders.check_models(models)
        except NoAnswer:
            daemon, settings = None, load_config(config, {"models": models})
            folders = Folders.of_this_user(settings.models)

        def reload() -> object:
            """Have the daemon follow the change. If none runs, check that the next one will start."""
            return daemon.reload() if daemon else load_resources(settings)

        def change(answers: Answers) -> None:
            if remove is not None:
                catalog.remove(folders, remove, answers, reload)
            elif restore is not None:
                catalog.restore(folders, restore, answers, reload)
            elif clear is not None:
                lesson_store.clear(folders.takes, clear, answers)
            elif bring_back is not None:
                lesson_store.bring_back(folders.takes, bring_back, answers)

        if {remove, restore, clear, bring_back} != {None}:
            with lesson_store.locked(folders.takes):
                answering(change, ["yes"] if force else [])
        running = daemon.status().gestures if daemon else {}
    switches = {name: "on" if gesture.enabled else "off" for name, gesture in running.items()}
    entries = catalog.entries(folders)
    rows = [row for entry in entries for row in _rows(entry, switches.get(entry.name, ""))]
    print_table(("Gesture", "Model", "Switch", "Takes"), rows, names=4)
    for entry in entries:
        if entry.problem:
            print(entry.problem)


def _rows(entry: "Entry", switch: str) -> list[tuple[str, ...]]:
    return [
        (entry.name, entry.kind, switch, entry.takes.summary if entry.takes else ""),
        *((takes.folder, "", "", f"set aside: {takes.summary}") for takes in entry.set_aside),
    ]
