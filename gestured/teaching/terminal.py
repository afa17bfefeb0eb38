"""Teaching in a terminal. Prompts go to standard error, and the result to standard output."""

import sys
from collections.abc import Callable
from contextlib import aclosing
from typing import TypeVar

import typer

from gestured.errors import InputError
from gestured.motion.labels import Take
from gestured.protocol.control import Control
from gestured.protocol.messages import Status
from gestured.teaching.coach import Cue
from gestured.teaching.question import Answer, Answers, Question
from gestured.teaching.result import Result
from gestured.teaching.session import record_takes
from gestured.teaching.takes import TakeFolder
from gestured.teaching.wording import quantities

T = TypeVar("T")

_COLOURS = {"go": "green", "other": "green", "waiting": "yellow", "again": "red"}
#: The option that gives each answer beforehand.
_OPTIONS = {"add": "--add", "afresh": "--afresh", "replace": "--force", "yes": "--force"}


async def prompt_takes(takes: TakeFolder, endpoint: str, control: Control) -> None:
    shown = None
    async with aclosing(record_takes(takes, endpoint, control)) as cues:
        async for cue in cues:
            if (line := _prompt(cue)) != shown:
                # The bell tells a teacher who is not watching the terminal when to start and stop.
                bell = "\a" if cue.phase in ("go", "relax", "again") and sys.stderr.isatty() else ""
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


def answering(action: Callable[[Answers], T], given: Answers) -> T:
    """Put each question that the action raises to the user. With nobody there, name the options."""
    answers = list(given)
    while True:
        try:
            return action(answers)
        except Question as question:
            if not sys.stdin.isatty():
                options = " or ".join(_OPTIONS[answer] for answer in question.choices)
                raise InputError(f"{question} To go on, pass {options}.") from None
            answers.append(_choose(question))


def outcome(name: str, result: Result, status: Status) -> str:
    on = {other for other, gesture in status.gestures.items() if gesture.enabled}
    if name not in on:
        verdict = f"{name} is trained, but switched off; `gestured tune --on {name}` switches it on"
    else:
        verdict = f"{name} is switched on, but is not reliable yet" if result.poor else f"{name} is in use"
    figures = [f"  {figure.name}: {figure.value}" for figure in result.figures]
    collisions = [text for other, text in result.collisions.items() if other in on]
    lines = [f"{verdict}. On takes held out from training:", *figures, *result.advice, *collisions]
    return "\n".join([*lines, *result.notes])


def _choose(question: Question) -> Answer:
    numbered = {str(number): answer for number, answer in enumerate(question.choices, 1)}
    typer.echo(str(question), err=True)
    for number, answer in numbered.items():
        typer.echo(f"{number:>3}  {question.choices[answer]}", err=True)
    typed = typer.prompt("Its number (Enter cancels)", default="", show_default=False, err=True).strip()
    if not typed:
        raise typer.Abort
    return numbered.get(typed) or _choose(question)


def _prompt(cue: Cue) -> str:
    countdown = f" {cue.seconds_left}" if cue.phase == "countdown" else ""
    take = [] if cue.theta is None else [f"Take {cue.take} of {cue.wanted}", quantities(cue.theta)]
    tick = "Saved. " if cue.phase == "relax" else ""
    return "  ".join(filter(None, (*take, tick + cue.instruction + countdown, cue.remark)))


def _describe(take: Take) -> str:
    strokes = [f"{label.end - label.start:.1f} s  {quantities(label.theta)}" for label in take.labels]
    return "; ".join(strokes) or "other movement"
