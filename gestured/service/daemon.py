"""The daemon's one loop: frames first, then subscribers, requests and whatever is due."""

import gc
import logging
import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import zmq

from gestured.capture.source import Note
from gestured.protocol import control
from gestured.protocol.endpoints import control_path
from gestured.protocol.messages import Presence, Status
from gestured.service import systemd
from gestured.service.capture import Capture, Changed, Refused
from gestured.service.capture_process import Arrival, Batch
from gestured.service.config import Config, load_config
from gestured.service.control_server import ControlServer
from gestured.service.curve import read_curve_keys
from gestured.service.daemon_pipeline import DaemonPipeline
from gestured.service.meter import Meter
from gestured.service.page import Page
from gestured.service.pipeline import SCORES_EVERY_S
from gestured.service.publisher import Publisher
from gestured.service.reloader import Reloader
from gestured.service.resources import Resources, load_resources, reload_resources
from gestured.service.signals import Signals
from gestured.support.processes.supervisor import START_PATIENCE_S
from gestured.teaching.folders import Folders
from gestured.web.settings import PageSetup

log = logging.getLogger(__name__)

_TICK_S = SCORES_EVERY_S
_STATUS_EVERY_S = 1.0
#: The settings that a reload cannot change, since the sockets are bound only once.
_FIXED_AT_START = ("publish", "control", "curve", "plain_text")


def run_daemon(
    config_file: Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    duration_s: float | None = None,
    wait_for_subscriber: bool = False,
    on_ready: Callable[[Status], None] = lambda status: None,
    is_wanted: Callable[[], bool] = lambda: True,
) -> None:
    """Run until it is told to stop, the end of the source, or `duration_s` after the first frame.

    The first two arguments are those of `load_config`. Call it on the main thread. The loop that handles
    frames calls `is_wanted` ten times a second, and stops if it is false.
    """
    signals = Signals()
    with signals.handled(), ExitStack() as cleanup:
        daemon = Daemon(partial(load_config, config_file, overrides), signals, is_wanted, cleanup)
        signals.loop_has_begun = True
        gc.freeze()  # Otherwise each full collection walks numba's objects, and delays a frame by 50 ms.
        daemon.run(math.inf if duration_s is None else duration_s, wait_for_subscriber, on_ready)


