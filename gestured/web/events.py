"""The WebSocket: the daemon's messages, each with its `topic` added.

Every connection has a subscription of its own. So the daemon greets it as it does any late joiner, encodes
nothing that nobody reads, and a reader that stalls holds up only itself.
"""

import asyncio
from contextlib import suppress

from aiohttp import web
from pydantic_core import to_json

from gestured.errors import InputError
from gestured.protocol.client import AsyncClient
from gestured.web.context import CONTEXT, READERS
from gestured.web.guard import is_own_page

MAX_READERS = 128
_MAX_NAMES = 256
#: A reader that answers no ping for half of this, or takes no data for this long, is dropped.
_PATIENCE_S = 6.0
#: Camera pictures are for the installer's eyes only.
_PRIVATE_TOPIC = "preview"


async def events(request: web.Request) -> web.WebSocketResponse:
    """`?topics=gesture,hold&gestures=point` narrows what is sent."""
    context, readers = request.app[CONTEXT], request.app[READERS]
    if len(readers) >= MAX_READERS:
        raise web.HTTPServiceUnavailable(text=f"{MAX_READERS} readers are connected already.")
    topics, gestures = _names(request, "topics"), _names(request, "gestures")
    installer, transport = context.settings.setup and is_own_page(request), request.transport
    socket = web.WebSocketResponse(heartbeat=_PATIENCE_S, compress=False, max_msg_size=1024)
    readers.add(socket)
    try:
        await socket.prepare(request)
        with AsyncClient(
            context.messages, topics=topics, gestures=gestures, on_trouble=lambda _: None
        ) as client:
            tasks = [
                asyncio.create_task(job) for job in (_forward(client, socket, installer), _listen(socket))
            ]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
    finally:
        readers.discard(socket)
        if transport and transport.get_write_buffer_size():
            transport.abort()  # A polite close would wait for ever on a stalled reader.
    return socket


async def _forward(client: AsyncClient, socket: web.WebSocketResponse, installer: bool) -> None:
    with suppress(ConnectionError, TimeoutError):
        async for message in client:
            if installer or message.topic != _PRIVATE_TOPIC:
                async with asyncio.timeout(_PATIENCE_S):
                    await socket.send_str(to_json(message.as_dict()).decode())


async def _listen(socket: web.WebSocketResponse) -> None:
    """Readers have nothing to say, but this answers their pings and notices when they go."""
    async for _ in socket:
        pass


def _names(request: web.Request, key: str) -> list[str] | None:
    names = [name for listed in request.query.getall(key, []) for name in listed.split(",") if name]
    if len(names) > _MAX_NAMES:
        raise InputError(f"{key} may list at most {_MAX_NAMES} names")
    return names or None
