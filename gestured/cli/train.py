import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gestured.cli._options import Force, Gestures, Kind, Mirror, States


def command(
    labels: Annotated[list[Path], Argument(metavar="LABELS...", help="Labels files.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the models.")],
    gesture: Gestures = None,
    model: Kind = None,
    states: States = None,
    mirror: Mirror = False,
    force: Force = False,
) -> None:
    """Train one model for each gesture in the labels."""
    from gestured.capture.files.reading import read_takes
    from gestured.cli._progress import kernel_progress_bar
    from gestured.model.file import check_saveable, model_path, save_models
    from gestured.training.examples import gesture_names
    from gestured.training.train import train

    with kernel_progress_bar("Training") as report:
        report("reading the takes", 0.0)
        takes = read_takes(*labels, report=report)
        names = gesture_names(takes, gesture or ())
        check_saveable(names, out, overwrite=force)
        models, notes = train(takes, gestures=names, kind=model, states=states, mirror=mirror, report=report)
        save_models(models, out, overwrite=force)
    print(*notes, sep="\n", file=sys.stderr)
    for name, trained in models.items():
        figures = ", ".join(
            f"{key.replace('_', ' ')} {value:.4g}" for key, value in trained.cross_validation.items()
        )
        print(f"{model_path(out, name)}: {figures}")