class Daemon:
    def __init__(
        self,
        read_config: Callable[[], Config],
        signals: Signals,
        is_wanted: Callable[[], bool],
        cleanup: ExitStack,
    ) -> None:
        systemd.notify(f"EXTEND_TIMEOUT_USEC={START_PATIENCE_S * 1e6:.0f}")
        self._config = config = read_config()
        self._signals, self._started_at, self._version = signals, time.monotonic(), version("gestured")
        # Sockets come first, so that a second daemon fails before it touches the first one's camera.
        context = cleanup.enter_context(zmq.Context())
        self._publisher = Publisher(context, cleanup)
        keys = read_curve_keys(config.curve) if config.curve else None
        self._endpoint = self._publisher.bind(config.publish, keys)
        path = config.control or control_path(self._endpoint)
        self._control = ControlServer(context, path, cleanup)
        self._page_endpoint = self._publisher.bind_for_page(path.with_name(f"{path.name}.messages"))
        self._publisher.use_outputs(config.outputs)
        self._publisher.wait_for_slow_subscribers(config.capture.speed == 0)
        self._capture = Capture(config)
        cleanup.callback(self._capture.close)
        self._page = Page(self._page_setup(config))
        cleanup.callback(self._page.close)
        self._pipeline = DaemonPipeline(load_resources(config), self._publisher)
        self._reloader = Reloader(
            lambda: reload_resources(read_config(), self._pipeline.models, self._pipeline.skipped), self._use
        )
        self._meter = Meter(time.monotonic())
        self._watchdog = systemd.Watchdog()
        self._is_wanted = is_wanted
        self._first_frame_at, self._tick_at = math.inf, 0.0
        self._status_at = time.monotonic() + _STATUS_EVERY_S

    def run(self, duration_s: float, wait_for_subscriber: bool, on_ready: Callable[[Status], None]) -> None:
        try:
            if self._turn_until(lambda: self._capture.opened and self._page.settled):
                log.info("publishing %s from %s on %s", *self._summary())
                systemd.notify("READY=1")
                on_ready(self._draft_status())
            if wait_for_subscriber:
                self._turn_until(lambda: time.monotonic() > self._publisher.greeting.first_listens_at)
            self._capture.release()
            self._turn_until(lambda: time.monotonic() > self._first_frame_at + duration_s)
        finally:
            self._signals.stop = True
            systemd.notify("STOPPING=1")
            self._pipeline.lose()  # Releases every hold and press, so that none is left over in an app.
            self._pipeline.send(Status, **self._status_fields() | {"state": "stopped", "detail": ""})

    def _turn_until(self, done: Callable[[], bool]) -> bool:
        """Run the loop until `done()` is true. Returns False if the daemon has to stop before that."""
        while not (self._signals.stop or self._capture.finished):
            if done():
                return True
            self._turn()
        return False

    def _turn(self) -> None:
        watched: list[tuple[Any, int]] = [
            (self._publisher.socket, zmq.POLLIN),
            (self._control.socket, zmq.POLLIN),
        ]
        for child in (self._capture.child, self._page.child):
            if child and child.link:
                watched.append((child.link.fileno(), zmq.POLLIN))
        wait_s = min(self._tick_at, self._publisher.greeting.due_at) - time.monotonic()
        ready = dict(zmq.zmq_poll(watched, max(math.ceil(1000 * wait_s), 0)))
        self._take_frames()
        now = time.monotonic()
        if self._publisher.socket in ready:
            self._publisher.take_subscriptions(now)
        if self._publisher.greeting.take(now):
            self._send_status()
            self._pipeline.send(Presence, **self._pipeline.presence)
        if self._control.socket in ready:
            self._control.answer_one(self._handle)
        if reason := self._page.poll():
            self._reloader.refuse(reason)
        if now >= self._tick_at:
            self._tick(now)

    def _take_frames(self) -> None:
        for item in self._capture.poll():
            match item:
                case Arrival(frame, at):
                    self._pipeline.push_arrival(frame)
                    self._meter.count(1, time.perf_counter() - at)
                case Batch(recording):
                    began = time.perf_counter()
                    self._pipeline.push_batch(item)
                    self._meter.count(len(recording), time.perf_counter() - began)
                case Note():
                    if self._pipeline.note(item):
                        self._send_status()
                case Changed(tracking):
                    if not tracking:
                        self._pipeline.lose()
                    self._send_status()
                case Refused(reason, running):
                    kept = {key: getattr(running, key) for key in ("source", "sources", "capture")}
                    self._config = self._config.model_copy(update=kept)
                    self._reloader.refuse(reason)
        if self._meter.frames and self._first_frame_at == math.inf:
            self._first_frame_at = time.monotonic()

    def _tick(self, now: float) -> None:
        self._tick_at = now + _TICK_S
        self._watchdog.feed(now)
        if not self._is_wanted():
            self._signals.stop = True
        self._pipeline.send_scores()
        if self._signals.reload:
            self._signals.reload = False
            self._reloader.request()
        if self._reloader.poll():
            self._send_status()
        if now >= self._status_at:
            self._status_at = now + _STATUS_EVERY_S
            self._meter.close_period(now)
            self._pipeline.log_inactive()
            self._send_status()

    def _handle(self, request: control.Request) -> object:
        match request:
            case control.Ask(request="status"):
                return self._draft_status()
            case control.Ask(request="locations"):
                folders = Folders.of_this_user(self._config.models)
                return control.Locations(
                    messages=self._page_endpoint, models=folders.configured, data=folders.data
                )
            case control.Ask(request="reload"):
                return self._reloader.request()
            case control.Ask(request="snapshot"):
                return self._pipeline.history.as_json()
            case control.Ask(request="reload_screen"):
                self._pipeline.reload_screen()
            case control.Ask(request="stop"):
                self._signals.stop = True
            case control.TellSource():
                return self._capture.tell(request.name, request.arguments)
            case control.Enable():
                self._pipeline.enable(request.gesture, request.on)
            case control.SetSensitivity():
                self._pipeline.recognizer.sensitivity = request.value
        self._send_status()
        return None

    def _use(self, resources: Resources) -> dict[str, list[str]]:
        """Swap in what a reload has read. Only opening the outputs can fail, so that comes first."""
        fixed = {key: getattr(self._config, key) for key in _FIXED_AT_START}
        need_restart = [key for key, running in fixed.items() if getattr(resources.config, key) != running]
        config = resources.config.model_copy(update=fixed)
        self._publisher.use_outputs(config.outputs)
        self._publisher.wait_for_slow_subscribers(config.capture.speed == 0)
        self._publisher.allow(resources.keys)
        self._pipeline.use(resources)
        if self._capture.use(config):
            self._pipeline.change_source()
        self._page.use(self._page_setup(config))
        self._config = config
        log.info("reloaded: publishing %s from %s on %s", *self._summary())
        if need_restart:
            log.warning("a change to %s takes a restart", ", ".join(need_restart))
        return {"gestures": list(resources.models), "need_restart": need_restart}

    def _summary(self) -> tuple[str, str, str]:
        return ", ".join(self._pipeline.models), self._config.scheme, self._endpoint

    def _page_setup(self, config: Config) -> PageSetup:
        endpoint, path = self._page_endpoint, self._control.path
        return PageSetup(config.web, endpoint, path, config.models, config.screen.file)

    def _send_status(self) -> None:
        fields = self._status_fields()
        self._pipeline.send(Status, **fields)
        systemd.notify(f"STATUS=tracker {fields['state']} {fields['detail']}".rstrip())

    def _draft_status(self) -> Status:
        """The status as of now, for a request. It is not published, and has the last published `seq`."""
        stamper = self._pipeline.stamper
        return stamper.draft(Status, max(stamper.sent[Status.family], 1), self._status_fields())

    def _status_fields(self) -> dict[str, Any]:
        pipeline, capture, gestures = self._pipeline, self._capture, self._pipeline.gestures()
        return self._meter.figures | {
            "version": self._version,
            "state": capture.state,
            "detail": capture.detail,
            "problem": self._reloader.problem,
            "present": pipeline.presence["present"],
            "source": self._config.scheme,
            "publish": self._endpoint,
            "web": self._page.url,
            "uptime_s": round(time.monotonic() - self._started_at, 3),
            "t": pipeline.frame.t if pipeline.frame else None,
            "frames": self._meter.frames,
            "dropped": capture.dropped,
            "restarts": capture.child.restarts,
            "sensitivity": pipeline.recognizer.sensitivity,
            "gestures": gestures,
            "inactive": [name for name, gesture in gestures.items() if not gesture["active"]],
            "screen_calibrated": pipeline.screen_calibrated,
            "skipped": pipeline.skipped,
            **pipeline.status_notes,
            "pitch_deg": pipeline.pitch_deg(),
        }
