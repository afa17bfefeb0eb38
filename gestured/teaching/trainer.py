"""Train a taught gesture in a process of low priority, and put it to use."""

import asyncio
import hashlib
from contextlib import suppress
from functools import partial
from typing import Literal

from gestured.errors import InputError
from gestured.model.file import model_path
from gestured.protocol.control import Control
from gestured.support.documents import Checked, read_document
from gestured.support.processes.process import Down, Process
from gestured.support.reporting import Report
from gestured.support.storage import write_atomically
from gestured.teaching import catalog
from gestured.teaching.folders import Folders
from gestured.teaching.lesson import FEWEST_TAKES
from gestured.teaching.question import Answers, ask
from gestured.teaching.result import Result
from gestured.teaching.takes import TakeFolder, revision
from gestured.teaching.threads import uninterrupted
from gestured.teaching.wording import counted
from gestured.teaching.worker import Step, Trained, train_gesture

_LOOK_EVERY_S = 0.05
_RESULT_FILE = "result.json"


class _Saved(Checked):
    """A result holds for as long as the takes and the model are those that it came from."""

    format: Literal[1] = 1
    takes: str
    model: str
    result: Result


def check_trainable(takes: TakeFolder, folders: Folders, answers: Answers) -> None:
    name, count = takes.lesson.name, len(takes.labels)
    if count < FEWEST_TAKES:
        raise InputError(f"{name} has {counted(count, 'take')}, and training needs at least {FEWEST_TAKES}")
    if not takes.has_other_movement:
        ask(
            f"{name} has no take of other movement, so it may fire by itself, and false alarms cannot be "
            "measured. Recording one takes 15 seconds.",
            {"unmeasured": "Train without it"},
            answers,
        )
    catalog.ask_to_replace(folders, name, answers)


def saved_result(takes: TakeFolder, folders: Folders) -> Result | None:
    """The last training's result, if the gesture in use was trained on exactly these takes."""
    with suppress(InputError, OSError):
        saved = read_document(takes.folder / _RESULT_FILE, _Saved, "result")
        model = model_path(folders.models, takes.lesson.name).read_bytes()
        if saved and (saved.takes, saved.model) == (revision(takes.folder), _digest(model)):
            return saved.result
    return None


async def train_and_use(takes: TakeFolder, folders: Folders, control: Control, report: Report) -> Result:
    """Returns once the daemon runs the gesture. Cancelling this stops the training."""
    worker = Process("training", partial(train_gesture, folders, takes.lesson.name))
    try:
        while True:
            for said in worker.receive():
                match said:
                    case Step():
                        report(said.what, said.fraction)
                    case Trained():
                        await uninterrupted(_use, said, takes, folders, control)
                        return said.result
                    case Down(reason, refused):
                        raise InputError(reason if refused else f"{reason}; the takes are kept")
            await asyncio.sleep(_LOOK_EVERY_S)
    finally:
        worker.kill()
        await asyncio.to_thread(worker.wait)


def _use(trained: Trained, takes: TakeFolder, folders: Folders, control: Control) -> None:
    model = f"{trained.model}\n".encode()
    saved = _Saved(takes=revision(takes.folder), model=_digest(model), result=trained.result)
    write_atomically(takes.folder / _RESULT_FILE, saved.model_dump_json(indent=2) + "\n", overwrite=True)
    catalog.install(folders, takes.lesson.name, model, control.reload)


def _digest(model: bytes) -> str:
    return hashlib.sha256(model).hexdigest()
