"""Subscribers to one daemon or a fleet of them, plain and asyncio."""

import logging
import math
import time
import warnings
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, Self

import zmq

from gestured.errors import InputError
from gestured.protocol.endpoints import DEFAULT_ENDPOINT
from gestured.protocol.messages import PER_GESTURE, Detection, Message, Status, decode
from gestured.protocol.sockets import subscriber_socket

log = logging.getLogger(__name__)

_CHECK_EVERY_S = 0.25
_REDIAL_S = 10.0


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
        self.heard_at = self.dialled_at = time.monotonic()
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
        self._topics, self._gestures = _names(topics), _names(gestures)
        self._on_trouble = on_trouble
        self._silent_after_s = silent_after_s
        #: The newest status from each endpoint.
        self.statuses: dict[str, Status] = {}
        self._feeds: dict[zmq.Socket[bytes], _Feed] = {}
        with ExitStack() as opened:
            for endpoint in endpoints or (DEFAULT_ENDPOINT,):
                key = server_key.get(endpoint) if isinstance(server_key, Mapping) else server_key
                socket = opened.enter_context(subscriber_socket(endpoint, self._prefixes(), secret_key, key))
                self._feeds[socket] = _Feed(endpoint)
            opened.pop_all()

    def close(self) -> None:
        for socket in self._feeds:
            socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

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
            self._check_silence(socket, feed)
        return None

    def _check_silence(self, socket: zmq.Socket[bytes], feed: _Feed) -> None:
        now = time.monotonic()
        if now - feed.heard_at > self._silent_after_s and not feed.reported_silent:
            feed.reported_silent = True
            self._on_trouble(Silent(feed.endpoint, now - feed.heard_at))
        if now - max(feed.heard_at, feed.dialled_at) > _REDIAL_S:
            # ZeroMQ redials by itself, except after a refused handshake or an oversized message.
            feed.dialled_at = now
            address = socket.get_string(zmq.LAST_ENDPOINT)
            with suppress(zmq.ZMQError):
                socket.disconnect(address)
            socket.connect(address)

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


# On Windows, pyzmq helps asyncio's default loop out with a thread from tornado. That is nothing to warn of.
warnings.filterwarnings("ignore", "Proactor event loop does not implement", RuntimeWarning)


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


def _names(names: Collection[str] | None) -> frozenset[str] | None:
    if names is None:
        return None
    return frozenset([names] if isinstance(names, str) else names)
