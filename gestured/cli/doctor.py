from typing import Annotated

from typer import Exit, Option

from gestured.cli._options import Calibration, Config, Models


def command(
    config: Config = None,
    source: Annotated[str | None, Option(help="Such as stereo:0,2 or polhemus:/dev/ttyUSB0.")] = None,
    calibration: Calibration = None,
    models: Models = None,
    duration: Annotated[float, Option(metavar="S", min=0.5, max=600, help="How long to watch.")] = 3.0,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object for each finding.")] = False,
) -> None:
    """List cameras and ports, try the set-up, and say how to fix it. Exits 1 if it finds a fault."""
    import json

    from gestured.doctor.examination import examine
    from gestured.protocol.describe import printable

    overrides = {"source": source, "sources.stereo.calibration": calibration, "models": models}
    has_fault = False
    for finding in examine(config, overrides, duration_s=duration):
        has_fault |= finding.level == "fault"
        text = f"\n{'':23}".join(map(printable, finding.text.splitlines()))
        line = f"{finding.level:<8}{finding.subject:<15}{text}"
        print(json.dumps(finding._asdict()) if as_json else line, flush=True)
    if has_fault:
        raise Exit(1)
