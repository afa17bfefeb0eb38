"""Subscribers to one daemon or a fleet of them, plain and asyncio."""

import logging
import math
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import zmq

from gestured.errors import InputError
from gestured.protocol.endpoints import DEFAULT_ENDPOINT, tcp_address
from gestured.protocol.messages import MAX_MESSAGE_BYTES, PER_GESTURE, Detection, Message, Status, decode

log = logging.getLogger(__name__)

_CHECK_EVERY_S = 0.25


class Missed(NamedTuple):
    """Messages were published that this client did not get."""

    endpoint: str
    topic: str
    messages: int

    def __str__(self) -> str:
        return f"missed {self.messages} of the {self.topic} messages from {self.endpoint}"


class Silent(NamedTuple):
    """A daemon has said nothing, not even its status. The client keeps trying."""

    endpoint: str
    seconds: float

    def __str__(self) -> str:
        return f"nothing from {self.endpoint} for {self.seconds:.0f} s; is the daemon running?"


class _Feed:
    """What has been heard from one daemon."""

    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint
        self.heard_at = time.monotonic()
        self.reported_silent = False
        self._run = ""
        self._newest: dict[str, int] = {}

    def gaps(self, message: Message) -> Iterator[Missed]:
        if message.run != self._run:
            self._run, self._newest = message.run, {}
        yield from self._advance(message.topic, message.seq, received=1)
        if isinstance(message, Status):
            # The counts reveal a lost detection without waiting for the next one of its kind.
            for name, gesture in message.gestures.items():
                yield from self._advance(f"gesture.{name}", gesture.detections, received=0)

    def _advance(self, topic: str, seq: int, received: int) -> Iterator[Missed]:
        missed = seq - received - self._newest.get(topic, seq)
        self._newest[topic] = seq
        if missed > 0:
            yield Missed(self.endpoint, topic, missed)


class _Subscriber:
    def __init__(
        self,
        *endpoints: str,
        topics: Collection[str] | None = ("gesture",),
        gestures: Collection[str] | None = None,
        on_trouble: Callable[[Missed | Silent], object] = lambda trouble: log.warning("%s", trouble),
        silent_after_s: float = 3.0,
        secret_key: Path | str | None = None,
        server_key: Path | str | Mapping[str, Path | str] | None = None,
    ) -> None:
        """Connect, now or whenever a daemon appears.

        `topics` are families, such as "gesture", "hold" and "presence"; None is all of them. `gestures`
        limits detections, progress and holds to these exact names. For CURVE, `secret_key` is this client's
        .key_secret file and `server_key` the daemon's .key file, or one for each endpoint.
        """
        if (secret_key is None) != (server_key is None):
            raise InputError("CURVE needs both the client's secret key and the daemon's public key")
        self._topics, self._gestures = _names(topics), _names(gestures)
        self._on_trouble = on_trouble
        self._silent_after_s = silent_after_s
        #: The newest status from each endpoint.
        self.statuses: dict[str, Status] = {}
        self._feeds: dict[zmq.Socket[bytes], _Feed] = {}
        for endpoint in endpoints or (DEFAULT_ENDPOINT,):
            key = server_key[endpoint] if isinstance(server_key, Mapping) else server_key
            self._feeds[self._connect(endpoint, secret_key, key)] = _Feed(endpoint)

    def close(self) -> None:
        for socket in self._feeds:
            socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect(
        self, endpoint: str, secret_key: Path | str | None, server_key: Path | str | None
    ) -> zmq.Socket[bytes]:
        address = tcp_address(endpoint)
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
        socket.linger, socket.maxmsgsize = 0, MAX_MESSAGE_BYTES
        socket.ipv6 = address is not None and ":" in address.host
        keep_alive(socket)
        try:
            if secret_key is not None and server_key is not None:
                from gestured.protocol.keys import read_key_pair, read_public_key

                socket.curve_publickey, socket.curve_secretkey = read_key_pair(Path(secret_key))
                socket.curve_serverkey = read_public_key(Path(server_key))
            for prefix in self._prefixes():
                socket.subscribe(prefix)
            socket.connect(endpoint)
        except (zmq.ZMQError, InputError) as error:
            socket.close()
            self.close()
            raise InputError(f"cannot subscribe to {endpoint}: {error}") from None
        return socket

    def _prefixes(self) -> Iterator[str]:
        if self._topics is None:
            yield ""
            return
        for family in self._topics | {Status.family}:
            if family in PER_GESTURE:
                yield from (f"{family}.{name}" for name in self._gestures or ("",))
            else:
                yield family

    def _wants(self, topic: str) -> bool:
        family, _, name = topic.partition(".")
        if self._topics is not None and not self._topics & {family, topic}:
            return False
        return self._gestures is None or family not in PER_GESTURE or name in self._gestures

    def _take(self) -> Message | None:
        """The next wanted message that has already arrived."""
        # The daemon that has waited longest goes first, so that a busy one cannot starve the rest.
        for socket, feed in sorted(self._feeds.items(), key=lambda item: item[1].heard_at):
            while socket.get(zmq.EVENTS):
                if message := self._accept(feed, socket.recv_multipart()):
                    return message
            silent_s = time.monotonic() - feed.heard_at
            if silent_s > self._silent_after_s and not feed.reported_silent:
                feed.reported_silent = True
                self._on_trouble(Silent(feed.endpoint, silent_s))
        return None

    def _accept(self, feed: _Feed, frames: list[bytes]) -> Message | None:
        try:
            message = decode(frames)
        except InputError as error:
            log.warning("%s: %s", feed.endpoint, error)
            return None
        feed.heard_at, feed.reported_silent = time.monotonic(), False
        if isinstance(message, Status):
            self.statuses[feed.endpoint] = message
        for gap in feed.gaps(message):
            if self._wants(gap.topic):
                self._on_trouble(gap)
        return message if self._wants(message.topic) else None

    @staticmethod
    def _waits_ms(timeout_s: float | None) -> Iterator[int]:
        """The timeout in pieces short enough to notice silence between them."""
        deadline = time.monotonic() + (math.inf if timeout_s is None else timeout_s)
        while (left_s := deadline - time.monotonic()) > 0:
            yield math.ceil(1000 * min(left_s, _CHECK_EVERY_S))


