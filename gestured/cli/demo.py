from typing import Annotated

from typer import Option

from gestured.cli._options import Models, Publish


def command(
    duration: Annotated[
        float | None, Option(metavar="S", min=0, help="Stop this long after the first frame.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    source: Annotated[str, Option(help="Try webcam:0 to do the gestures yourself.")] = "simulator",
    models: Models = None,
    publish: Publish = None,
    web: Annotated[str | None, Option(metavar="HOST:PORT", help="Instead of 127.0.0.1:5580.")] = None,
) -> None:
    """Watch a simulated person's gestures being recognised, here and in the browser."""
    from gestured.service.demo import run_demo
    from gestured.service.logs import log_to_stderr

    log_to_stderr()
    run_demo({"source": source, "models": models}, publish, web, duration_s=duration, open_browser=browser)
