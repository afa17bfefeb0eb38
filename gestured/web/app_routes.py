"""What the installer's own pages need: gestured.js, and a server for their folder."""

from pathlib import Path

from aiohttp import web

from gestured.errors import InputError
from gestured.web.context import STATIC
from gestured.web.guard import SCRIPT_PATH

script_routes = web.RouteTableDef()

_INDEX = "index.html"


@script_routes.get(SCRIPT_PATH)
async def script(_: web.Request) -> web.FileResponse:
    """Any page may load the script, which holds no secret. The guard decides who may then connect."""
    shared = {"Cross-Origin-Resource-Policy": "cross-origin", "Access-Control-Allow-Origin": "*"}
    kind = {"Content-Type": "text/javascript; charset=utf-8"}
    return web.FileResponse(STATIC / "gestured.js", headers=shared | kind)


@script_routes.get("/gestured.d.ts")
async def types(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "gestured.d.ts", headers={"Content-Type": "text/plain; charset=utf-8"})


def folder_route(folder: Path) -> web.RouteDef:
    """Serves no listing, no hidden file such as .env, and nothing that a link leads to outside the folder."""
    if _find(folder, _INDEX) is None:
        raise InputError(f"cannot serve the app: {folder} is not a folder with a readable {_INDEX}")

    async def file(request: web.Request) -> web.FileResponse:
        name = request.match_info["name"]
        if found := _find(folder, name):
            return web.FileResponse(found)
        if found := _find(folder, f"{name}/{_INDEX}" if name else _INDEX):
            if request.path.endswith("/"):
                return web.FileResponse(found)
            # Without the slash, the page's relative links would start from the folder above.
            raise web.HTTPFound(request.rel_url.with_path(f"{request.path}/").with_query(request.query))
        raise web.HTTPNotFound

    return web.get("/{name:.*}", file)


def _find(folder: Path, name: str) -> Path | None:
    # Refuse an absolute path before it is resolved: on Windows, it could name a share on another machine.
    if Path(name).anchor or any(part.startswith(".") for part in Path(name).parts):
        return None
    try:
        # The folder is resolved each time, since it may be a link that is moved to each new release.
        path = (folder / name).resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, RuntimeError, ValueError):  # A name too long, a loop of links, or a NUL.
        return None
