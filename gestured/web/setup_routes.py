"""The installer's controls: gestures on and off, sensitivity, a snapshot, and the simulated person."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web
from pydantic import JsonValue, RootModel

from gestured.errors import InputError
from gestured.motion.snapshot import write_snapshot
from gestured.screen.box import reach_for
from gestured.support.documents import Checked
from gestured.web.context import CONTEXT
from gestured.web.replies import read, reply

routes = web.RouteTableDef()


class _Switch(Checked):
    gesture: str
    on: bool


class _Sensitivity(Checked):
    value: float


class _Carry(Checked):
    """The places on the screen at which the simulated person takes hold, and lets go."""

    start: tuple[float, float]
    end: tuple[float, float]


@routes.post("/api/enable")
async def enable(request: web.Request) -> web.Response:
    switch = await read(request, _Switch)
    await asyncio.to_thread(request.app[CONTEXT].control.enable, switch.gesture, switch.on)
    return await _reply_with_status(request)


@routes.post("/api/sensitivity")
async def set_sensitivity(request: web.Request) -> web.Response:
    sensitivity = await read(request, _Sensitivity)
    await asyncio.to_thread(request.app[CONTEXT].control.set_sensitivity, sensitivity.value)
    return await _reply_with_status(request)


@routes.post("/api/perform")
async def perform(request: web.Request) -> web.Response:
    performance = await read(request, RootModel[dict[str, JsonValue]])
    await asyncio.to_thread(request.app[CONTEXT].control.tell_source, "perform", performance.root)
    return reply()


@routes.post("/api/carry")
async def carry(request: web.Request) -> web.Response:
    asked = await read(request, _Carry)
    performance = {
        "gesture": "carry",
        "arm": "right",
        "start": reach_for(*asked.start),
        "end": reach_for(*asked.end),
    }
    await asyncio.to_thread(request.app[CONTEXT].control.tell_source, "perform", performance)
    return reply()


@routes.post("/api/preview")
async def preview(request: web.Request) -> web.Response:
    await asyncio.to_thread(request.app[CONTEXT].control.tell_source, "preview")
    return reply()


@routes.post("/api/snapshot")
async def snapshot(request: web.Request) -> web.Response:
    frames = await asyncio.to_thread(request.app[CONTEXT].control.snapshot)
    if not any(frame["points"] for frame in frames):
        raise InputError("nobody was tracked in the last 30 seconds")
    with TemporaryDirectory() as folder:
        path = Path(folder, "snapshot.csv")
        write_snapshot(path, frames)
        return web.Response(body=path.read_bytes(), content_type="text/csv")


async def _reply_with_status(request: web.Request) -> web.Response:
    """By this status's `seq`, the page can ignore older ones that are still on their way to it."""
    return reply(await asyncio.to_thread(request.app[CONTEXT].control.status))
