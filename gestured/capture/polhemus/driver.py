"""A tracker as a source of frames, found again for ever whenever it is lost."""

import time
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import count

from gestured.capture.polhemus.handshake import Tracker, connect
from gestured.capture.polhemus.line import Line, TrackerLost
from gestured.capture.polhemus.records import Parser, Record, describe_error
from gestured.capture.polhemus.settings import Settings
from gestured.capture.polhemus.tracking import Tracking
from gestured.capture.source import DeviceState, Reading, Source

_RETRY_S = 0.3
_REPORT_EVERY_S = 0.5
_SILENCE_S = 0.8
_DRAIN_S = 0.1
_CHECK_S = 1.0
_SLOWEST_HZ = 20


class Polhemus(Source):
    live = True

    def __init__(self, port: str, settings: Settings) -> None:
        self._port = port
        self._settings = settings
        self._started = time.monotonic()

    def read(self) -> Generator[Reading, None, None]:
        lost = DeviceState("lost", f"{self._port}: looking for a tracker")
        while True:
            try:
                # Closed before it is opened again: an adapter comes back under a new name while its old
                # port is held.
                with closing(Line(self._port, self._settings.baud)) as line:
                    tracker = yield from self._connect(line, lost)
                    yield from self._stream(line, tracker)
            except TrackerLost as error:
                lost = DeviceState("lost", f"{self._port}: {error}")
            yield lost
            time.sleep(_RETRY_S)

    def _connect(self, line: Line, meanwhile: DeviceState) -> Generator[DeviceState, None, Tracker]:
        """The handshake takes longer than a source may be quiet, so it runs on a thread."""
        with ThreadPoolExecutor(max_workers=1) as thread:
            handshake = thread.submit(connect, line, self._settings)
            while not wait([handshake], timeout=_REPORT_EVERY_S).done:
                yield meanwhile
            return handshake.result()

    def _stream(self, line: Line, tracker: Tracker) -> Iterator[Reading]:
        if not tracker.stations & self._settings.stations.keys():
            found = ", ".join(map(str, sorted(tracker.stations)))
            raise TrackerLost(f"the only sensors are on station {found}; name their points in `stations`")
        parser = Parser(tracker.layout)
        tracking = Tracking(self._settings, tracker.stations)
        name = f"{tracker.model.upper()} on {self._port}"
        recent: list[Record] = []
        checked = time.monotonic()
        ordinals = count()
        yield DeviceState("ok", name)
        with closing(_deliveries(line, tracker, parser)) as deliveries:
            for now, records in deliveries:
                # The first frame has no sensor in it, since a position needs a second that agrees.
                yield from (
                    frame for frame in tracking.frames(records, now - self._started) if next(ordinals)
                )
                recent += records
                if now - checked >= _CHECK_S:
                    problem = self._problem(tracker, recent, parser.skipped_bytes, tracking.clock.rate_hz())
                    yield (
                        DeviceState("degraded", f"{name}: {problem}") if problem else DeviceState("ok", name)
                    )
                    recent, parser.skipped_bytes, checked = [], 0, now

    def _problem(
        self, tracker: Tracker, records: list[Record], skipped_bytes: int, rate_hz: float | None
    ) -> str | None:
        if skipped_bytes > len(records):  # about one record in thirty is lost
            return "records arrive damaged; check the cable, and that no other program reads the port"
        expected = tracker.stations & self._settings.stations.keys()
        if silent := expected - {record.station for record in records}:
            return f"station {min(silent)} has stopped reporting; check its sensor's plug"
        # A flagged record is still used: the code is the last fault found, which may be long past.
        if flagged := next((record for record in records if record.error), None):
            return f"station {flagged.station} reports {describe_error(tracker.model, flagged.error)}"
        if rate_hz is not None and rate_hz < _SLOWEST_HZ:
            return f"under {_SLOWEST_HZ} frames a second; use the binary encoding and 115200 baud"
        return None


def _deliveries(
    line: Line, tracker: Tracker, parser: Parser
) -> Generator[tuple[float, list[Record]], None, None]:
    """Records as they come, with the time. The tracker is stopped afterwards, if it can still be reached."""
    try:
        line.send(tracker.request)
        asked = heard = fresh_from = time.monotonic()
        while True:
            if tracker.poll_s is not None:
                time.sleep(max(0.0, asked + tracker.poll_s - time.monotonic()))
                line.send(tracker.request)
                asked = time.monotonic()
            records = parser.feed(line.read())
            now = time.monotonic()
            if parser.restarted:
                raise TrackerLost("the tracker has restarted")
            if records:
                # After a stall, the port's buffer holds old records that would join up with the new ones.
                fresh_from = now + _DRAIN_S if now - heard > _SILENCE_S else fresh_from
                heard = now
                if now >= fresh_from:
                    yield now, records
            elif now - heard > _SILENCE_S:
                raise TrackerLost("the tracker has stopped sending records; check its power and cable")
    finally:
        with suppress(TrackerLost):
            line.send(tracker.stop)
