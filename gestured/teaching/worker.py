"""The job of the training process."""

from pathlib import Path

from gestured.processes.link import Link
from gestured.processes.system import lower_priority
from gestured.teaching.reports import Figure, Step, Trained


def train_gesture(labels: Path, gesture: str, mirror: bool, link: Link) -> None:
    lower_priority()  # Before the slow imports, and before any thread that would not inherit it.
    from gestured.motion.labels_file import read_takes
    from gestured.training.train import train

    def report(what: str, fraction: float) -> None:
        link.send(Step(what=what, fraction=fraction))

    training = train(read_takes(labels), gestures=[gesture], mirror=mirror, report=report)
    model = training.models[gesture]
    figures = [_figure(name, value) for name, value in model.cross_validation.items()]
    link.send(Trained(model=model.model_dump_json(), figures=figures, notes=list(training.notes)))


def _figure(name: str, value: float) -> Figure:
    if name == "recall":
        return Figure(name="Recognised", value=f"{value:.0%}")
    if name == "other_minutes":
        return Figure(name="Minutes of other movement", value=f"{value:.1f}")
    if name.startswith("error_"):
        return Figure(name=f"Mean error of {name.removeprefix('error_')}", value=f"{value:.2g}")
    return Figure(name=name.replace("_", " ").capitalize(), value=f"{value:.0f}")
