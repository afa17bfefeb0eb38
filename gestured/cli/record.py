from pathlib import Path
from typing import Annotated

from typer import Option

from gestured.cli._options import Calibration, Force
from gestured.cli._terminal import interrupt_on_signals


def command(
    out: Annotated[Path, Option(metavar="FILE", help="The recording to write.")],
    source: Annotated[str | None, Option(help="Such as webcam:0 or polhemus:/dev/ttyUSB0.")] = None,
    duration: Annotated[
        float | None, Option(metavar="S", help="Seconds to record. Otherwise, until the end or Ctrl-C.")
    ] = None,
    calibration: Calibration = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="A configuration with the source and its settings.")
    ] = None,
    force: Force = False,
) -> None:
    """Write what a source sees to a recording."""
    import sys

    from gestured.capture.recorder import record
    from gestured.cli._progress import progress_bar
    from gestured.errors import InputError
    from gestured.service.config import load_config

    if source is None and config is None:
        raise InputError("say what to record with --source, or with --config")
    chosen = load_config(config, {"source": source, "sources.stereo.calibration": calibration})
    interrupt_on_signals()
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
