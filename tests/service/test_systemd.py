import os
import signal
import socket

import pytest

from gestured.service.systemd import Watchdog, notify
from tests.service.harness import START_S


@pytest.fixture
def manager(scratch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(scratch / "notify"))
        manager.settimeout(START_S)
        yield manager


def until(manager, prefix):
    while not (notice := manager.recv(4096).decode()).startswith(prefix):
        pass
    return notice


def test_daemon_is_ready_and_feeds_the_watchdog_without_its_tracker(start, scratch, manager):
    env = {"NOTIFY_SOCKET": manager.getsockname(), "WATCHDOG_USEC": "300000"}
    daemon = start("--source", f"polhemus:{scratch}/absent", env=env, wait=False)
    until(manager, "READY=1")
    assert "absent" in until(manager, "STATUS=tracker lost")
    for _ in range(3):
        until(manager, "WATCHDOG=1")
    daemon.process.send_signal(signal.SIGTERM)
    until(manager, "STOPPING=1")


def test_watchdog_of_another_process_is_left_alone(manager, monkeypatch):
    monkeypatch.setenv("NOTIFY_SOCKET", manager.getsockname())
    monkeypatch.setenv("WATCHDOG_USEC", "1")
    monkeypatch.setenv("WATCHDOG_PID", str(os.getpid() + 1))
    Watchdog().feed(1.0)
    notify("STATUS=one\nREADY=1")
    assert manager.recv(4096) == b"STATUS=one READY=1"
