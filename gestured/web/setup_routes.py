"""The installer's controls: gestures on and off, sensitivity, a snapshot, and the screen's calibration."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from aiohttp import web
from pydantic import Field

from gestured.documents import Checked
from gestured.errors import InputError
from gestured.motion.body import Arm
from gestured.motion.named_points import points_of
from gestured.motion.snapshot import write_snapshot
from gestured.screen.file import save_screen
from gestured.screen.geometry import ray_origin
from gestured.storage import explaining_write_errors
from gestured.web.context import CONTEXT
from gestured.web.replies import ask_first, read, reply

routes = web.RouteTableDef()


class _Switch(Checked):
    gesture: str
    on: bool


class _Sensitivity(Checked):
    value: float


class _Mark(Checked):
    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)
    arm: Arm
    points: dict[str, Annotated[list[Annotated[float, Field(ge=-1e3, le=1e3)]], Field(max_length=3)]]
    azimuth_deg: float = Field(ge=-180, le=180)
    elevation_deg: float = Field(ge=-90, le=90)


class _Calibration(Checked):
    width_m: float = Field(ge=0.05, le=100)
    height_m: float = Field(ge=0.05, le=100)
    marks: list[_Mark] = Field(max_length=50)
    overwrite: bool = False


@routes.post("/api/enable")
async def enable(request: web.Request) -> web.Response:
    switch = await read(request, _Switch)
    await asyncio.to_thread(request.app[CONTEXT].control.enable, switch.gesture, switch.on)
    return reply()


@routes.post("/api/sensitivity")
async def set_sensitivity(request: web.Request) -> web.Response:
    sensitivity = await read(request, _Sensitivity)
    await asyncio.to_thread(request.app[CONTEXT].control.set_sensitivity, sensitivity.value)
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


@routes.post("/api/screen")
async def calibrate(request: web.Request) -> web.Response:
    context, asked = request.app[CONTEXT], await read(request, _Calibration)
    if context.screen_file.exists() and not asked.overwrite:
        return ask_first("the screen is already calibrated")
    result = await asyncio.to_thread(_fit_and_save, asked, context.screen_file)
    await asyncio.to_thread(context.control.reload)
    return reply(result)


@routes.post("/api/screen/forget")
async def forget(request: web.Request) -> web.Response:
    context = request.app[CONTEXT]
    with explaining_write_errors(context.screen_file):
        context.screen_file.unlink(missing_ok=True)
    await asyncio.to_thread(context.control.reload)
    return reply()


def _fit_and_save(asked: _Calibration, path: Path) -> dict[str, object]:
    from gestured.screen.fit import Sighting, fit_screen  # SciPy is slow to import, and rarely needed here.

    sightings = []
    for mark in asked.marks:
        origin = ray_origin(points_of(mark.points), mark.arm)
        if origin is None:
            raise InputError("calibration needs a source that tracks a shoulder or a wrist in 3-D")
        sightings.append(Sighting(mark.x, mark.y, origin, mark.azimuth_deg, mark.elevation_deg))
    fit = fit_screen(sightings, asked.width_m, asked.height_m)
    save_screen(path, fit.screen, overwrite=asked.overwrite)
    return fit._asdict()
