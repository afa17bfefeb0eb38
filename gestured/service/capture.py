"""The daemon's side of the capture process: supervision, and the tracker's state."""

import logging
import time
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from gestured.capture.source import DeviceState, Note
from gestured.errors import InputError
from gestured.protocol.messages import State
from gestured.service.capture_process import Arrival, Batch, Finished, Opened, Reply, Request, Start, capture
from gestured.service.config import Config
from gestured.support.processes.process import STOP_PATIENCE_S, Down
from gestured.support.processes.supervisor import Supervisor

log = logging.getLogger(__name__)

_MAX_UNANSWERED = 64


class Changed(NamedTuple):
    """The tracker's state has changed. `tracking` is false if frames have stopped."""

    tracking: bool


class Refused(NamedTuple):
    """The source would not open with reloaded settings, so it is back on those in `config`."""

    reason: str
    config: Config


class Capture:
    def __init__(self, config: Config) -> None:
        self._config = config
        #: The settings from before a reload, until the source has worked with the new ones.
        self._fallback: Config | None = None
        #: Whether the daemon is ready for frames, and whether the present process has opened the source.
        self._released = self._open = False
        #: Whether the source has ever given a reading, and whether it is a device and not a file.
        self._has_worked = self._live = False
        #: How many frames have come from this source, which is where a replay would carry on.
        self._delivered = 0
        self._unanswered: deque[Future[None]] = deque()
        self.state: State = "starting"
        self.detail = ""
        self.finished = False
        self.dropped = 0
        self.child = Supervisor("capture", _job(config))

    @property
    def opened(self) -> bool:
        return self._open or self._released

    def release(self) -> None:
        """Let frames flow."""
        if not self._released:
            self._released = True
            self.child.send(Start(0))

    def close(self) -> None:
        """A process that is starting is killed at once: it holds no device, and may not notice a stop."""
        self.child.stop(STOP_PATIENCE_S if self._open else 0)

    def use(self, config: Config) -> bool:
        """Take new settings. Returns whether the source had to be opened again for them."""
        old, self._config = self._config, config
        if _job(old).args == _job(config).args:
            return False
        self._fallback = self._fallback or old
        self._delivered = self._delivered if config.source == old.source else 0
        self.close()
        self._forget_process()
        self.child.job = _job(config)
        self.child.start()
        self.state, self.detail = "starting", ""
        return True

    def tell(self, name: str, arguments: Mapping[str, Any]) -> "Future[None]":
        """Pass a request to the source. `poll` settles the future when the source has answered."""
        if not self._open or len(self._unanswered) >= _MAX_UNANSWERED:
            raise InputError("the source is not taking requests just now; try again in a moment")
        self.child.send(Request(name, arguments))
        self._unanswered.append(Future())
        return self._unanswered[-1]

    def poll(self) -> Iterator[Arrival | Batch | Note | Changed | Refused]:
        """What has come from the source, without the frames that have grown stale."""
        for item in self.child.poll():
            match item:
                case Arrival() | Batch():
                    yield from self._on_frames(item)
                case Note():
                    yield item
                case DeviceState(state, detail):
                    self._has_worked, self._fallback = True, None
                    yield from self._enter(state, detail)
                case Opened(live):
                    self._open, self._live = True, live
                    if self._released:
                        self.child.send(Start(self._delivered))
                case Reply(None):
                    self._unanswered.popleft().set_result(None)
                case Reply(error):
                    self._unanswered.popleft().set_exception(InputError(error))
                case Finished():
                    self.finished = True
                    return
                case Down():
                    yield from self._on_down(item)

    def _on_frames(self, item: Arrival | Batch) -> Iterator[Arrival | Batch | Changed]:
        self.child.patience_s = self._config.capture.hang_s
        self._has_worked, self._fallback = True, None
        if self.state in ("starting", "lost"):
            yield from self._enter("ok", "")
        if isinstance(item, Batch):
            self._delivered += len(item.recording)
            yield item
            return
        stale = time.perf_counter() - item.at > self._config.capture.stale_s
        self._delivered += 1 + item.skipped
        if stale or item.skipped:
            self.dropped += stale + item.skipped
            log.warning("recognition has fallen behind, so old frames are dropped")
        if not stale:
            yield item

    def _on_down(self, down: Down) -> Iterator[Changed | Refused]:
        self._forget_process()
        if down.refused and self._fallback:
            self._config, self._fallback = self._fallback, None
            self.child.job = _job(self._config)
            yield Refused(down.reason, self._config)
            return
        # A device that has worked may work again. A file's fault will not go away.
        if down.refused and not (self._has_worked and self._live):
            raise InputError(down.reason)
        yield from self._enter("lost", down.reason)

    def _forget_process(self) -> None:
        self._open = False
        while self._unanswered:
            self._unanswered.popleft().set_exception(InputError("the source was restarted; try again"))

    def _enter(self, state: State, detail: str) -> Iterator[Changed]:
        if (state, detail) == (self.state, self.detail):
            return
        if state != "ok":
            log.warning("the tracker is %s: %s", state, detail)
        elif self.state != "starting":
            log.info("the tracker is back")
        self.state, self.detail = state, detail
        yield Changed(tracking=state != "lost")


def _job(config: Config) -> "partial[None]":
    return partial(capture, config.source, config.source_settings, config.capture.speed)
