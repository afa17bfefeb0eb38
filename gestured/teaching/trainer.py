"""Train a taught gesture in a process of low priority, and put it to use."""

import asyncio
from collections.abc import AsyncGenerator
from functools import partial
from pathlib import Path

from gestured.errors import InputError
from gestured.processes.process import Down, Process
from gestured.protocol.control import Control
from gestured.storage import write_atomically
from gestured.teaching.folders import taught_models
from gestured.teaching.lesson import FEWEST_TAKES
from gestured.teaching.reports import Step, Trained
from gestured.teaching.takes import TakeFolder
from gestured.teaching.worker import train_gesture

_LOOK_EVERY_S = 0.05


class NameTaken(InputError):
    """Going on would replace a gesture, and nobody has agreed to that."""


async def check_name_is_free(name: str, models: Path | None, control: Control) -> None:
    running = (await asyncio.to_thread(control.status)).gestures
    if name in running or _model_path(name, models).exists():
        raise NameTaken(f"there is already a gesture named {name}")


async def train_and_use(
    takes: TakeFolder, models: Path | None, control: Control, *, overwrite: bool
) -> AsyncGenerator[Step | Trained, None]:
    """Yield progress, and last the result, once the daemon runs it. Closing this stops the training."""
    name = takes.lesson.name
    if len(takes.labels) < FEWEST_TAKES:
        raise InputError(f"{name} has {len(takes.labels)} takes, and training needs at least {FEWEST_TAKES}")
    if not overwrite:
        await check_name_is_free(name, models, control)
    yield Step(what="starting", fraction=0.0)
    worker = Process("training", partial(train_gesture, takes.labels_path, name, takes.lesson.mirror))
    try:
        while True:
            for report in worker.receive():
                match report:
                    case Step():
                        yield report
                    case Trained():
                        await _use(name, report.model, _model_path(name, models), control, overwrite)
                        yield report
                        return
                    case Down(reason, refused):
                        raise InputError(reason if refused else f"{reason}; the takes are kept")
            await asyncio.sleep(_LOOK_EVERY_S)
    finally:
        worker.kill()
        await asyncio.to_thread(worker.wait)


async def _use(name: str, model: str, path: Path, control: Control, overwrite: bool) -> None:
    await asyncio.to_thread(write_atomically, path, model + "\n", overwrite=overwrite)
    if name not in (await asyncio.to_thread(control.reload))["gestures"]:
        raise InputError(f"{path} is saved, but the daemon loads its models from another folder")


def _model_path(name: str, models: Path | None) -> Path:
    return (models or taught_models()) / f"{name}.json"
