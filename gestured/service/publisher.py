"""Sends messages to subscribers and outputs, and knows which topics anybody wants."""

import logging
import math
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import zmq

from gestured.outputs import Output, OutputSettings, output_module
from gestured.protocol.messages import MAX_MESSAGE_BYTES, Message, encode
from gestured.protocol.sockets import keep_alive
from gestured.service.binding import bind, bind_privately
from gestured.service.curve import AllowList, CurveKeys

log = logging.getLogger(__name__)

_MAX_PREFIXES = 4096
_MAX_SUBSCRIPTION_BYTES = 4096
_SUBSCRIPTIONS_PER_TURN = 256
_GOODBYE_MS = 500
#: At speed 0, this is how long a subscriber may take to make room before it counts as stalled.
_PATIENCE_MS = 3000
#: At speed 0, this is how long a slow subscriber has at the end to read the rest of its queue.
_LAST_QUEUE_MS = 8000
#: Subscriptions that arrive this close together share one greeting, since each greeting goes to everybody.
_GAP_S = 0.02
#: A client subscribes to its topics one by one, so the rest may take this long to follow the first.
_SETTLE_S = 0.2


class Greeting:
    """When to repeat the daemon's state for new subscribers, who have missed all that came before."""

    def __init__(self) -> None:
        self.due_at = math.inf
        #: When the first subscriber has had time to subscribe to all of its topics.
        self.first_listens_at = math.inf
        self._given_at = 0.0

    def on_subscription(self, now: float) -> None:
        self.due_at = self._given_at + _GAP_S
        self.first_listens_at = min(self.first_listens_at, now + _SETTLE_S)

    def take(self, now: float) -> bool:
        """Whether a greeting is due. If so, the caller must send it, and it is not due again."""
        if now < self.due_at:
            return False
        self.due_at, self._given_at = math.inf, now
        return True


class Publisher:
    def __init__(self, context: zmq.Context[zmq.Socket[bytes]], cleanup: ExitStack) -> None:
        self._cleanup = cleanup
        self.socket = cleanup.enter_context(context.socket(zmq.XPUB))
        self.socket.xpub_verbose = True  # Report every subscription, so that each subscriber is greeted.
        self.socket.maxmsgsize, self.socket.linger = _MAX_SUBSCRIPTION_BYTES, _GOODBYE_MS
        self.socket.sndtimeo, self.socket.backlog = _PATIENCE_MS, 1024
        keep_alive(self.socket)
        self.greeting = Greeting()
        self._prefixes: set[bytes] = set()
        self._wanted: dict[str, bool] = {}
        self._outputs: dict[str, tuple[OutputSettings, Output]] = {}
        self._allow_list: AllowList | None = None
        cleanup.callback(self.use_outputs, {})

    def bind(self, endpoint: str, keys: CurveKeys | None) -> str:
        if keys:
            self._allow_list = AllowList(self.socket, keys)
            self._cleanup.callback(self._allow_list.close)
        return bind(self.socket, endpoint, self._cleanup)

    def bind_for_page(self, path: Path) -> str:
        """Add an endpoint that only this user can reach, and that needs no CURVE key."""
        return bind_privately(self.socket, path, self._cleanup)

    def allow(self, keys: CurveKeys | None) -> None:
        if self._allow_list and keys:
            self._allow_list.clients = keys.clients

    def wait_for_slow_subscribers(self, wait: bool) -> None:
        self.socket.xpub_nodrop = wait
        self.socket.linger = _LAST_QUEUE_MS if wait else _GOODBYE_MS

    def use_outputs(self, tables: Mapping[str, OutputSettings]) -> None:
        """Open the new and changed outputs, and close the others. If one fails, the running ones stay."""
        kept = {name: pair for name, pair in self._outputs.items() if tables.get(name) == pair[0]}
        with ExitStack() as undo:
            for name in tables.keys() - kept.keys():
                if name in self._outputs and tables[name].listens_on():  # The new one may need its port.
                    settings, output = self._outputs.pop(name)
                    output.close()
                    undo.callback(self._reopen, name, settings)
                kept[name] = tables[name], output_module(name).open_output(tables[name])
                undo.callback(kept[name][1].close)
            undo.pop_all()
        for name, pair in self._outputs.items():
            if kept.get(name) is not pair:
                pair[1].close()
        self._outputs, self._wanted = kept, {}

    def _reopen(self, name: str, settings: OutputSettings) -> None:
        self._outputs[name] = settings, output_module(name).open_output(settings)

    def take_subscriptions(self, now: float) -> None:
        for _ in range(_SUBSCRIPTIONS_PER_TURN):
            try:
                notice = self.socket.recv(zmq.NOBLOCK)
            except zmq.Again:
                break
            if notice[:1] == b"\x01":
                self.greeting.on_subscription(now)
                self._prefixes.add(notice[1:] if len(self._prefixes) < _MAX_PREFIXES else b"")
            elif notice[:1] == b"\x00":
                self._prefixes.discard(notice[1:])
            self._wanted = {}

    def wants(self, topic: str) -> bool:
        if topic not in self._wanted:
            self._wanted[topic] = topic.encode().startswith(tuple(self._prefixes)) or any(
                topic.partition(".")[0] in output.families for _, output in self._outputs.values()
            )
        return self._wanted[topic]

    def send(self, message: Message) -> None:
        topic, body = encode(message)
        if len(body) > MAX_MESSAGE_BYTES:
            log.warning("a %s message of %d bytes is too large to publish", message.topic, len(body))
            return
        try:
            self.socket.send(topic, zmq.SNDMORE)
        except zmq.Again:
            # Once ZeroMQ has dropped a message for a subscriber, it skips that one until it reads again.
            log.warning("a subscriber has stalled, and will miss messages")
            self.socket.xpub_nodrop = False
            self.socket.send_multipart((topic, body))
            self.socket.xpub_nodrop = True
        else:
            self.socket.send(body)
        for _, output in self._outputs.values():
            if message.family in output.families:
                output.send(message)
