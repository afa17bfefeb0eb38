from pathlib import Path
from typing import Annotated

from typer import Option


def command(
    out: Annotated[Path, Option(metavar="FILE", help="The recording to write.")],
    source: Annotated[str | None, Option(help="Such as webcam:0 or polhemus:/dev/ttyUSB0.")] = None,
    duration: Annotated[
        float | None, Option(metavar="S", help="Seconds to record. Otherwise, until the end or Ctrl-C.")
    ] = None,
    calibration: Annotated[Path | None, Option(metavar="FILE", help="The stereo calibration.")] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A configuration with the source and its settings.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write what a source sees to a recording."""
    import signal
    import sys

    from gestured.capture.recorder import record
    from gestured.cli._progress import progress_bar
    from gestured.config import load_config
    from gestured.errors import InputError

    if source is None and config is None:
        raise InputError("say what to record with --source, or with --config")
    chosen = load_config(config, {"source": source, "sources.stereo.calibration": calibration})
    for stop in (signal.SIGINT, signal.SIGTERM):  # a shell starts background jobs with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    with progress_bar("Recording") as report:
        recorded = record(
            chosen.source,
            out,
            duration_s=duration,
            settings=chosen.source_settings,
            overwrite=force,
            report=report,
        )
    print(
        f"Wrote {out}: {recorded.duration_s:.1f} s, {recorded.frames} frames, "
        f"{recorded.tracked} of them with somebody tracked",
        file=sys.stderr,
    )
