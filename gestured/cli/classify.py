from pathlib import Path
from typing import Annotated

from typer import Argument

from gestured.cli._options import Models


def command(
    labels: Annotated[list[Path], Argument(metavar="LABELS...", help="Labels files.")],
    models: Models = None,
) -> None:
    """Print the best model and its parameters for each labelled segment, as JSON lines."""
    import json
    import logging

    from gestured.capture.files.reading import RecordingFiles
    from gestured.cli._progress import kernel_progress_bar
    from gestured.motion.labels_file import TakeReader
    from gestured.spotting.classify import Classifier
    from gestured.teaching.in_use import models_in_use

    reader = TakeReader(*labels)
    with kernel_progress_bar("Classifying") as report:
        classifier = Classifier(models_in_use(models))
        files = RecordingFiles((row.path for row in reader.rows if row.gesture), report)
        for done, (file, recording, label) in enumerate(reader.segments(files.read)):
            report(file, done / len(reader.rows))
            best = classifier.classify(recording, label.start, label.end)
            if best.gesture is None:
                logging.getLogger(__name__).warning(
                    "%s: no model fits, as each needs a point that is not tracked",
                    label.origin,
                )
            result = {"file": file, "gesture": best.gesture, "theta": best.theta, "theta_sd": best.theta_sd}
            print(json.dumps(result | {"start": label.start, "end": label.end, "label": label.gesture}))
    files.warn_of_pitch()
