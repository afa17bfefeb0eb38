from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gestured.cli._options import Force, Models, Sensitivity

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
) -> None:
    """Measure recall, false alarms, delay, parameter error and confusions."""
    import json

    from gestured.capture.files.reading import RecordingFiles
    from gestured.cli._progress import kernel_progress_bar, reporting
    from gestured.evaluation.run import sweep
    from gestured.motion.labels_file import TakeReader
    from gestured.storage import check_writable, write_atomically
    from gestured.teaching.in_use import models_in_use

    if report:
        check_writable(report, overwrite=force)
    reader = TakeReader(*labels)
    sensitivities = sorted({sensitivity, *(_SWEPT_SENSITIVITIES if report else ())})
    with kernel_progress_bar("Evaluating") as progress:
        loaded = models_in_use(models)  # A fault in these should not wait for the tracking.
        files = RecordingFiles(reader.paths, progress)
        takes = reporting(progress, reader.takes(files.read), len(reader), lambda take: take.name)
        evaluations = sweep(takes, loaded, sensitivities, tolerance_s=tolerance)
    files.warn_of_pitch()
    evaluation = evaluations[sensitivities.index(sensitivity)]
    if report:
        from gestured.evaluation.report import report_page

        write_atomically(report, report_page(evaluation, evaluations), overwrite=force)
    if as_json:
        print(json.dumps(evaluation.as_json()))
    else:
        _print_tables(evaluation)


def _print_tables(evaluation: "Evaluation") -> None:
    from gestured.cli._tables import print_table
    from gestured.evaluation import tables

    print(tables.headline(evaluation))
    for build in (tables.spotting_table, tables.theta_table, tables.confusion_list):
        if (table := build(evaluation)).rows:
            print(f"\n{table.title}")
            print_table(table.header, table.rows, table.names)
    for remark in tables.remarks(evaluation):
        print(f"\n{remark}")
