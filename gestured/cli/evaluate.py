from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gestured.cli._options import Force, Gestures, Kind, Mirror, Models, Sensitivity, States
from gestured.errors import InputError

if TYPE_CHECKING:
    from gestured.evaluation.scores import Evaluation

_SWEPT_SENSITIVITIES = (0.0, 0.2, 0.35, 0.5, 0.65, 0.8, 1.0)


def command(
    labels: Annotated[list[Path], Argument(metavar="LABELS...", help="Labels files.")],
    models: Models = None,
    tolerance: Annotated[
        float, Option(metavar="S", help="How long after a label's end its detection may come.")
    ] = 0.5,
    sensitivity: Sensitivity = 0.5,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object, with every outcome.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also write an HTML page with charts.")
    ] = None,
    force: Force = False,
    cross_validate: Annotated[
        bool, Option("--cross-validate", help="Train on the labels, and test on the subjects left out.")
    ] = False,
    folds: Annotated[
        int | None, Option(metavar="N", help="Deal the subjects into this many folds at most. [default: 5]")
    ] = None,
    gesture: Gestures = None,
    model: Kind = None,
    states: States = None,
    mirror: Mirror = False,
) -> None:
    """Measure recall, false alarms, delay, parameter error and confusions.

    The options after --cross-validate go with it, and the last four are those of train.
    """
    import json

    from gestured.support.storage import check_writable, write_atomically

    options = {"folds": folds, "gestures": gesture, "kind": model, "states": states, "mirror": mirror or None}
    training = {name: value for name, value in options.items() if value is not None}
    if cross_validate and models:
        raise InputError("--cross-validate trains its own models, so leave out --models")
    if training and not cross_validate:
        raise InputError(
            "--folds, --gesture, --model, --states and --mirror need --cross-validate; "
            "a folder of models is given with --models"
        )
    if report:
        check_writable(report, overwrite=force)
    sensitivities = sorted({sensitivity, *(_SWEPT_SENSITIVITIES if report else ())})
    if cross_validate:
        evaluations = _cross_validate(labels, sensitivities, tolerance, training)
    else:
        evaluations = _evaluate(labels, sensitivities, tolerance, models)
    evaluation = evaluations[sensitivities.index(sensitivity)]
    if report:
        from gestured.evaluation.report import report_page

        write_atomically(report, report_page(evaluation, evaluations), overwrite=force)
    if as_json:
        print(json.dumps(evaluation.as_json()))
    else:
        _print_tables(evaluation)


def _evaluate(
    labels: list[Path], sensitivities: list[float], tolerance_s: float, models: Path | None
) -> "list[Evaluation]":
    from gestured.capture.files.reading import RecordingFiles
    from gestured.cli._progress import kernel_progress_bar, part_of
    from gestured.evaluation.run import Sweep, sweep_files
    from gestured.motion.labels_file import TakeReader
    from gestured.teaching.in_use import models_in_use

    reader, done = TakeReader(*labels), count()
    with kernel_progress_bar("Evaluating") as report:
        runs = Sweep(models_in_use(models), sensitivities, tolerance_s)  # Fails before any tracking.
        files = RecordingFiles(reader.paths, report)
        evaluations = sweep_files(
            reader, lambda path: files.stream(path, part_of(report, path.name, next(done), len(reader))), runs
        )
    files.warn_of_pitch()
    return evaluations


def _cross_validate(
    labels: list[Path], sensitivities: list[float], tolerance_s: float, training: dict[str, Any]
) -> "list[Evaluation]":
    from gestured.capture.files.reading import read_takes
    from gestured.cli._progress import kernel_progress_bar
    from gestured.training.by_subject import cross_validate_sweep

    with kernel_progress_bar("Cross-validating") as report:
        takes = read_takes(*labels, report=report)
        return cross_validate_sweep(takes, sensitivities, tolerance_s=tolerance_s, report=report, **training)


def _print_tables(evaluation: "Evaluation") -> None:
    from gestured.cli._terminal import print_table
    from gestured.evaluation import tables

    print(tables.headline(evaluation))
    people = [tables.people_table, tables.spread_table] if evaluation.folds else []
    for build in (tables.spotting_table, tables.theta_table, *people, tables.confusion_list):
        if (table := build(evaluation)).rows:
            print(f"\n{table.title}")
            print_table(table.header, table.rows, table.names)
    for remark in tables.remarks(evaluation):
        print(f"\n{remark}")
