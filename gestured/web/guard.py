"""Who may connect. Any page open in the kiosk's browser can reach loopback, so every request is checked."""

import logging

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from gestured.protocol.endpoints import WILDCARD_HOSTS, Address, host_name
from gestured.web.settings import WebSettings

log = logging.getLogger(__name__)

EVENTS_PATH = "/events"
SCRIPT_PATH = "/gestured.js"

_SHARED_PATHS = (EVENTS_PATH, SCRIPT_PATH)
#: No other host is contacted, no inline script runs, and no other page can frame ours to steal a click.
_CONTENT_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # An upgrade must not leave a kiosk with half of the old page.
    "Cache-Control": "no-cache",
}


def is_own_page(request: web.Request) -> bool:
    """A browser leaves Origin off a page's GETs to its own server, but never off a POST or a WebSocket."""
    return request.headers.get("Origin", "").lower() in (
        f"{scheme}://{request.host.lower()}" for scheme in ("http", "https")
    )


def guard(settings: WebSettings, address: Address) -> Middleware:
    hosts = {"localhost", "127.0.0.1", "::1", address.host, *settings.hosts} - set(WILDCARD_HOSTS)

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        # With DNS rebinding a foreign page's Origin and Host agree, so Host is checked against a list.
        if host_name(request.headers.get("Host", "")) not in hosts:
            raise web.HTTPForbidden(text="This host name is not among `hosts` in the [web] table.")
        origin = request.headers.get("Origin")
        reads = request.method in ("GET", "HEAD") and (
            origin is None or (origin.lower() in settings.origins and request.path in _SHARED_PATHS)
        )
        if not (reads or is_own_page(request)):
            if request.path in _SHARED_PATHS:
                log.warning("a page from %.100r was refused, since web.origins does not list it", origin)
            raise web.HTTPForbidden(text=f"Another origin may only read {EVENTS_PATH}, if [web] lists it.")
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


async def add_content_policy(_: web.Request, response: web.StreamResponse) -> None:
    response.headers["Content-Security-Policy"] = _CONTENT_POLICY
