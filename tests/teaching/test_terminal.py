"""`gestured teach`, against the real daemon."""

import os
import pty
import subprocess

import psutil
import pytest

from gestured.motion.labels_file import read_takes
from tests.commands import GESTURED
from tests.service.harness import START_S, gestured, is_gone, wait_for

HEIGHT = ["--parameter", "height_m=0.3:0.7"]


def test_a_gesture_is_prompted_reviewed_trained_and_detected_with_no_restart(start, models, scratch):
    daemon = start(config=f'models = "{models}"\ncapture.speed = 10')
    run = daemon.control.status().run
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"99\n2\n\n")
    result = gestured(
        "teach", "tall", *HEIGHT, "--takes", 8, "--mirror", "--config", daemon.config_file, stdin=terminal
    )
    os.close(keyboard), os.close(terminal)
    assert result.returncode == 0, result.stderr
    assert "Take 1 of 8  height_m = 0.3  Get ready 3" in result.stderr
    assert "give numbers from 1 to 9" in result.stderr
    assert result.stdout.lstrip().startswith("tall is in use")
    assert "Mean error of height_m" in result.stdout
    assert len(read_takes(scratch / "data/gestured/takes/tall/dropped.csv")) == 1
    assert (models / "tall.json").exists()

    subscriber = daemon.subscribe()
    subscriber.next("status")
    daemon.control.tell_source(
        "perform", {"gesture": "height", "theta": {"height_m": 0.58}, "arm": "left", "auto": False}
    )
    subscriber.next(
        "gesture.tall", run=run, arm="left", where=lambda m: abs(m["theta"]["height_m"] - 0.58) < 0.04
    )

    # With its takes in hand the command goes straight to training, which is niced and dies with it.
    command = [*GESTURED, "teach", "tall", *HEIGHT, "--takes", "8", "--force", "--config", daemon.config_file]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as teaching:
        (worker,) = wait_for(psutil.Process(teaching.pid).children, START_S)
        wait_for(lambda: worker.nice() == 19)
        teaching.kill()
    wait_for(lambda: is_gone(worker))


def test_nothing_is_recorded_for_a_taken_name_or_a_movement_that_the_simulator_lacks(start, scratch):
    daemon = start()
    for arguments, message in ((["size"], "--force"), (["x", "--parameter", "a=0:1"], "can only perform")):
        result = gestured("teach", *arguments, "--config", daemon.config_file, stdin=subprocess.DEVNULL)
        assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert not list(scratch.rglob("*.csv"))


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["../x"], 2, "cannot be a name"),
        (["x", "--parameter", "a=1"], 2, "NAME=LOW:HIGH"),
        (["x", "--parameter", "a=nan:1"], 2, "low"),
        (["x"], 1, "Is it running"),
    ],
)
def test_a_mistake_gets_a_message(arguments, status, message):
    result = gestured("teach", *arguments)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
