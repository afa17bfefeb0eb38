"""The job of the training process."""

from typing import NamedTuple

from gestured.support.processes.link import Link
from gestured.support.processes.system import lower_priority
from gestured.teaching.folders import Folders
from gestured.teaching.result import Result

#: The share of the work that is training itself.
_TRAINING = 0.9


class Step(NamedTuple):
    what: str
    fraction: float


class Trained(NamedTuple):
    #: The text of the model's file.
    model: str
    result: Result


def train_gesture(folders: Folders, name: str, link: Link) -> None:
    lower_priority()  # Before the slow imports, and before any thread that would not inherit it.
    from gestured.teaching.assessment import assess
    from gestured.teaching.takes import TakeFolder
    from gestured.training.train import train

    def report(what: str, fraction: float) -> None:
        link.send(Step(what=what, fraction=_TRAINING * fraction))

    takes = TakeFolder.open(folders.takes, name)
    models, notes = train(takes.kept, gestures=[name], mirror=takes.lesson.mirror, report=report)
    report("trying it beside the other gestures", 1.0)
    result = assess(models[name], notes, takes, folders)
    link.send(Trained(model=models[name].model_dump_json(), result=result))
