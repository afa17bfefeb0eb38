"""How handlers read requests, and how their results and refusals reach the page."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic_core import to_json

from gestured.errors import InputError
from gestured.protocol.control import NoAnswer
from gestured.support.documents import T, parse_document


async def read(request: web.Request, kind: type[T]) -> T:
    return parse_document(await request.read(), kind)


def reply(body: object = None, status: int = 200) -> web.Response:
    return web.Response(
        body=to_json(body, inf_nan_mode="null"), status=status, content_type="application/json"
    )


@web.middleware
async def explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InputError as error:
        return reply({"error": str(error)}, web.HTTPBadRequest.status_code)
    except NoAnswer as error:
        return reply({"error": str(error)}, web.HTTPServiceUnavailable.status_code)


async def stream(request: web.Request, lines: AsyncGenerator[Any, None]) -> web.StreamResponse:
    """One line of JSON for each item, until they end or the page goes away."""
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    with suppress(ConnectionError):
        async with aclosing(lines):
            await response.prepare(request)
            try:
                async for line in lines:
                    await response.write(to_json(line) + b"\n")
            except (InputError, NoAnswer) as error:
                await response.write(to_json({"error": str(error)}) + b"\n")
    return response
