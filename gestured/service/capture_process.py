"""The capture process: reads the source, keeps its pace, and hands everything to the daemon."""

import math
import sys
import time
from collections.abc import Mapping
from contextlib import closing
from typing import Any, NamedTuple

from gestured.capture.source import DeviceState, Note, Reading, Source, SourceSettings, open_source
from gestured.errors import InputError
from gestured.motion.body import Frame
from gestured.motion.recording import Recording
from gestured.support.processes.link import Link
from gestured.support.processes.supervisor import Alive

#: A longer gap in a recording, or a jump of its clock, is played as this long.
LONGEST_PAUSE_S = 2.0
_ALIVE_EVERY_S = 0.5
_BATCH_FRAMES = 512
_BATCH_S = 0.05


class Opened(NamedTuple):
    """The source's settings were good, and it waits for `Start`."""

    live: bool


class Start(NamedTuple):
    """Lets frames flow. `resume_after` counts the frames that earlier capture processes delivered."""

    resume_after: int


class Request(NamedTuple):
    """A request for the source. Each gets one `Reply`, in the same order."""

    name: str
    arguments: Mapping[str, Any]


class Reply(NamedTuple):
    error: str | None


class Arrival(NamedTuple):
    """A frame, the `perf_counter` time at which it was read, and how many before it had to be dropped."""

    frame: Frame
    at: float
    skipped: int


class Batch(NamedTuple):
    """Frames of one person, from a source that runs flat out."""

    recording: Recording
    person: int


class Finished(NamedTuple):
    """The source has no more frames."""


def capture(spec: str, settings: SourceSettings | None, speed: float, link: Link) -> None:
    source = open_source(spec, settings)
    if source.live:
        relay = _Relay(source, link)
    else:
        relay = _Paced(source, link, speed) if speed else _FlatOut(source, link)
    link.send(Opened(source.live))
    while not relay.started:
        relay.pause(_ALIVE_EVERY_S)
    with closing(source.read()) as readings:
        for reading in readings:
            if not isinstance(reading, Frame) or math.isfinite(reading.t):
                relay.forward(reading)
    relay.finish()


class _Relay:
    """Forwards a device's readings as they come. While the daemon is far behind, they are dropped."""

    def __init__(self, source: Source, link: Link) -> None:
        self._source, self._link = source, link
        self.started = False
        self._skipped = 0
        self._state: DeviceState | None = None

    def forward(self, reading: Reading) -> None:
        if isinstance(reading, DeviceState):
            self._state = reading  # Kept until it can be sent, since the source may not repeat it.
        if self._link.congested:
            self._skipped += isinstance(reading, Frame)
        else:
            if self._state:
                self._link.send(self._state)
                self._state = None
            if isinstance(reading, Frame):
                self._link.send(Arrival(reading, time.perf_counter(), self._skipped))
                self._skipped = 0
            elif isinstance(reading, Note):
                self._link.send(reading)
        self._take_requests()

    def finish(self) -> None:
        self._link.send(Finished())

    def pause(self, seconds: float) -> None:
        """Wait at most that long, or until the daemon asks for something, and show that this is no hang."""
        if seconds >= _ALIVE_EVERY_S and not self._link.backlog_bytes:
            self._link.send(Alive())
        self._link.wait(min(seconds, _ALIVE_EVERY_S))
        self._take_requests()

    def _take_requests(self) -> None:
        """Act on whatever the daemon has sent."""
        for item in self._link.receive():
            if isinstance(item, Request):
                self._link.send(Reply(self._request(item.name, item.arguments)))
            elif isinstance(item, Start):
                self.started = True
                if item.resume_after and not self._source.live:
                    # A replay carries on where it was. A source that refuses starts over.
                    self._request("resume", {"frames": item.resume_after})
        if self._link.ended:
            sys.exit()  # On the way out, the source is closed.

    def _request(self, name: str, arguments: Mapping[str, Any]) -> str | None:
        try:
            self._source.request(name, arguments)
        except InputError as error:
            return str(error)
        return None


class _Paced(_Relay):
    """Holds each frame back until it is due."""

    def __init__(self, source: Source, link: Link, speed: float) -> None:
        super().__init__(source, link)
        self._speed = speed
        self._t, self._due = math.inf, 0.0

    def forward(self, reading: Reading) -> None:
        if isinstance(reading, Frame):
            step_s = min(max(reading.t - self._t, 0.0), LONGEST_PAUSE_S) / self._speed
            self._t, self._due = reading.t, self._due + step_s
            if time.monotonic() - self._due > 1.0:
                self._due = time.monotonic()  # After a stall it carries on rather than rushing to catch up.
            while (wait_s := self._due - time.monotonic()) > 0:
                self.pause(wait_s)
        while self._link.congested:  # Unlike a device, a file can wait.
            self.pause(_ALIVE_EVERY_S)
        super().forward(reading)


class _FlatOut(_Relay):
    """Sends batches as fast as the daemon takes them, and drops nothing."""

    def __init__(self, source: Source, link: Link) -> None:
        super().__init__(source, link)
        self._frames: list[Frame] = []
        self._send_by = 0.0

    def forward(self, reading: Reading) -> None:
        if not isinstance(reading, Frame):
            self._send_batch()
            self._link.send(reading)
            return
        if self._frames and reading.person != self._frames[0].person:
            self._send_batch()
        self._frames.append(reading)
        if len(self._frames) >= _BATCH_FRAMES or time.monotonic() > self._send_by:
            self._send_batch()

    def finish(self) -> None:
        self._send_batch()
        super().finish()

    def _send_batch(self) -> None:
        if self._frames:
            self._link.send(Batch(Recording.of(self._frames), self._frames[0].person))
            self._frames = []
        self._take_requests()
        while self._link.backlog_bytes:
            self.pause(_ALIVE_EVERY_S)
        self._send_by = time.monotonic() + _BATCH_S
