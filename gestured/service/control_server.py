"""The daemon's end of the control socket. Every request is answered, and none holds up a frame."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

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
            result = error
        if isinstance(result, Future):
            result.add_done_callback(lambda done: self._reply(route, done.exception() or done.result()))
        else:
            self._reply(route, result)

    def _reply(self, route: list[bytes], result: object) -> None:
        reply = {"ok": True, "result": result}
        if isinstance(result, Exception):
            reply = {"ok": False, "error": str(result).encode(errors="replace").decode()}
        self.socket.send_multipart([*route, to_json(reply)])
