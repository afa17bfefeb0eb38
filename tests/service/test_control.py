import json
import shutil
import signal
import stat
import subprocess

import numpy as np
import pytest

from gestured.errors import InputError
from gestured.motion.recording_file import read_recording
from gestured.protocol.client import Client
from tests.commands import GESTURED
from tests.service.harness import HELD_POINT, ON_REQUEST, gestured


def test_commands_find_a_daemon_by_its_endpoint_alone(scratch):
    endpoint = f"ipc://{scratch}/out"
    absent = gestured("status", endpoint)
    assert (absent.returncode, absent.stdout) == (1, "")
    assert "Is it running" in absent.stderr
    with subprocess.Popen([*GESTURED, "run", "--publish", endpoint]) as daemon:
        try:
            with Client(endpoint, topics="status") as client:
                next(status for status in client if status.state == "ok")
            assert gestured("tune", endpoint, "--off", "size", "--sensitivity", 0.75).returncode == 0
            assert "Reloaded point, size" in gestured("reload", endpoint).stdout
            text = gestured("status", endpoint).stdout
            assert "simulator is ok" in text and "switched off" in text and "0.75" in text
            (folder,) = scratch.glob("gestured-*")
            assert all(stat.S_IMODE(path.stat().st_mode) & 0o077 == 0 for path in (folder, *folder.iterdir()))
        finally:
            daemon.terminate()


def test_control_folder_that_others_can_write_is_refused(scratch):
    folder = scratch / f"gestured-{scratch.stat().st_uid}"
    folder.mkdir()
    folder.chmod(0o777)
    result = gestured("run", "--publish", "tcp://127.0.0.1:*")
    assert result.returncode == 2
    assert "is not private" in result.stderr


def test_gesture_that_is_switched_off_stays_silent_until_it_is_on(start, show):
    daemon = start(config=show.looping(30) + 'recognition.disabled = ["point"]')
    subscriber = daemon.subscribe()
    subscriber.next("gesture.", where=lambda message: message["t"] > show.take.recording.t[-1])
    assert not subscriber.of("gesture.point")
    daemon.control.enable("point")
    subscriber.next("gesture.point")
    with pytest.raises(InputError, match="no gesture 'pont'"):
        daemon.control.enable("pont")
    with pytest.raises(InputError, match="less than or equal to 1"):
        daemon.control.set_sensitivity(2)
    with pytest.raises(InputError, match="does not take the request"):
        daemon.control.tell_source("perform")


def test_snapshot_saves_the_last_30_seconds_and_overwrites_nothing(start, scratch, show):
    daemon = start(config=show.looping(40))
    daemon.status_when(lambda status: (status.t or 0) > 31)
    command = ("snapshot", "--config", daemon.config_file, "--out", scratch / "last.csv")
    assert gestured(*command).returncode == 0
    saved, played = read_recording(scratch / "last.csv"), show.take.recording
    assert 28.9 < saved.t[-1] - saved.t[0] < 30.001
    nearest = np.abs(played.t - saved.t[-1] % (played.t[-1] - played.t[0] + 1)).argmin()
    np.testing.assert_allclose(saved.points[-1], played.points[nearest], atol=1e-3)
    assert "already exists" in gestured(*command).stderr


def test_reload_swaps_in_models_and_settings_without_losing_a_frame(start, show, models):
    config = show.looping(12) + f'models = "{models}"\n'
    daemon = start(config=config)
    subscriber = daemon.subscribe("gesture.", "status", "frame")
    daemon.control.enable("size", False)
    (models / "point.json").rename(models / "aim.json")
    daemon.configure(config + 'device = "lobby"\nplain_text = true\nrecognition.sensitivity = 0.625')
    assert daemon.control.reload()["need_restart"] == ["plain_text"]
    assert subscriber.next("gesture.aim")["device"] == "lobby"
    status = daemon.control.status()
    assert (status.sensitivity, status.gestures["size"].enabled, status.dropped) == (0.625, False, 0)
    assert "point" not in status.gestures
    subscriber.assert_nothing_missed()


def test_sighup_loads_taught_gestures_and_keeps_a_hold_when_nothing_changed(start, scratch, models):
    daemon = start(config=ON_REQUEST)
    subscriber = daemon.subscribe("hold.", "status")
    subscriber.next("status", state="ok")
    daemon.control.tell_source("perform", HELD_POINT)
    subscriber.next("hold.point")
    daemon.control.reload()
    reloaded_t = daemon.control.status().t
    subscriber.next("hold.point", released=False, where=lambda hold: hold["t"] > reloaded_t)
    (taught := scratch / "data" / "gestured" / "models").mkdir(parents=True)
    shutil.copy(models / "swipe_up.json", taught / "lift.json")
    daemon.process.send_signal(signal.SIGHUP)
    assert {"lift", "point"} <= daemon.status_when(lambda status: "lift" in status.gestures).gestures.keys()


def test_reload_changes_the_source_and_goes_back_from_one_that_will_not_open(start, show):
    daemon = start()
    daemon.status_when(lambda status: status.state == "ok")
    daemon.configure('source = "replay:absent.csv"')
    daemon.control.reload()
    status = daemon.status_when(lambda status: status.problem and status.state == "ok")
    assert status.source == "simulator"
    assert "absent.csv" in status.problem
    daemon.configure(show.looping())
    daemon.control.reload()
    daemon.subscribe().next("gesture.")
    status = json.loads(gestured("status", "--control", daemon.control.path, "--json").stdout)
    assert (status["source"], status["problem"]) == ("replay", "")
