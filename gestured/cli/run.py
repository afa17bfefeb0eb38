from pathlib import Path
from typing import Annotated

from typer import Option

from gestured.cli._options import Calibration, Config, Models, Publish
from gestured.errors import InputError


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
    publish: Publish = None,
    control: Annotated[Path | None, Option(metavar="PATH", help="Where to put the control socket.")] = None,
    web: Annotated[str | None, Option(metavar="HOST:PORT", help="Serve the page and its WebSocket.")] = None,
    app: Annotated[
        Path | None, Option(metavar="DIR", help="Serve your own pages, with gestured.js, on 127.0.0.1:5581.")
    ] = None,
    osc: Annotated[str | None, Option(metavar="HOST:PORT", help="Send OSC there.")] = None,
    osc_topic: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="What to send over OSC, instead of gesture. Repeatable."),
    ] = None,
    tuio: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Send presses there as TUIO touches.")
    ] = None,
    mouse: Annotated[bool, Option("--mouse", help="Drive the desktop's pointer and wheel.")] = False,
    key: Annotated[
        list[str] | None,
        Option(metavar="GESTURE=KEY", help="Press a key for a gesture or a hand's shape. Repeatable."),
    ] = None,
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
        "web.app": app,
        "outputs.osc.address": osc,
        "outputs.osc.topics": osc_topic or None,
        "outputs.tuio.address": tuio,
        "outputs.mouse": {} if mouse else None,
        "outputs.keys": _keys_by_gesture(key) if key else None,
        "outputs.metrics.address": metrics,
        "plain_text": plain_text or None,
        "capture.speed": speed,
    }
    run_daemon(config, overrides, duration_s=duration, wait_for_subscriber=wait_for_subscriber)


def _keys_by_gesture(options: list[str]) -> dict[str, str]:
    keys: dict[str, str] = {}
    for option in options:
        name, equals, key = option.partition("=")
        name = name.strip().lower()
        if not (name and equals):
            raise InputError(f"--key {option!r} is not GESTURE=KEY, such as swipe_left=Right")
        if name in keys:
            raise InputError(f"--key is given twice for {name}")
        keys[name] = key
    return keys
