"""The daemon's end of the control socket. Every request is answered, and none holds up a frame."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import zmq
from pydantic_core import to_json

from gestured.errors import InputError
from gestured.protocol.control import MAX_REQUEST_BYTES, Request, decode_request
from gestured.service.binding import bind_privately


class ControlServer:
    def __init__(self, context: zmq.Context[zmq.Socket[bytes]], path: Path, cleanup: ExitStack) -> None:
        self.path = path
        self.socket = cleanup.enter_context(context.socket(zmq.ROUTER))
        self.socket.linger, self.socket.maxmsgsize = 100, MAX_REQUEST_BYTES
        self.socket.sndhwm = 8  # Replies can be large, and a client that reads none must not hoard them.
        bind_privately(self.socket, path, cleanup)

    def answer_one(self, handle: Callable[[Request], object]) -> None:
        """`handle` returns the result, or a future for it that is settled on this same thread."""
        *route, body = self.socket.recv_multipart()
        try:
            result = handle(decode_request(body))
        except InputError as error:
            result = Future()
            result.set_exception(error)
        if isinstance(result, Future):
            result.add_done_callback(lambda done: self._settle(route, done))
        else:
            self._reply(route, ok=True, result=result)

    def _settle(self, route: list[bytes], done: "Future[Any]") -> None:
        if error := done.exception():
            self._reply(route, ok=False, error=str(error).encode(errors="replace").decode())
        else:
            self._reply(route, ok=True, result=done.result())

    def _reply(self, route: list[bytes], **reply: object) -> None:
        self.socket.send_multipart([*route, to_json(reply)])
