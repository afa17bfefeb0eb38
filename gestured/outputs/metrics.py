"""The newest status as Prometheus metrics, at http://ADDRESS/metrics."""

from collections.abc import Collection, Iterable, Iterator
from ipaddress import ip_address
from typing import get_args
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from prometheus_client import CollectorRegistry, ProcessCollector, make_wsgi_app, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from gestured.errors import InputError
from gestured.outputs import HostPort, Output, OutputSettings
from gestured.protocol.endpoints import Address, host_name
from gestured.protocol.messages import Message, State, Status

_IDLE_CONNECTION_S = 5.0


class Settings(OutputSettings):
    address: HostPort = Address("127.0.0.1", 5590)
    #: Names by which it may be scraped, besides localhost and IP addresses.
    hosts: tuple[str, ...] = ()

    def listens_on(self) -> Address:
        return self.address


class Metrics(Output, Collector):
    families = frozenset({Status.family})

    def __init__(self, address: Address, hosts: Collection[str]) -> None:
        self._status: Status | None = None
        registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        try:
            self._server, _ = start_http_server(address.port, address.host, registry)
        except OSError as error:
            raise InputError(f"cannot serve metrics on {address}: {error.strerror}") from None
        names = {"localhost", address.host, *map(str.lower, hosts)}
        self._server.set_app(_guarded(make_wsgi_app(registry), names))
        # A client that connects and says nothing, or hangs up, must cost neither a thread nor a traceback.
        self._server.RequestHandlerClass.timeout = _IDLE_CONNECTION_S  # type: ignore[attr-defined]
        self._server.handle_error = lambda *_: None  # type: ignore[method-assign]

    def send(self, message: Message) -> None:
        assert isinstance(message, Status)
        self._status = message

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def collect(self) -> Iterator[Metric]:
        if (status := self._status) is None:
            return
        for name, meaning, value in (
            ("status_timestamp_seconds", "When the daemon's loop last reported", status.time),
            ("present", "Whether somebody is there", status.present),
            ("reload_failed", "Whether the last reload was refused", bool(status.problem)),
            ("frames_per_second", "Over the last second", status.fps),
            ("delay_seconds", "From a frame's arrival until it was handled", status.delay_ms / 1000),
            ("max_delay_seconds", "The longest delay in the last second", status.max_delay_ms / 1000),
        ):
            yield GaugeMetricFamily(f"gestured_{name}", meaning, value)
        yield CounterMetricFamily("gestured_frames", "Frames recognised", status.frames)
        yield CounterMetricFamily("gestured_dropped_frames", "Frames skipped as stale", status.dropped)
        yield CounterMetricFamily("gestured_capture_restarts", "Capture processes replaced", status.restarts)
        states = GaugeMetricFamily("gestured_tracker_state", "1 for the present state", labels=["state"])
        for state in get_args(State):
            states.add_metric([state], state == status.state)
        detections = CounterMetricFamily("gestured_detections", "Gestures detected", labels=["gesture"])
        active = GaugeMetricFamily("gestured_gesture_active", "1 if enabled and tracked", labels=["gesture"])
        for name, gesture in status.gestures.items():
            detections.add_metric([name], gesture.detections)
            active.add_metric([name], gesture.active and gesture.enabled)
        yield from (states, detections, active)


def _guarded(app: WSGIApplication, names: set[str]) -> WSGIApplication:
    """Refuse unknown host names, against DNS rebinding. An IP address cannot be rebound, so it passes."""

    def check(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        name = host_name(request.get("HTTP_HOST", "")) or ""
        if name in names or _is_address(name):
            return app(request, respond)
        respond("403 Forbidden", [("Content-Type", "text/plain")])
        return [b"This host name is not among `hosts` in the [outputs.metrics] table."]

    return check


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def open_output(settings: Settings) -> Output:
    return Metrics(settings.address, settings.hosts)
