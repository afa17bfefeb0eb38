"""Real child processes. These run on Windows too."""

import subprocess
import sys
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from gestured.support.processes import supervisor
from gestured.support.processes.process import Down, Process
from gestured.support.processes.supervisor import Supervisor
from tests.service.harness import START_S, is_gone, wait_for
from tests.support.processes import jobs


@pytest.mark.parametrize(
    ("job", "reason", "refused", "logged"),
    [
        (jobs.refuse, "no such camera", True, "100% of θ"),
        (jobs.fail, "the test process failed: KeyError('oops')", False, "Traceback"),
        (jobs.die, "the test process died", False, ""),
    ],
)
def test_the_parent_learns_why_a_job_ended(job, reason, refused, logged, caplog):
    caplog.set_level("INFO")
    process = Process("test", job)
    process.link.send("never read")
    (down,) = wait_for(process.receive)
    process.stop()
    assert (down.reason, down.refused) == (reason, refused)
    assert logged in caplog.text


def test_a_job_that_is_stopped_gets_all_that_was_sent_and_tidies_up(tmp_path):
    process = Process("test", partial(jobs.tidy_up, tmp_path / "note"))
    process.link.send(bytes(5_000_000))
    process.stop(START_S)
    assert (tmp_path / "note").read_text() == "5000000"


def test_a_job_that_will_not_stop_is_killed():
    process = Process("test", jobs.ignore_the_link)
    child = psutil.Process(*wait_for(process.receive))
    process.stop(patience_s=0)
    wait_for(lambda: is_gone(child))


PARENT = """
import functools, pathlib, sys
from gestured.support.processes.process import Process
from tests.support.processes import jobs
children = [
    Process("tidy", functools.partial(jobs.tidy_up, pathlib.Path(sys.argv[1])), outlives_parent=True),
    Process("deaf", jobs.ignore_the_link),
]
for child in children:
    while not (said := child.receive()):
        child.link.wait(1)
    print(*said, flush=True)
input()
"""


def test_no_child_outlives_a_killed_parent_and_one_that_lingers_tidies_up(tmp_path):
    command = [sys.executable, "-c", PARENT, tmp_path / "note"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        children = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        parent.kill()
    wait_for(lambda: all(map(is_gone, children)))
    assert (tmp_path / "note").exists()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(supervisor, "time", clock)
    return clock


def test_a_child_that_keeps_dying_is_started_again_after_2_s_at_most(clock):
    child, waits_s = Supervisor("test", jobs.die), []
    for _ in range(4):
        wait_for(child.poll)
        died_at = clock.now
        while child.link is None:
            clock.now += 0.25
            child.poll()
        waits_s.append(clock.now - died_at)
    child.stop(patience_s=0)
    assert waits_s == [0.5, 1, 2, 2]


def test_silence_is_a_hang_unless_the_parent_was_asleep_too(clock):
    child = Supervisor("test", jobs.ignore_the_link)
    wait_for(child.poll)
    child.patience_s = 3
    clock.now += 3600
    assert child.poll() == []
    clock.now += 1
    assert child.poll() == []
    clock.now += 1
    assert child.poll() == [Down("the test process hung for 3 s")]
    child.stop()
