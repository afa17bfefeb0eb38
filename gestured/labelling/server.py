"""The labelling page's server. It listens on loopback, and knows files only by the ids that it gave them."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from aiohttp import web

from gestured.errors import InputError
from gestured.labelling.analysis import Analysis
from gestured.labelling.changes import Change
from gestured.labelling.files import File
from gestured.labelling.loader import Loader
from gestured.labelling.review import review, vocabulary
from gestured.labelling.store import MAX_BYTES, LabelStore
from gestured.model.model import Model
from gestured.protocol.endpoints import Address
from gestured.support.documents import Checked
from gestured.web import guard
from gestured.web.replies import explain_refusals, read, reply
from gestured.web.settings import WebSettings

DEFAULT_PORT = 5590
#: The page fetches points in chunks of this many frames.
CHUNK_FRAMES = 256

_HOST = "127.0.0.1"
_OWN_STATIC, _SHARED_STATIC = (Path(module).with_name("static") for module in (__file__, guard.__file__))
_PROGRESS_EVERY_S = 0.25
_SHUTDOWN_S = 0.5


class Edit(Checked):
    changes: list[Change]


def serve(
    files: Sequence[File],
    store: LabelStore,
    models: Mapping[str, Model],
    port: int | None,
    ready: Callable[[str], None],
) -> None:
    """Serve until interrupted. With no `port` it takes the default, or any free one if that is in use."""
    with closing(Loader(models)) as loader:
        loader.get(files[0])
        app = _Routes(files, store, models, loader).application()
        asyncio.run(_serve(app, [DEFAULT_PORT, 0] if port is None else [port], ready))


async def _serve(app: web.Application, ports: list[int], ready: Callable[[str], None]) -> None:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=_SHUTDOWN_S)
    await runner.setup()
    try:
        for port in ports:
            try:
                await web.TCPSite(runner, _HOST, port).start()
                break
            except OSError as error:
                if port == ports[-1]:
                    raise InputError(f"cannot serve the page on {_HOST}:{port}: {error.strerror}") from None
        ready(f"http://{_HOST}:{runner.addresses[0][1]}/")
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()


class _Routes:
    def __init__(
        self, files: Sequence[File], store: LabelStore, models: Mapping[str, Model], loader: Loader
    ) -> None:
        self._files = {file.id: file for file in files}
        self._store, self._models, self._loader = store, models, loader

    def application(self) -> web.Application:
        middlewares = [guard.guard(WebSettings(), Address(_HOST, 0)), explain_refusals]
        app = web.Application(middlewares=middlewares, client_max_size=MAX_BYTES)
        app.on_response_prepare.extend([guard.add_headers, guard.add_content_policy])
        app.add_routes(
            [
                web.get("/", self._page),
                web.static("/static", _SHARED_STATIC),
                web.static("/label", _OWN_STATIC),
                web.get("/api/files", self._list),
                web.get("/api/files/{id}", self._summary),
                web.get("/api/files/{id}/curves", self._curves),
                web.get(r"/api/files/{id}/points/{chunk:\d{1,9}}", self._points),
                web.get(r"/api/files/{id}/pictures/{frame:\d{1,9}}", self._picture),
                web.get("/api/files/{id}/labels", self._labels),
                web.post("/api/files/{id}/labels", self._edit),
            ]
        )
        return app

    async def _page(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(_OWN_STATIC / "index.html")

    async def _list(self, _: web.Request) -> web.Response:
        files = [{"id": file.id, "name": file.name} for file in self._files.values()]
        return reply({"files": files, "labels": self._store.path.name})

    async def _summary(self, request: web.Request) -> web.Response:
        """The recording's summary or, until it has loaded, the progress."""
        file = self._file(request)
        loading = self._loader.get(file)
        try:
            analysis = await asyncio.wait_for(self._analysis(file), _PROGRESS_EVERY_S)
        except TimeoutError:
            return reply({"doing": loading.doing, "fraction": loading.fraction})
        return reply(analysis.summary() | {"video": bool(file.video), "chunk": CHUNK_FRAMES})

    async def _curves(self, request: web.Request) -> web.Response:
        """The times as doubles, and then the curves."""
        analysis = await self._analysis(self._file(request))
        return web.Response(body=analysis.t.tobytes() + analysis.curves.tobytes())

    async def _points(self, request: web.Request) -> web.Response:
        first = int(request.match_info["chunk"]) * CHUNK_FRAMES
        analysis = await self._analysis(self._file(request))
        return web.Response(body=analysis.points[first : first + CHUNK_FRAMES].tobytes())

    async def _picture(self, request: web.Request) -> web.Response:
        file, frame = self._file(request), int(request.match_info["frame"])
        t = (await self._analysis(file)).t
        if frame >= len(t) or not (pictures := self._loader.get(file).pictures):
            raise web.HTTPNotFound
        # A video beside a recording begins at its first frame, whatever clock that has.
        at = t[frame] - (0.0 if file.video == file.path else t[0])
        return web.Response(body=await asyncio.to_thread(pictures.at, float(at)), content_type="image/jpeg")

    async def _labels(self, request: web.Request) -> web.Response:
        """The recording's labels and detections, or null if the file is still at the version `known`."""
        file = self._file(request)
        if (await asyncio.to_thread(self._store.read)).version == request.query.get("known"):
            return reply(None)
        return reply(await asyncio.to_thread(self._state, file, await self._analysis(file)))

    async def _edit(self, request: web.Request) -> web.Response:
        file, edit = self._file(request), await read(request, Edit)
        analysis = await self._analysis(file)
        undo = await asyncio.to_thread(self._store.edit, file.path, edit.changes)
        return reply(await asyncio.to_thread(self._state, file, analysis) | {"undo": undo})

    def _state(self, file: File, analysis: Analysis) -> dict[str, Any]:
        contents = self._store.read()
        counts = {
            each.id: sum(bool(entry.row.gesture) for entry in contents.entries[each.resolved])
            for each in self._files.values()
            if each.resolved in contents.entries
        }
        own = review(contents.entries.get(file.resolved, []), analysis)
        gestures = vocabulary(contents, self._models)
        return own | {"version": contents.version, "gestures": gestures, "counts": counts}

    def _file(self, request: web.Request) -> File:
        if request.match_info["id"] not in self._files:
            raise web.HTTPNotFound
        return self._files[request.match_info["id"]]

    async def _analysis(self, file: File) -> Analysis:
        future = self._loader.get(file).analysis
        try:
            # Shielded, so that a request that gives up does not cancel the work.
            return future.result() if future.done() else await asyncio.shield(asyncio.wrap_future(future))
        except InputError:
            self._loader.drop(file)  # It is read anew next time, when it may have been mended.
            raise
