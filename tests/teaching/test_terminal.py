"""`gestured teach` and `gestured gestures`, against the real daemon."""

import os
import pty
import shutil
import subprocess
from threading import Thread

import psutil
import pytest

from gestured.bundled_files import BUNDLED_MODELS
from gestured.motion.labels_file import read_takes
from gestured.protocol.keys import make_keys
from gestured.teaching import lesson_store
from gestured.teaching.lesson import Lesson
from tests.commands import GESTURED
from tests.service.harness import START_S, gestured, is_gone, wait_for
from tests.teaching.performer import Performer, clips
from tests.teaching.seeding import contents, saved_lesson

QUICK = "capture.speed = 3\ncapture.stale_s = 60\n"
PHASES = {
    "Get ready": "countdown",
    "Make the gesture": "go",
    "Relax": "relax",
    "did not count": "again",
    "move about": "other",
    "That is all": "done",
}


def typing(keys, *arguments):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, keys.encode())
    try:
        return gestured(*arguments, stdin=terminal)
    finally:
        os.close(keyboard), os.close(terminal)


def unattended(*arguments):
    return gestured(*arguments, stdin=subprocess.DEVNULL)


def test_a_shape_with_a_hindi_name_is_taught_under_curve_and_detected_with_no_restart(
    start, models, data, tmp_path
):
    _, secret = make_keys(models.parent, "kiosk")
    curve = f'[curve]\nsecret_key = "{secret}"\nclients = "{models.parent}"'
    daemon, name = start(config=f'models = "{models}"\n{QUICK}{curve}'), "सींग"
    saved_lesson(data / "takes", Lesson(name=name), ("horns",) * 3)
    command = [
        "teach",
        name,
        "--movement",
        "horns",
        "--takes",
        "4",
        "--mirror",
        "--config",
        daemon.config_file,
    ]
    result = typing("99\n2\n\n", *command)
    assert result.returncode == 0, result.stderr
    assert "Take 4 of 4  Get ready 3" in result.stderr
    assert "give numbers from 1 to 5" in result.stderr
    assert result.stdout.lstrip().startswith(f"{name} is in use")
    assert "for the hand's shape" in result.stdout
    assert len(read_takes(data / "takes" / name / "dropped.csv")) == 1
    assert (models / f"{name}.json").exists()

    daemon.endpoint = daemon.control.locations().messages
    subscriber = daemon.subscribe()
    subscriber.next("status")
    daemon.control.tell_source("perform", {"gesture": "horns", "arm": "left", "hold_s": 2, "auto": False})
    subscriber.next(f"gesture.{name}", arm="left")

    # With its takes in hand the command goes straight to training, which is niced and dies with it.
    (tmp_path / "sitecustomize.py").unlink()
    with subprocess.Popen([*GESTURED, *command, "--force"], stdin=subprocess.DEVNULL) as teaching:
        (worker,) = wait_for(psutil.Process(teaching.pid).children, START_S)
        wait_for(lambda: worker.nice() == 19, START_S)
        teaching.kill()
    wait_for(lambda: is_gone(worker))


def test_a_movement_of_the_fingers_is_taught_from_a_real_hand(start, own_tracker, shared):
    *taught, first, second = clips(shared / "data/shrec21", "grab", most=10, around_s=0.2)
    others = [
        clip for name in ("one", "circle", "deny") for clip in clips(shared / "data/shrec21", name, most=3)
    ]
    daemon, phases = start(config=own_tracker.config), ["waiting"]
    performer = Performer(own_tracker.serve(daemon), lambda: phases[-1])
    command = [*GESTURED, "teach", "grab", "--takes", "8", "--config", daemon.config_file]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as teaching:
        read = (phase for line in teaching.stderr for words, phase in PHASES.items() if words in line)
        Thread(target=lambda: [phases.append(phase) for phase in read], daemon=True).start()
        try:
            assert [performer.take(clip) for clip in taught] == ["relax"] * 8
            performer.other_movement(others)
            report = teaching.stdout.read()
        finally:
            teaching.kill()
    assert "using the fingers" in report, report
    for clip in (first, second):
        own_tracker.empty_room()
        own_tracker.play(clip.held(1.5, 1.5))
    assert daemon.control.status().gestures["grab"].detections == 2


def test_a_lesson_that_would_replace_mix_or_fail_is_not_begun(start, data):
    saved_lesson(data / "takes")
    before, config = contents(data), ("--config", start().config_file)
    for arguments, message in [
        (["size", "--parameter", "size_m=0.2:0.9"], "pass --force"),
        (["lift"], "--movement"),
        (["height", "--parameter", "hieght_m=0.25:0.7", "--afresh"], "can only perform"),
        (["height", "--parameter", "height_m=25:70", "--afresh"], "keep height between 5 cm and"),
        (["height", "--parameter", "height_m=0.1:0.3"], "10 cm to 30 cm. To go on, pass --add or --afresh"),
    ]:
        result = unattended("teach", *arguments, *config)
        assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    result = typing("\n", "teach", "height", "--parameter", "size_m=0.2:0.9", *config)
    assert (result.returncode, "1  Set them aside and start afresh" in result.stderr) == (1, True)
    with lesson_store.locked(data / "takes"):
        assert "another window" in unattended("teach", "horns", *config).stderr
    assert contents(data) == before


def test_gestures_are_listed_removed_and_restored_with_or_without_a_daemon(start, data):
    (data / "models").mkdir(parents=True)
    shutil.copy(BUNDLED_MODELS / "wave.json", data / "models/point.json")
    (data / "models/broken.json").write_text("")
    daemon = start()
    command = ("gestures", "--config", daemon.config_file)
    assert "pass --force" in unattended(*command, "--remove", "wave").stderr
    listed = typing("1\n", *command, "--remove", "wave").stdout
    assert "wave" not in daemon.control.status().gestures
    rows = [" ".join(line.split()) for line in listed.splitlines()]
    assert {"wave removed", "point replaces the bundled one on", "broken unusable"} <= {*rows}

    daemon.control.stop()
    daemon.process.wait()
    assert unattended(*command, "--restore", "point", "--force").returncode == 0
    assert [path.name for path in (data / "models").rglob("point*")] == ["point.1.json"]


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["../x"], 2, "cannot be a name"),
        (["x", "--parameter", "a=1"], 2, "NAME=LOW:HIGH"),
        (["x"], 1, "Is it running"),
    ],
)
def test_a_mistake_gets_a_message(arguments, status, message):
    result = gestured("teach", *arguments)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
