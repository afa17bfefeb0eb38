"""A subscription to a publisher's frames, which reports the publisher's health as its own."""

import time
from collections.abc import Generator, Iterator
from pathlib import Path

import zmq

from gestured.capture.remote.decoding import FrameDecoder
from gestured.capture.remote.live_check import LiveCheck
from gestured.capture.source import DeviceState, Reading, Source
from gestured.errors import InputError
from gestured.motion.conventions import Conventions
from gestured.protocol.messages import Skeleton, Status, decode
from gestured.protocol.sockets import subscriber_socket

#: In any one second. The rest are dropped unread.
MAX_MESSAGES_PER_S = 5000

_REPORT_S = 0.5
_SILENCE_S = 2.0
_PROBLEM_SHOWN_S = 2.0
_FRAME, _STATUS = Skeleton.family.encode(), Status.family.encode()


class Subscription(Source):
    live = True

    def __init__(
        self, endpoint: str, secret_key: Path | None, server_key: Path | None, stated: Conventions
    ) -> None:
        self._endpoint = endpoint
        self._keys = secret_key, server_key
        self._decoder = FrameDecoder()
        self._stated, self._check = stated, LiveCheck(stated)
        self._started = time.monotonic()
        self._silent = DeviceState(
            "lost", f"no frames from {endpoint}; check that it is publishing and, for CURVE, the keys"
        )
        self._publisher = self._silent
        self._problem, self._problem_until = "", 0.0

    def read(self) -> Generator[Reading, None, None]:
        while True:
            # A new socket after each silence: ZeroMQ never reconnects to a peer that broke the size limit.
            with subscriber_socket(
                self._endpoint, [_FRAME.decode(), _STATUS.decode()], *self._keys
            ) as socket:
                yield from self._until_silence(socket)
            self._publisher, self._check = self._silent, LiveCheck(self._stated)
            yield self._state()

    def _until_silence(self, socket: zmq.Socket[bytes]) -> Iterator[Reading]:
        heard = reported = time.monotonic()
        messages = 0
        while True:
            parts = socket.recv_multipart() if socket.poll(int(1000 * _REPORT_S / 2)) else None
            now = time.monotonic()
            if parts is not None:
                heard, messages = now, messages + 1
                if messages <= MAX_MESSAGES_PER_S * _REPORT_S:
                    yield from self._take(parts, now)
                else:
                    self._complain(f"over {MAX_MESSAGES_PER_S} messages a second; publish fewer", now)
            elif now - heard > _SILENCE_S:
                return
            if now - reported >= _REPORT_S:
                reported, messages = now, 0
                yield self._state()

    def _take(self, parts: list[bytes], now: float) -> Iterator[Reading]:
        try:
            if parts[0] == _STATUS:
                self._hear_status(parts)
            elif len(parts) != 2:
                raise InputError("it must be two parts, the topic `frame` and then JSON")
            elif parts[0] == _FRAME:
                frame = self._decoder.decode(parts[1], arrived_s := now - self._started)
                if self._publisher.state == "lost":
                    self._publisher = DeviceState("ok")
                yield from [frame] if self._decoder.is_from_daemon else self._check.push(frame, arrived_s)
        except InputError as error:
            self._complain(f"a message was refused: {error}", now)

    def _hear_status(self, parts: list[bytes]) -> None:
        """A daemon whose own tracker is lost stays up, and says why."""
        status = decode(parts)
        assert isinstance(status, Status)
        detail = f"{self._endpoint} is {status.state}: {status.detail:.500}".removesuffix(": ")
        match status.state:
            case "ok":
                self._publisher = DeviceState("ok")
            case "degraded":
                self._publisher = DeviceState("degraded", detail)
            case _:
                self._publisher = DeviceState("lost", detail)

    def _complain(self, problem: str, now: float) -> None:
        self._problem, self._problem_until = f"{self._endpoint}: {problem}", now + _PROBLEM_SHOWN_S

    def _state(self) -> DeviceState:
        if time.monotonic() < self._problem_until:
            return DeviceState("lost" if self._publisher.state == "lost" else "degraded", self._problem)
        if self._check.problem and self._publisher.state == "ok":
            return DeviceState("degraded", f"{self._endpoint}: {self._check.problem}")
        return self._publisher
