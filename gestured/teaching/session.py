"""Runs a coach on the frames of a running daemon. A simulated person is told to follow the cues."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.motion.named_points import points_of
from gestured.protocol.client import AsyncClient
from gestured.protocol.control import Control, NoAnswer
from gestured.protocol.messages import Skeleton, Status
from gestured.teaching.coach import Coach, Cue
from gestured.teaching.lesson import Lesson
from gestured.teaching.simulated import movement_for, simulator_request
from gestured.teaching.takes import TakeFolder
from gestured.teaching.threads import uninterrupted

#: The daemon sends its status every second, whatever its tracker does.
_SILENCE_S = 5.0
#: The simulator's answer comes behind whatever frames a busy daemon has yet to recognise.
_SIMULATOR_PATIENCE_S = 30.0


def for_source(lesson: Lesson, source: str) -> Lesson:
    """The lesson as it will be recorded from this source. Refuses one that the simulator cannot perform."""
    movement = movement_for(lesson) if source == "simulator" else None
    return lesson.model_copy(update={"source": source, "movement": movement})


async def record_takes(takes: TakeFolder, endpoint: str, control: Control) -> AsyncGenerator[Cue, None]:
    """Yield each new cue until the lesson has all its takes. Closing this early loses no saved take."""
    lesson, coach = takes.lesson, Coach(takes)
    cue, patient = coach.cue, Control(control.path, timeout_s=_SIMULATOR_PATIENCE_S)
    simulator = (await asyncio.to_thread(patient.status)).simulator
    try:
        with AsyncClient(
            endpoint, topics=[Skeleton.family, Status.family], on_trouble=lambda _: None
        ) as feed:
            yield cue
            while cue.phase != "done":
                before, cue = cue, await _next_cue(coach, feed, lesson)
                if cue != before:
                    yield cue
                    if lesson.movement and (asked := simulator_request(lesson, before, cue)):
                        await asyncio.to_thread(patient.tell_source, "perform", asked)
    finally:
        await uninterrupted(coach.finish)
        if simulator:
            with suppress(NoAnswer, InputError):
                await asyncio.to_thread(control.tell_source, "perform", {"auto": simulator.auto})


async def _next_cue(coach: Coach, feed: AsyncClient, lesson: Lesson) -> Cue:
    frames: list[Frame] = []
    message = await feed.receive(_SILENCE_S)
    if message is None:
        return await _interrupted(coach, "The daemon is not answering")
    while message:
        if isinstance(message, Skeleton):
            frames.append(Frame(message.t, points_of(message.points), message.person))
        elif isinstance(message, Status) and message.source != lesson.source:
            raise InputError(f"the daemon's source has changed to {message.source}; the takes are kept")
        message = await feed.receive(0)
    cue = await uninterrupted(coach.push, frames)  # The end of a take waits for the disk.
    if not all(status.is_tracking for status in feed.statuses.values()):
        return await _interrupted(coach, "Waiting for the tracker")
    return cue


async def _interrupted(coach: Coach, instruction: str) -> Cue:
    await uninterrupted(coach.lose)
    return coach.cue if coach.cue.phase == "done" else coach.cue._replace(instruction=instruction)
