"""Runs a coach on the frames of a running daemon. A simulated person is told to follow the cues."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.motion.named_points import points_of
from gestured.protocol.client import AsyncClient
from gestured.protocol.control import Control, NoAnswer
from gestured.protocol.messages import Skeleton
from gestured.simulation import REPERTOIRE
from gestured.teaching.coach import Coach, Cue
from gestured.teaching.lesson import Lesson
from gestured.teaching.takes import TakeFolder

_SILENCE_S = 2.0
#: About how long one of the simulated person's everyday movements lasts.
_EVERYDAY_S = 4


async def record_takes(takes: TakeFolder, endpoint: str, control: Control) -> AsyncGenerator[Cue, None]:
    """Yield each new cue until the lesson has all its takes, and repeat the cue while nothing changes."""
    simulated = (await asyncio.to_thread(control.status)).source == "simulator"
    movement = _simulated_movement(takes.lesson) if simulated else None
    coach = Coach(takes)
    cue = coach.cue
    try:
        if movement:
            await _perform(control, gesture="rest", auto=False)
        with AsyncClient(endpoint, topics=[Skeleton.family], on_trouble=lambda _: None) as client:
            while cue.phase != "done":
                yield cue
                before, cue = cue, await _next_cue(coach, client)
                if movement and (wish := _wish(movement, before, cue)):
                    await _perform(control, **wish)
        yield cue
    finally:
        if movement:
            with suppress(NoAnswer):
                await _perform(control, auto=True)


def _simulated_movement(lesson: Lesson) -> str:
    """The movement that stands for this lesson: its namesake, or else the first with its parameters."""
    fitting = [name for name, known in REPERTOIRE.items() if set(known.parameters) == lesson.parameter_names]
    if not fitting:
        choices = "; ".join(f"{', '.join(g.parameters)} ({n})" for n, g in REPERTOIRE.items() if g.parameters)
        raise InputError(f"the simulated person can only perform these parameters: {choices}")
    return lesson.name if lesson.name in fitting else fitting[0]


async def _next_cue(coach: Coach, client: AsyncClient) -> Cue:
    """Also returns an unchanged cue now and then, so that a caller notices when its reader has gone."""
    before, deadline = coach.cue, asyncio.get_running_loop().time() + _SILENCE_S
    while coach.cue == before and asyncio.get_running_loop().time() < deadline:
        frames: list[Frame] = []
        while isinstance(message := await client.receive(0 if frames else _SILENCE_S), Skeleton):
            frames.append(Frame(message.t, points_of(message.points), message.person))
        if frames:
            await asyncio.to_thread(coach.push, frames)  # The end of a take waits for the disk.
        else:
            coach.lose()
    return coach.cue


def _wish(movement: str, before: Cue, cue: Cue) -> dict[str, Any] | None:
    if cue.phase == "other":
        due = cue.seconds_left // _EVERYDAY_S != before.seconds_left // _EVERYDAY_S
        return {"gesture": "everyday"} if due else None
    if cue.phase == before.phase:
        return None
    if cue.phase == "go":
        return {"gesture": movement, "theta": cue.theta, "hold_s": 60}
    return {"gesture": "rest"} if before.phase == "go" else None


async def _perform(control: Control, **wish: Any) -> None:
    await asyncio.to_thread(control.tell_source, "perform", wish)
