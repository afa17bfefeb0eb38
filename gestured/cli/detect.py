from typing import Annotated

from typer import Argument, Option

from gestured.cli._options import Models, Sensitivity


def command(
    recordings: Annotated[
        list[str], Argument(metavar="RECORDING...", help="CSV recordings, videos or photographs.")
    ],
    models: Models = None,
    topic: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Print the topics that start with this, such as hold or gesture.point. May be repeated.",
        ),
    ] = None,
    sensitivity: Sensitivity = 0.5,
) -> None:
    """Print what the daemon would publish for recordings, as JSON lines: detections, or the given topics."""
    import json

    from gestured.capture.files.reading import RecordingFiles
    from gestured.cli._progress import kernel_progress_bar, part_of
    from gestured.evaluation.run import Player
    from gestured.model.file import load_models
    from gestured.protocol.messages import Detection, Message
    from gestured.service.playback import Playback, Subscription

    def show(message: Message) -> None:
        line = {"file": file, "topic": message.topic, **message.model_dump(mode="json")}
        print(json.dumps(line), flush=True)

    loaded = load_models(models)
    subscription = Subscription(topic or [Detection.family], loaded, show)
    with kernel_progress_bar("Detecting") as report:
        player = Player(loaded)
        player.recognizer.sensitivity = sensitivity
        playback = Playback(player.recognizer, subscription, on_screen=bool(topic))
        files = RecordingFiles(recordings, report)
        for done, file in enumerate(recordings):
            playback.play(player.watch(files.stream(file, part_of(report, file, done, len(recordings)))))
    files.warn_of_pitch()
    player.warn_of_inactive_gestures()
