from typing import Annotated

from typer import Argument

from gestured.cli._options import Models, Sensitivity


def command(
    recordings: Annotated[list[str], Argument(metavar="RECORDING...", help="Recordings, as CSV files.")],
    models: Models = None,
    sensitivity: Sensitivity = 0.5,
) -> None:
    """Print what the daemon would detect in recordings, as JSON lines."""
    import json

    from gestured.cli._progress import kernel_progress_bar, part_of
    from gestured.evaluation.run import Player
    from gestured.model.file import load_models
    from gestured.motion.recording_file import stream_recording
    from gestured.protocol.stamping import Stamper

    with kernel_progress_bar("Detecting") as report:
        player, stamper = Player(load_models(models)), Stamper()
        for done, file in enumerate(recordings):
            pieces = stream_recording(file, part_of(report, file, done, len(recordings)))
            for detection in player.play(pieces, sensitivity):
                message = stamper.event(detection).model_dump(mode="json")
                print(json.dumps({"file": file, **message}), flush=True)
    player.warn_of_inactive_gestures()
