from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gestured.cli._options import Models


def command(
    recordings: Annotated[
        list[str],
        Argument(metavar="RECORDING...", help="Tables, TRC, C3D or BVH files, videos or photographs."),
    ],
    models: Models = None,
    topic: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Print the topics that start with this, such as hold or gesture.point. May be repeated.",
        ),
    ] = None,
    sensitivity: Annotated[
        float | None,
        Option(metavar="X", help="From 0, which fires least, to 1. [default: a snapshot's own, or 0.5]"),
    ] = None,
) -> None:
    """Print what the daemon would publish for recordings, as JSON lines: detections, or the given topics."""
    import json

    from gestured.capture.files.reading import RecordingFiles
    from gestured.cli._progress import kernel_progress_bar, part_of
    from gestured.errors import InputError
    from gestured.evaluation.run import Player
    from gestured.motion.snapshot import Tuning, as_tuned
    from gestured.protocol.messages import Detection, Message
    from gestured.service.playback import Playback, Subscription
    from gestured.teaching.in_use import models_in_use

    def show(message: Message) -> None:
        print(json.dumps({"file": file, **message.as_dict()}), flush=True)

    def tune(tuning: Tuning) -> None:
        player.recognizer.sensitivity = tuning.sensitivity if sensitivity is None else sensitivity
        for name in loaded:
            player.recognizer.enable(name, name.lower() not in tuning.disabled)

    loaded = models_in_use(models)
    subscription = Subscription(topic or [Detection.family], loaded, show)
    problems: list[InputError] = []
    with kernel_progress_bar("Detecting") as report:
        player = Player(loaded)
        tune(Tuning())
        playback = Playback(player.recognizer, subscription, on_screen=bool(topic))
        files = RecordingFiles(recordings, report)
        for done, file in enumerate(recordings):
            try:
                pieces = files.stream(file, part_of(report, file, done, len(recordings)))
                playback.play(as_tuned(Path(file), player.watch(pieces), tune))
            except InputError as error:  # One bad file must not cost the others their results.
                playback.lose()
                problems.append(error)
    files.warn_of_pitch()
    if len(problems) < len(recordings):
        player.warn_of_inactive_gestures()
    if problems:
        raise InputError("\n".join(map(str, problems)))
