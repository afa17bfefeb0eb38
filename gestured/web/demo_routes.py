"""What the page may always do: learn what it is allowed, and direct the simulated person."""

import asyncio
from typing import get_args

from aiohttp import web
from pydantic import JsonValue, RootModel

from gestured.protocol.messages import Shape
from gestured.simulation import REPERTOIRE
from gestured.web.context import CONTEXT
from gestured.web.replies import read, reply

routes = web.RouteTableDef()


@routes.get("/api/page")
async def page(request: web.Request) -> web.Response:
    settings = request.app[CONTEXT].settings
    repertoire = {
        gesture: [{"name": name, "low": low, "high": high} for name, (low, high) in known.parameters.items()]
        for gesture, known in REPERTOIRE.items()
    }
    return reply(
        {
            "teaching": settings.teaching,
            "setup": settings.setup,
            "repertoire": repertoire,
            "shapes": get_args(Shape),
        }
    )


@routes.post("/api/perform")
async def perform(request: web.Request) -> web.Response:
    wish = await read(request, RootModel[dict[str, JsonValue]])
    await asyncio.to_thread(request.app[CONTEXT].control.tell_source, "perform", wish.root)
    return reply()
