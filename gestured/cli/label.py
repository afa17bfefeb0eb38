import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gestured.cli._options import Models


def command(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE...", help="Recordings or videos. With none, those that the labels mention."),
    ] = None,
    labels: Annotated[
        Path | None,
        Option(metavar="FILE", help="The labels file to keep. Otherwise, labels.csv beside the first FILE."),
    ] = None,
    models: Models = None,
    port: Annotated[
        int | None, Option(metavar="N", min=0, max=65535, help="[default: 5590, or any that is free]")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """View recordings and videos in the browser, and label them."""
    from gestured.cli._terminal import interrupt_on_signals
    from gestured.labelling.files import open_files
    from gestured.labelling.server import serve
    from gestured.teaching.in_use import models_in_use
    from gestured.web.browser import open_in_browser

    opened, store = open_files(files or [], labels)

    def ready(url: str) -> None:
        print(url, flush=True)
        print(f"Each change is saved in {store.path} at once. Ctrl-C stops.", file=sys.stderr)
        if browser:
            open_in_browser(url)

    interrupt_on_signals()
    with suppress(KeyboardInterrupt):
        serve(opened, store, models_in_use(models), port, ready)
