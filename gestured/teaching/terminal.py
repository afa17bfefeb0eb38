"""Teaching in a terminal. Prompts go to standard error, and the result to standard output."""

import sys
from collections.abc import Mapping
from contextlib import aclosing
from pathlib import Path

import typer

from gestured.errors import InputError
from gestured.motion.labels import Take
from gestured.protocol.control import Control
from gestured.reporting import Report
from gestured.teaching.coach import Cue
from gestured.teaching.reports import Step
from gestured.teaching.session import record_takes
from gestured.teaching.takes import TakeFolder
from gestured.teaching.trainer import train_and_use

_COLOURS = {"go": "green", "other": "green", "waiting": "yellow"}


async def prompt_takes(takes: TakeFolder, endpoint: str, control: Control) -> None:
    shown = None
    async with aclosing(record_takes(takes, endpoint, control)) as cues:
        async for cue in cues:
            if (line := _prompt(cue)) != shown:
                # The bell tells a teacher who is not watching the terminal when to start and stop.
                bell = "\a" if cue.phase in ("go", "relax") and sys.stderr.isatty() else ""
                typer.secho(bell + line, err=True, fg=_COLOURS.get(cue.phase), bold=cue.phase == "go")
                shown = line


def review(takes: TakeFolder) -> bool:
    """List the takes and drop those that the teacher names. True if any was dropped."""
    listed = list(takes.kept)
    for number, take in enumerate(listed, 1):
        typer.echo(f"{number:3}  {take.name}  {_describe(take)}", err=True)

    def chosen(answer: str) -> list[Take]:
        numbered = {str(number): take for number, take in enumerate(listed, 1)}
        try:
            return [numbered[word] for word in answer.replace(",", " ").split()]
        except KeyError:
            raise typer.BadParameter(f"give numbers from 1 to {len(listed)}") from None

    question = "Numbers of takes to drop and make again (Enter trains)"
    dropped = typer.prompt(question, default="", show_default=False, value_proc=chosen, err=True)
    for take in dropped:
        takes.keep(take.name, False)
    return bool(dropped)


async def train(
    takes: TakeFolder,
    models: Path | None,
    control: Control,
    overwrite: bool,
    report: Report,
) -> list[str]:
    """The lines of the result."""
    async with aclosing(train_and_use(takes, models, control, overwrite=overwrite)) as reports:
        async for said in reports:
            if isinstance(said, Step):
                report(said.what, said.fraction)
            else:
                return [*(f"{figure.name}: {figure.value}" for figure in said.figures), *said.notes]
    raise InputError("training gave no result")


def _prompt(cue: Cue) -> str:
    if cue.phase in ("other", "done") or cue.theta is None:
        return cue.instruction
    countdown = f" {cue.seconds_left}" if cue.phase == "countdown" else ""
    remark = cue.remark if cue.phase in ("waiting", "countdown") else ""
    parts = (f"Take {cue.made + 1} of {cue.wanted}", _theta(cue.theta), cue.instruction + countdown, remark)
    return "  ".join(part for part in parts if part)


def _describe(take: Take) -> str:
    strokes = [f"{label.end - label.start:.1f} s  {_theta(label.theta)}" for label in take.labels]
    return "; ".join(strokes) or "other movement"


def _theta(theta: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {value:g}" for name, value in theta.items())
