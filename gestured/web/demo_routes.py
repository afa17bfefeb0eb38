"""The routes that are never switched off: what the page is allowed to do, and how each gesture looks."""

import asyncio
from typing import get_args

from aiohttp import web

from gestured.motion.names import check_name
from gestured.protocol.messages import Shape
from gestured.simulation import REPERTOIRE
from gestured.teaching.folders import Folders
from gestured.teaching.lesson_store import simulated_movements
from gestured.teaching.takes import LABELS_FILE
from gestured.web.context import CONTEXT
from gestured.web.figures import pinch_figure, simulated_figure, taught_figure
from gestured.web.replies import reply

routes = web.RouteTableDef()


@routes.get("/api/page")
async def page(request: web.Request) -> web.Response:
    settings = request.app[CONTEXT].settings
    repertoire = {
        gesture: [{"name": name, "low": low, "high": high} for name, (low, high) in known.parameters.items()]
        for gesture, known in REPERTOIRE.items()
    }
    allowed = {"teaching": settings.teaching, "setup": settings.setup}
    return reply({**allowed, "repertoire": repertoire, "shapes": get_args(Shape)})


@routes.get("/api/movements")
async def movements(_: web.Request) -> web.Response:
    return reply(await asyncio.to_thread(simulated_movements, Folders.of_this_user().takes))


@routes.get("/api/figures/gestures/{name}")
async def gesture_figure(request: web.Request) -> web.Response:
    """The gesture as it was taught here, or else as the simulated person makes it, or else null."""
    name, figure = check_name(request.match_info["name"]), None
    folders = Folders.of_this_user(request.app[CONTEXT].models)
    if (folders.models / f"{name}.json").exists():
        figure = await asyncio.to_thread(taught_figure, folders.takes / name / LABELS_FILE)
    if figure is None and name in REPERTOIRE:
        figure = await asyncio.to_thread(simulated_figure, name)
    return reply(figure and figure._asdict())


@routes.get("/api/figures/pinch")
async def pinch(_: web.Request) -> web.Response:
    return reply((await asyncio.to_thread(pinch_figure))._asdict())
