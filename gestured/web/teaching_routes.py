"""Teaching from the page."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager

from aiohttp import web

from gestured.documents import Checked
from gestured.errors import InputError
from gestured.motion.body import POINTS
from gestured.motion.labels import Take
from gestured.teaching.folders import taught_takes
from gestured.teaching.lesson import Lesson
from gestured.teaching.session import record_takes
from gestured.teaching.takes import TakeFolder, lesson_names
from gestured.teaching.trainer import NameTaken, check_name_is_free, train_and_use
from gestured.web.context import CONTEXT
from gestured.web.replies import ask_first, read, reply, stream

routes = web.RouteTableDef()

#: Time for a recording that the page has just left to notice that, and stop.
_HANDOVER_S = 4.0
_REVIEW_FRAMES = 40


class _Keep(Checked):
    take: str
    kept: bool


class _Train(Checked):
    overwrite: bool = False


@routes.get("/api/lessons")
async def lessons(_: web.Request) -> web.Response:
    return reply(lesson_names(taught_takes()))


@routes.post("/api/lessons")
async def begin(request: web.Request) -> web.Response:
    lesson = await read(request, Lesson)
    async with _alone(request):
        return reply(_summary(await asyncio.to_thread(TakeFolder.begin, taught_takes(), lesson)))


@routes.get("/api/lessons/{name}")
async def review(request: web.Request) -> web.Response:
    return reply(_summary(await _takes(request)))


@routes.post("/api/lessons/{name}/keep")
async def keep(request: web.Request) -> web.Response:
    choice = await read(request, _Keep)
    async with _alone(request):
        takes = await _takes(request)
        await asyncio.to_thread(takes.keep, choice.take, choice.kept)
    return reply()


@routes.post("/api/lessons/{name}/record")
async def record(request: web.Request) -> web.StreamResponse:
    context = request.app[CONTEXT]

    async def cues(takes: TakeFolder) -> AsyncGenerator[object, None]:
        async with aclosing(record_takes(takes, context.messages, context.control)) as session:
            async for cue in session:
                yield cue._asdict()

    async with _alone(request):
        return await stream(request, cues(await _takes(request)))


@routes.post("/api/lessons/{name}/train")
async def train(request: web.Request) -> web.StreamResponse:
    context, overwrite = request.app[CONTEXT], (await read(request, _Train)).overwrite
    async with _alone(request):
        takes = await _takes(request)
        try:
            if not overwrite:
                await check_name_is_free(takes.lesson.name, context.models, context.control)
        except NameTaken as error:
            return ask_first(str(error))
        return await stream(
            request, train_and_use(takes, context.models, context.control, overwrite=overwrite)
        )


@asynccontextmanager
async def _alone(request: web.Request) -> AsyncIterator[None]:
    lock = request.app[CONTEXT].teaching
    try:
        await asyncio.wait_for(lock.acquire(), _HANDOVER_S)
    except TimeoutError:
        raise InputError("another window is teaching; finish there first") from None
    try:
        yield
    finally:
        lock.release()


async def _takes(request: web.Request) -> TakeFolder:
    return await asyncio.to_thread(TakeFolder.open, taught_takes(), request.match_info["name"])


def _summary(takes: TakeFolder) -> dict[str, object]:
    listed = sorted(takes.kept + takes.dropped, key=lambda take: (not take.labels, take.name))
    return {
        "lesson": takes.lesson,
        "folder": takes.folder,
        "points": POINTS,
        "takes": [_outline(take) | {"kept": take in takes.kept} for take in listed],
    }


def _outline(take: Take) -> dict[str, object]:
    """Enough of a take to draw and replay its stroke."""
    label = take.labels[0] if take.labels else None
    shown = take.recording.between(label.start, label.end) if label else take.recording
    return {
        "name": take.name,
        "theta": dict(label.theta) if label else None,
        "seconds": label.end - label.start if label else float(shown.t[-1] - shown.t[0]),
        "frames": shown.points[:: len(shown) // _REVIEW_FRAMES + 1].round(3).tolist(),
    }
