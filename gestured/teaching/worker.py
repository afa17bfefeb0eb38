"""The training process: `python -m gestured.teaching.worker LABELS GESTURE [--mirror]`."""

import os
import sys
from threading import Thread

from pydantic import BaseModel

from gestured.errors import InputError
from gestured.teaching.reports import Failed, Figure, Step, Trained

_LOWEST_PRIORITY = 19


def _train(labels: str, gesture: str, *flags: str) -> Trained:
    from gestured.motion.labels_file import read_takes
    from gestured.training.train import train

    def report(what: str, fraction: float) -> None:
        _say(Step(what=what, fraction=fraction))

    training = train(read_takes(labels), gestures=[gesture], mirror="--mirror" in flags, report=report)
    model = training.models[gesture]
    figures = [_figure(name, value) for name, value in model.cross_validation.items()]
    return Trained(model=model.model_dump_json(), figures=figures, notes=list(training.notes))


def _figure(name: str, value: float) -> Figure:
    if name == "recall":
        return Figure(name="Recognised", value=f"{value:.0%}")
    if name == "other_minutes":
        return Figure(name="Minutes of other movement", value=f"{value:.1f}")
    if name.startswith("error_"):
        return Figure(name=f"Mean error of {name.removeprefix('error_')}", value=f"{value:.2g}")
    return Figure(name=name.replace("_", " ").capitalize(), value=f"{value:.0f}")


def _say(report: BaseModel) -> None:
    print(report.model_dump_json(), flush=True)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # The parent never writes, so this returns when it has gone.
    os._exit(1)


if __name__ == "__main__":
    os.nice(_LOWEST_PRIORITY)  # Before the slow imports, and before any thread that would not inherit it.
    Thread(target=_end_with_parent, daemon=True).start()
    try:
        _say(_train(*sys.argv[1:]))
    except InputError as error:
        _say(Failed(error=str(error)))
