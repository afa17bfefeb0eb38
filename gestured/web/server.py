"""The page's server."""

import asyncio
import signal
from collections.abc import Callable
from pathlib import Path

from aiohttp import web

from gestured.documents import MAX_DOCUMENT_BYTES
from gestured.errors import InputError
from gestured.protocol.control import Control
from gestured.protocol.endpoints import Address
from gestured.web import demo_routes, setup_routes, teaching_routes
from gestured.web.context import CONTEXT, Context
from gestured.web.events import events
from gestured.web.guard import EVENTS_PATH, WILDCARD_HOSTS, add_headers, guard
from gestured.web.replies import explain_refusals
from gestured.web.settings import WebSettings

_STATIC = Path(__file__).parent / "static"
_SHUTDOWN_S = 0.2


def serve(
    settings: WebSettings,
    *,
    messages: str,
    control: str,
    models: Path | None,
    screen_file: Path,
    ready: Callable[[str], None],
) -> None:
    """Serve until SIGTERM or SIGINT. `ready` is given the page's address once it can be opened."""
    context = Context(settings, messages, Control(control), models, screen_file)
    asyncio.run(_serve(context, Address.parse(settings.listen or ""), ready))


def _application(context: Context, address: Address) -> web.Application:
    middlewares = [guard(context.settings, address), explain_refusals]
    app = web.Application(middlewares=middlewares, client_max_size=MAX_DOCUMENT_BYTES)
    app[CONTEXT] = context
    app.on_response_prepare.append(add_headers)
    app.add_routes([web.get("/", _index), web.get(EVENTS_PATH, events), web.static("/static", _STATIC)])
    app.add_routes(demo_routes.routes)
    # What is switched off has no route, so there is no check to forget.
    if context.settings.setup:
        app.add_routes(setup_routes.routes)
    if context.settings.teaching:
        app.add_routes(teaching_routes.routes)
    return app


async def _index(_: web.Request) -> web.FileResponse:
    return web.FileResponse(_STATIC / "index.html")


async def _serve(context: Context, address: Address, ready: Callable[[str], None]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    runner = web.AppRunner(_application(context, address), access_log=None, shutdown_timeout=_SHUTDOWN_S)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, address.host.replace("*", "0.0.0.0"), address.port).start()
        except OSError as error:
            raise InputError(f"cannot serve the page on {address}: {error.strerror}") from None
        host = "127.0.0.1" if address.host in WILDCARD_HOSTS else address.host
        ready(f"http://{Address(host, runner.addresses[0][1])}/")
        await stop.wait()
    finally:
        await runner.cleanup()