class Client(_Subscriber):
    """Iterate over it for messages: `for detection in Client().detections(): ...`."""

    def receive(self, timeout_s: float | None = None) -> Message | None:
        """The next message, or None once the time is up."""
        waits = self._waits_ms(timeout_s)
        while (message := self._take()) is None and (wait_ms := next(waits, 0)):
            zmq.select(list(self._feeds), [], [], wait_ms / 1000)
        return message

    def __iter__(self) -> Iterator[Message]:
        return iter(self.receive, None)

    def detections(self) -> Iterator[Detection]:
        return (message for message in self if isinstance(message, Detection))


class AsyncClient(_Subscriber):
    """`Client` for asyncio: `async for detection in AsyncClient().detections(): ...`."""

    async def receive(self, timeout_s: float | None = None) -> Message | None:
        """The next message, or None once the time is up. Cancelling it loses nothing."""
        import asyncio

        import zmq.asyncio

        await asyncio.sleep(0)  # A flood of messages must not starve the other tasks.
        poller = zmq.asyncio.Poller()
        for socket in self._feeds:
            poller.register(socket, zmq.POLLIN)
        waits = self._waits_ms(timeout_s)
        while (message := self._take()) is None and (wait_ms := next(waits, 0)):
            await poller.poll(wait_ms)
        return message

    async def __aiter__(self) -> AsyncIterator[Message]:
        while message := await self.receive():
            yield message

    async def detections(self) -> AsyncIterator[Detection]:
        async for message in self:
            if isinstance(message, Detection):
                yield message

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()


def keep_alive(socket: zmq.Socket[Any]) -> None:
    """Notice within about 10 s that a peer has vanished from the network, so that a subscriber reconnects.

    These are the kernel's probes: a peer with a full queue stops answering ZeroMQ's own heartbeats.
    """
    socket.tcp_keepalive, socket.tcp_keepalive_idle = 1, 4
    socket.tcp_keepalive_intvl, socket.tcp_keepalive_cnt = 2, 3


def _names(names: Collection[str] | None) -> frozenset[str] | None:
    if names is None:
        return None
    return frozenset([names] if isinstance(names, str) else names)
