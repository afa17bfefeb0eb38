"""The driver and the emulator on a real pseudo-terminal, with a clock that only the driver's waits advance.

The two take turns, so a test has the same result however busy the machine is, and takes no real time.
"""

from contextlib import ExitStack, closing

import pytest

from gestured.capture.polhemus import driver, line, probe
from gestured.capture.polhemus.emulator import tracker
from gestured.capture.polhemus.settings import Settings
from gestured.capture.source import open_source
from tests.capture.polhemus.movement import circling

_STEP_S = 0.004


class Bench:
    """Stands in for the module `time`."""

    def __init__(self, link, stack):
        self._link, self._stack = link, stack
        self._now = 1000.0
        self._emulator = None

    def monotonic(self):
        return self._now

    def sleep(self, duration_s):
        end = self._now + duration_s
        while self._now < end:
            self._now = min(self._now + _STEP_S, end)
            if self._emulator:
                self._emulator.catch_up()

    def connect(self, model, *faults, recording=None, **settings):
        """An emulator, and a source's readings. The test fails afterwards if a forbidden command was sent."""
        emulator = tracker.Emulator(model, recording or circling(), self._link, faults)
        self._emulator = self._stack.enter_context(emulator)
        source = open_source(f"polhemus:{self._link}", Settings(**settings))
        return emulator, self._stack.enter_context(closing(source.read()))

    def disconnect(self):
        self._stack.close()
        self._emulator = None


@pytest.fixture
def bench(tmp_path, monkeypatch):
    with ExitStack() as stack:
        bench, read = Bench(tmp_path / "port", stack), line.Line.read
        for module in (driver, line, probe, tracker):
            monkeypatch.setattr(module, "time", bench)
        monkeypatch.setattr(tracker.Emulator, "_run", lambda _: None)
        monkeypatch.setattr(driver, "_REPORT_EVERY_S", None)
        monkeypatch.setattr(line, "_READ_TIMEOUT_S", 0)
        monkeypatch.setattr(line.Line, "read", lambda port: read(port) or bench.sleep(_STEP_S) or b"")
        yield bench
