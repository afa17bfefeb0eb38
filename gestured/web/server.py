"""The server of the page, and of the installer's own app."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from aiohttp import web

from gestured.errors import InputError
from gestured.protocol.endpoints import Address
from gestured.support.documents import MAX_DOCUMENT_BYTES
from gestured.web import app_routes, demo_routes, screen_routes, setup_routes, teaching_routes
from gestured.web.context import CALIBRATIONS, CONTEXT, READERS, STATIC
from gestured.web.events import events
from gestured.web.guard import EVENTS_PATH, add_content_policy, add_headers, guard
from gestured.web.replies import explain_refusals
from gestured.web.settings import SITES, PageSetup

_SHUTDOWN_S = 0.2

#: Is given the addresses that are being served, by the name of their setting.
Attend = Callable[[dict[str, Address]], Awaitable[None]]


def serve(context: PageSetup, attend: Attend) -> None:
    """Listen on the settings' addresses, then await `attend`, and serve until that returns."""
    # ZeroMQ needs this kind of loop, which is not the default on Windows.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(_serve(context, attend))


def _site(context: PageSetup, address: Address) -> web.Application:
    """What both sites have: the guard, the WebSocket and gestured.js."""
    middlewares = [guard(context.settings, address), explain_refusals]
    site = web.Application(middlewares=middlewares, client_max_size=MAX_DOCUMENT_BYTES)
    site[CONTEXT] = context
    site.on_response_prepare.append(add_headers)
    site.add_routes([web.get(EVENTS_PATH, events), *app_routes.script_routes])
    return site


def _page(context: PageSetup, address: Address) -> web.Application:
    site = _site(context, address)
    site.on_response_prepare.append(add_content_policy)
    site.add_routes([web.get("/", _index), web.static("/static", STATIC), *demo_routes.routes])
    # What is switched off has no route, so there is no check to forget.
    if context.settings.setup:
        site[CALIBRATIONS] = set()
        site.add_routes([*setup_routes.routes, *screen_routes.routes])
    if context.settings.teaching:
        teaching_routes.add_to(site)
    return site


def _app(context: PageSetup, address: Address) -> web.Application:
    assert context.settings.app
    # Without `setup`, its pages are sent no camera pictures.
    site = _site(context._replace(settings=context.settings.model_copy(update={"setup": False})), address)
    site.add_routes([app_routes.folder_route(context.settings.app)])
    return site


async def _index(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _serve(context: PageSetup, attend: Attend) -> None:
    taken, readers = {}, set[web.WebSocketResponse]()
    async with AsyncExitStack() as cleanup:
        for setting, address in context.settings.addresses().items():
            site = (_page if setting == "listen" else _app)(context, address)
            site[READERS] = readers
            runner = web.AppRunner(site, access_log=None, shutdown_timeout=_SHUTDOWN_S)
            await runner.setup()
            cleanup.push_async_callback(runner.cleanup)
            try:
                await web.TCPSite(runner, address.host.replace("*", "0.0.0.0"), address.port).start()
            except OSError as error:
                raise InputError(
                    f"cannot serve the {SITES[setting]} on {address}: {error.strerror}"
                ) from None
            taken[setting] = address._replace(port=runner.addresses[0][1])
        await attend(taken)
