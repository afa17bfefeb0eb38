"""Screen calibration. The file changes only as the last step, after which nothing can be refused."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

from aiohttp import web
from pydantic import Field

from gestured.errors import InputError
from gestured.motion.body import no_points
from gestured.motion.directions import AZIMUTH, ELEVATION
from gestured.motion.named_points import points_of
from gestured.protocol.client import AsyncClient
from gestured.protocol.control import NoAnswer
from gestured.protocol.messages import Hold, Message, Skeleton, Status
from gestured.screen.calibration_file import save_screen, screen_for
from gestured.screen.calibration_marks import Marks
from gestured.support.documents import Checked
from gestured.support.storage import explaining_write_errors
from gestured.web.context import CALIBRATIONS, CONTEXT
from gestured.web.replies import read, reply, stream
from gestured.web.settings import PageSetup
from gestured.web.simulated_installer import SimulatedInstaller

routes = web.RouteTableDef()

_GESTURE = "point"
_SILENCE_S = 10.0


class _Calibrate(Checked):
    width_m: float = Field(ge=0.05, le=100)
    height_m: float = Field(ge=0.05, le=100)
    two_places: bool = True
    overwrite: bool = False


@routes.get("/api/screen")
async def stored(request: web.Request) -> web.Response:
    context = request.app[CONTEXT]
    status = await asyncio.to_thread(context.control.status)
    screen, problem = screen_for(context.screen_file, status.source)
    return reply({"screen": screen, "problem": problem})


@routes.post("/api/screen")
async def calibrate(request: web.Request) -> web.StreamResponse:
    """Streams a prompt whenever it changes, and last the fit. Closing the connection cancels it."""
    context, asked = request.app[CONTEXT], await read(request, _Calibrate)
    if context.screen_file.exists() and not asked.overwrite:
        return reply({"error": "the screen is already calibrated"}, web.HTTPConflict.status_code)
    status = await asyncio.to_thread(context.control.status)
    _check_can_point(status)
    marks = Marks(asked.two_places)
    request.app[CALIBRATIONS].add(marks)
    try:
        return await stream(request, _calibrate(context, asked, marks, status))
    finally:
        request.app[CALIBRATIONS].discard(marks)


@routes.post("/api/screen/finish")
async def finish(request: web.Request) -> web.Response:
    for marks in request.app[CALIBRATIONS]:
        marks.skip_second_place()
    return reply()


@routes.post("/api/screen/forget")
async def forget(request: web.Request) -> web.Response:
    context = request.app[CONTEXT]
    await asyncio.to_thread(context.control.status)  # If no daemon answers, this raises and the file stays.
    with explaining_write_errors(context.screen_file):
        context.screen_file.unlink(missing_ok=True)
    await asyncio.to_thread(context.control.reload_screen)
    return reply()


async def _calibrate(
    context: PageSetup, asked: _Calibrate, marks: Marks, began: Status
) -> AsyncGenerator[object, None]:
    shown = None
    simulated = SimulatedInstaller(asked.width_m, asked.height_m) if began.simulator else None
    try:
        async with aclosing(_follow(context, marks, began)) as messages:
            async for message in messages:
                prompt = marks.prompt
                if simulated and (performance := simulated.next_request(message, prompt)):
                    await _perform(context, performance)
                # A prompt is repeated with each status, since writing is what notices that the page has gone.
                if prompt != shown or isinstance(message, Status):
                    shown = prompt
                    yield {"prompt": prompt._asdict()}
    finally:
        if began.simulator:
            with suppress(InputError, NoAnswer):  # It may be what ended the calibration.
                await _perform(context, {"stand_x_m": 0, "auto": began.simulator.auto})
    yield {"prompt": None}
    yield {"fit": await asyncio.to_thread(_fit_and_use, context, asked, marks, began)}


async def _follow(context: PageSetup, marks: Marks, began: Status) -> AsyncGenerator[Message, None]:
    """The daemon's messages, each after `marks` has seen it, until the last mark is taken."""
    topics, points = ("hold", "frame", "truth", "status"), no_points()
    with AsyncClient(context.messages, topics=topics, gestures=[_GESTURE]) as client:
        while message := await client.receive(_SILENCE_S):
            match message:
                case Skeleton():
                    points = points_of(message.points)
                case Hold() if not marks.done:
                    marks.follow(message, points)
                case Status():
                    _check_unchanged(message, began)
            if marks.done:
                return
            yield message
    raise InputError("the daemon has stopped answering, so nothing was saved")


async def _perform(context: PageSetup, performance: dict[str, Any]) -> None:
    await asyncio.to_thread(context.control.tell_source, "perform", performance)


def _fit_and_use(context: PageSetup, asked: _Calibrate, marks: Marks, began: Status) -> dict[str, object]:
    from gestured.screen.calibration_fit import fit_screen  # SciPy is slow to import, and rarely needed here.

    fit = fit_screen(marks.sightings, asked.width_m, asked.height_m)
    _check_unchanged(context.control.status(), began)
    save_screen(context.screen_file, fit.screen, began.source, overwrite=asked.overwrite)
    context.control.reload_screen()
    return fit._asdict()


def _check_can_point(status: Status) -> None:
    point = status.gestures.get(_GESTURE)
    if not status.is_tracking:
        raise InputError("calibration needs the tracker, which gives no frames; the live view says why")
    if not (point and point.holds and {AZIMUTH, ELEVATION} <= {each.name for each in point.parameters}):
        raise InputError(f"calibration needs a gesture “{_GESTURE}” that is held and carries a direction")
    if not point.enabled:
        raise InputError(f"calibration needs the gesture “{_GESTURE}”; switch it on in the live view")
    if any(name.endswith(".z") for name in point.missing):
        raise InputError("calibration needs a source that tracks in 3-D")


def _check_unchanged(status: Status, began: Status) -> None:
    """Refuse to go on after the tracker was lost. It may have been moved, which spoils the earlier marks."""
    same = all(getattr(status, key) == getattr(began, key) for key in ("run", "source", "restarts"))
    if not (same and status.is_tracking):
        raise InputError("the tracker was lost or restarted, so nothing was saved; start again")
    _check_can_point(status)
