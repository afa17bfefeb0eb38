from pathlib import Path
from typing import Annotated

from typer import Option

from gestured.cli._options import Calibration, Config, Models


def command(
    config: Config = None,
    source: Annotated[
        str | None,
        Option(
            help="simulator, replay:FILE, stereo:LEFT,RIGHT, webcam:DEVICE, polhemus:PORT or zmq:ENDPOINT."
        ),
    ] = None,
    calibration: Calibration = None,
    models: Models = None,
    publish: Annotated[
        str | None, Option(metavar="ENDPOINT", help="Instead of tcp://127.0.0.1:5570.")
    ] = None,
    control: Annotated[Path | None, Option(metavar="PATH", help="Where to put the control socket.")] = None,
    web: Annotated[str | None, Option(metavar="HOST:PORT", help="Serve the page and its WebSocket.")] = None,
    osc: Annotated[str | None, Option(metavar="HOST:PORT", help="Send OSC there.")] = None,
    metrics: Annotated[str | None, Option(metavar="HOST:PORT", help="Serve Prometheus metrics.")] = None,
    plain_text: Annotated[bool, Option("--plain-text", help="Let other machines read unencrypted.")] = False,
    speed: Annotated[float | None, Option(help="A replay's pace. 0 is flat out, dropping nothing.")] = None,
    wait_for_subscriber: Annotated[
        bool, Option("--wait-for-subscriber", help="Hold the first frame until somebody subscribes.")
    ] = False,
    duration: Annotated[float | None, Option(metavar="S", min=0, help="Stop after this long.")] = None,
) -> None:
    """Run the daemon. Options take precedence over the configuration."""
    from gestured.service.daemon import run_daemon
    from gestured.service.logs import log_to_stderr

    log_to_stderr()
    overrides = {
        "source": source,
        "sources.stereo.calibration": calibration,
        "models": models,
        "publish": publish,
        "control": control,
        "web.listen": web,
        "outputs.osc.address": osc,
        "outputs.metrics.address": metrics,
        "plain_text": plain_text or None,
        "capture.speed": speed,
    }
    run_daemon(config, overrides, duration_s=duration, wait_for_subscriber=wait_for_subscriber)
