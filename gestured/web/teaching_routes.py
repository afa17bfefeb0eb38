"""Teaching from the page. A WebSocket tells it the state, and its requests change that."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ConfigDict
from pydantic_core import to_json

from gestured.errors import InputError
from gestured.motion.body import POINTS
from gestured.motion.labels import Take
from gestured.motion.names import check_name
from gestured.support.documents import Checked
from gestured.teaching import catalog, lesson_store
from gestured.teaching.folders import Folders
from gestured.teaching.lesson import FEWEST_TAKES, MOST_TAKES, described_lesson
from gestured.teaching.question import Answer, Question
from gestured.teaching.service import TeachingService
from gestured.teaching.takes import TakeFolder, revision
from gestured.teaching.trainer import saved_result
from gestured.web.context import CONTEXT
from gestured.web.replies import read, reply

_routes = web.RouteTableDef()

_SERVICE = web.AppKey("teaching", TeachingService)
#: The files are read again this often, since a terminal can change them too.
_LOOK_EVERY_S = 1.0
_PATIENCE_S = 20.0
_REVIEW_FRAMES = 40
#: A picture shows the pose this long after the stroke, when the fingers have come to rest.
_SETTLED_S = 0.2


class _Answered(Checked):
    answers: tuple[Answer, ...] = ()


class _Begin(_Answered):
    """Its other keys describe the lesson."""

    model_config = ConfigDict(extra="allow")


class _Train(_Answered):
    revision: str | None = None


class _Keep(Checked):
    take: str
    kept: bool


def add_to(site: web.Application) -> None:
    context = site[CONTEXT]
    site[_SERVICE] = TeachingService(Folders.of_this_user(context.models), context.messages, context.control)
    site.middlewares.append(_pass_questions_on)
    site.on_shutdown.append(lambda _: site[_SERVICE].stop())
    site.add_routes(_routes)


@web.middleware
async def _pass_questions_on(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The page asks the user, and repeats the request with the answer added to `answers`."""
    try:
        return await handler(request)
    except Question as question:
        return reply({"error": str(question), "choices": question.choices}, web.HTTPConflict.status_code)


@_routes.get("/api/teaching")
async def watch(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(heartbeat=_PATIENCE_S, compress=False, max_msg_size=1024)
    await socket.prepare(request)
    async with request.app[_SERVICE].watch() as changed:
        sending = asyncio.create_task(_send_states(request.app[_SERVICE], changed, socket))
        try:
            async for _ in socket:
                pass
        finally:
            sending.cancel()
    return socket


@_routes.post("/api/teaching/stop")
async def stop(request: web.Request) -> web.Response:
    await request.app[_SERVICE].stop()
    return reply()


@_routes.post("/api/lessons")
async def record(request: web.Request) -> web.Response:
    asked = await read(request, _Begin)
    lesson = described_lesson(asked.model_extra or {})
    await request.app[_SERVICE].record(lesson, asked.answers)
    return reply({"name": lesson.name})


@_routes.get("/api/lessons/{name}")
async def review(request: web.Request) -> web.Response:
    return await asyncio.to_thread(_review, request.app[_SERVICE].folders, request.match_info["name"])


@_routes.post("/api/lessons/{name}/keep")
async def keep(request: web.Request) -> web.Response:
    choice, root = await read(request, _Keep), request.app[_SERVICE].folders.takes
    name = request.match_info["name"]
    return await _change(request, lambda: TakeFolder.open(root, name).keep(choice.take, choice.kept))


@_routes.post("/api/lessons/{name}/train")
async def train(request: web.Request) -> web.Response:
    asked = await read(request, _Train)
    await request.app[_SERVICE].train(request.match_info["name"], asked.revision, asked.answers)
    return reply()


@_routes.post("/api/lessons/{name}/{action:clear|bring-back}")
async def move_takes(request: web.Request) -> web.Response:
    answers, root = (await read(request, _Answered)).answers, request.app[_SERVICE].folders.takes
    action = lesson_store.clear if request.match_info["action"] == "clear" else lesson_store.bring_back
    return await _change(request, partial(action, root, request.match_info["name"], answers))


@_routes.post("/api/gestures/{name}/{action:remove|restore}")
async def move_model(request: web.Request) -> web.Response:
    answers, folders = (await read(request, _Answered)).answers, request.app[_SERVICE].folders
    action = catalog.remove if request.match_info["action"] == "remove" else catalog.restore
    reload = request.app[CONTEXT].control.reload
    return await _change(request, partial(action, folders, request.match_info["name"], answers, reload))


async def _change(request: web.Request, change: Callable[[], object]) -> web.Response:
    await request.app[_SERVICE].change(change)
    return reply()


async def _send_states(
    service: TeachingService, changed: asyncio.Event, socket: web.WebSocketResponse
) -> None:
    sent = b""
    with suppress(ConnectionError):
        while True:
            changed.clear()
            state = {"work": service.work, "problem": service.problem, "gestures": list[catalog.Entry]()}
            if not state["work"]:  # During a lesson the list is not shown, and would delay the cues.
                try:
                    state["gestures"] = await asyncio.to_thread(catalog.entries, service.folders)
                except InputError as error:
                    state["problem"] = str(error)
            if (text := to_json(state)) != sent:
                await socket.send_str((sent := text).decode())
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), _LOOK_EVERY_S)


def _review(folders: Folders, name: str) -> web.Response:
    # The revision is read before the takes, so that any change in between makes it stale.
    seen = revision(folders.takes / check_name(name))
    takes = TakeFolder.open(folders.takes, name)
    listed = sorted(takes.kept + takes.dropped, key=lambda take: (not take.labels, take.name))
    return reply(
        {
            "lesson": takes.lesson,
            "revision": seen,
            "folder": takes.folder,
            "fewest": FEWEST_TAKES,
            "most": MOST_TAKES,
            "result": saved_result(takes, folders),
            "points": POINTS,
            "takes": [_outline(take) | {"kept": take in takes.kept} for take in listed],
        }
    )


def _outline(take: Take) -> dict[str, object]:
    """Enough of a take to draw and replay its stroke."""
    label = take.labels[0] if take.labels else None
    shown = take.recording.between(label.start, label.end + _SETTLED_S) if label else take.recording
    return {
        "name": take.name,
        "theta": dict(label.theta) if label else None,
        "seconds": label.end - label.start if label else float(shown.t[-1] - shown.t[0]),
        "frames": shown.points[:: -(len(shown) // _REVIEW_FRAMES + 1)][::-1].round(3).tolist(),
    }
