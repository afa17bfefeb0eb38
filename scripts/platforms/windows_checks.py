"""gestured on a Windows Python, as its users run it. `scripts/platforms/wine` runs these under Wine.

On Windows: `python -m pytest scripts/platforms/windows_checks.py`. One check works the mouse and F7.
"""

import asyncio
import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
import winreg
from contextlib import suppress

import aiohttp
import psutil
import pytest
from pynput import keyboard

from gestured import AsyncClient
from gestured.bundled_files import BUNDLED_MODELS
from gestured.capture.recorder import record
from gestured.errors import InputError
from gestured.motion.recording_file import write_recording
from gestured.protocol.control import Control
from gestured.protocol.endpoints import control_path
from gestured.protocol.keys import make_keys
from tests.commands import GESTURED
from tests.conftest import nothing_taught, shared  # noqa: F401
from tests.performances import HEIGHTS, acted
from tests.service.conftest import scratch, show, start  # noqa: F401
from tests.service.harness import START_S, Subscriber, free_port, gestured, is_gone, wait_for
from tests.visitor import Visitor

# ruff: noqa: F811
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"


def family(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def named(name, processes):
    return next(each for each in processes if not is_gone(each) and name in each.cmdline())


def training(*arguments):
    """With no time limit but pytest's, since a first training compiles for minutes."""
    return subprocess.check_output([*GESTURED, *arguments], input="", encoding="utf-8")


def test_the_demo_serves_its_page_and_its_detections_and_stops_when_asked():
    async def first_detections(page):
        async with aiohttp.ClientSession() as session, AsyncClient(endpoint) as client:
            socket = await session.ws_connect(f"{page}/events?topics=gesture")
            return await asyncio.gather(socket.receive_json(timeout=START_S), client.receive(START_S))

    endpoint = f"tcp://127.0.0.1:{free_port()}"
    control = Control(control_path(endpoint))
    command = [*GESTURED, "demo", "--no-browser", "--publish", endpoint, "--web", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as demo:
        try:
            assert re.search(" point .*azimuth_deg=", demo.stdout.readline())
            page, processes = control.status().web.rstrip("/"), family(demo)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<title>" in opener.open(page).read()
            assert "javascript" in opener.open(f"{page}/static/js/main.js").headers["Content-Type"]
            over_websocket, over_zeromq = asyncio.run(first_detections(page))
            assert {over_websocket["gesture"], over_zeromq.gesture} <= control.status().gestures.keys()
            assert "is in use" in gestured("run", "--publish", endpoint).stderr
            assert "simulator is ok" in gestured("status", endpoint).stdout
            assert gestured("stop", endpoint).returncode == 0
            assert demo.wait(START_S) == 0
        finally:
            demo.kill()
    assert all(map(is_gone, processes))
    assert not list(control.path.parent.glob(f"{control.path.name}*"))


def test_doctor_looks_for_cameras_and_ports_and_measures_a_source():
    result = gestured("doctor", "--json", "--source", "simulator", "--duration", 0.5)
    assert result.returncode == 0, result.stdout + result.stderr
    findings = list(map(json.loads, result.stdout.splitlines()))
    assert all(any(kind in each["subject"] for each in findings) for kind in ("camera", "serial port"))
    assert any(finding["level"] == "ok" and "frames" in finding["text"] for finding in findings)


def test_a_recording_is_labelled_and_trained_on(scratch):
    async def add_labels(page):
        async with aiohttp.ClientSession(page, headers={"Origin": page}, raise_for_status=True) as session:
            (file,) = (await (await session.get("/api/files")).json())["files"]
            for label in take.labels:
                fields = {"gesture": "height", "span": [label.start, label.end], "theta": dict(label.theta)}
                await session.post(f"/api/files/{file['id']}/labels", json={"changes": [{"fields": fields}]})

    take, recording = acted("height", HEIGHTS), scratch / "prise é.csv"
    write_recording(recording, take.recording)
    command = [*GESTURED, "label", recording, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as labelling:
        try:
            asyncio.run(add_labels(labelling.stdout.readline().strip().rstrip("/")))
        finally:
            labelling.kill()
    training("train", scratch / "labels.csv", "--out", scratch / "models", "--states", "5")
    detected = gestured("detect", recording, "--models", scratch / "models").stdout.splitlines()
    assert [found["gesture"] for found in map(json.loads, detected)].count("height") == len(HEIGHTS)


def test_a_shape_is_taught_to_a_running_daemon(start):
    daemon = start(config="capture.speed = 3")
    assert "horns is in use" in training("teach", "horns", "--takes", "4", "--config", daemon.config_file)
    subscriber = daemon.subscribe()
    subscriber.next("status")
    daemon.control.tell_source("perform", {"gesture": "horns", "hold_s": 2, "auto": False})
    subscriber.next("gesture.horns")


def test_a_video_of_a_real_swipe_is_detected(shared, start, scratch):
    video = shutil.copy(shared / "data/utd_video/p01_swipe_left_1.mp4", scratch / "vidéo 動画.mp4")
    daemon = start(
        *("--source", f"webcam:{video}", "--speed", 0, "--wait-for-subscriber"),
        env={"GESTURED_POSE_MODELS": str(shared / "camera/models")},
    )
    detections = daemon.subscribe().until_goodbye().of("gesture.")
    assert [detection["gesture"] for detection in detections] == ["swipe_left"]
    assert daemon.process.wait(START_S) == 0


def test_a_hand_presses_a_key_and_a_killed_daemon_lets_go_of_the_button_and_leaves_no_process(start):
    def button_is_down():
        return ctypes.windll.user32.GetAsyncKeyState(1) & 0x8000

    visitor, released = Visitor(), []
    daemon = start("--mouse", "--key", "victory=F7", "--web", "127.0.0.1:0", config=visitor.config)
    try:
        visitor.approach(daemon.endpoint).raise_hand()
        with keyboard.Listener(on_release=lambda key: released.append(key)):
            visitor.shape("victory")
            visitor.shape("open")
            assert wait_for(lambda: released) == [keyboard.Key.f7]
        visitor.drag((0.5, 0.5), (0.6, 0.5), release=False)
        wait_for(button_is_down)
    finally:
        visitor.close()
    processes = family(daemon.process)
    assert all(named(name, processes) for name in ("capture", "page", "mouse"))
    assert button_is_down()
    daemon.process.kill()
    wait_for(lambda: not button_is_down())
    wait_for(lambda: all(map(is_gone, processes)))


def test_the_command_that_runs_at_logon_replaces_a_killed_daemon_or_capture(scratch, show, monkeypatch):
    def logon_command():
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            return winreg.QueryValueEx(key, "gestured")[0]

    assert logon_command() is None, "this would replace the command that you have set up"
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(scratch))
    endpoint, config = f"tcp://127.0.0.1:{free_port()}", scratch / "my kiosk.toml"
    config.write_text(f'publish = "{endpoint}"\n{show.looping()}', encoding="utf-8")
    gestured("autostart", "--config", config, check=True)
    command = logon_command()
    gestured("autostart", "--off", check=True)
    assert logon_command() is None

    subscriber = Subscriber(endpoint, "gesture.", "status")
    with subprocess.Popen(command) as supervisor, subscriber.socket:
        try:
            run = subscriber.next("gesture.")["run"]
            named("capture", family(supervisor)).kill()
            subscriber.next("status", restarts=1)
            subscriber.next("gesture.", run=run)
            processes = family(supervisor)
            named("daemon", processes).kill()
            subscriber.next("gesture.", where=lambda detection: detection["run"] != run)
            processes += family(supervisor)
            gestured("stop", "--config", config, check=True)
            assert supervisor.wait(START_S) == 0
        finally:
            supervisor.kill()
    assert all(map(is_gone, processes))
    assert "the daemon process died" in next(scratch.rglob("gestured.log")).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["take 12:30.csv", "what?.csv"])
def test_a_file_name_unfit_for_windows_is_refused(scratch, name):
    with pytest.raises(InputError, match=r"cannot write|allows no file"):
        record("simulator", scratch / name, duration_s=1)


def test_a_tracker_is_read_from_a_serial_port(start):
    if not (port := os.environ.get("GESTURED_TRACKER_PORT")):
        pytest.skip("GESTURED_TRACKER_PORT names the port of a Polhemus tracker, such as COM3")
    daemon = start("--source", f"polhemus:{port}")
    daemon.subscribe("frame").next("frame", where=lambda frame: "right_wrist" in frame["points"])


@pytest.mark.parametrize(("source", "cause"), [("webcam:9", "camera"), ("polhemus:COM99", "no such port")])
def test_an_absent_device_is_named_and_waited_for(shared, start, source, cause):
    daemon = start("--source", source, env={"GESTURED_POSE_MODELS": str(shared / "camera/models")})
    daemon.subscribe().next(
        "status", state="lost", restarts=0, where=lambda status: cause in status["detail"]
    )


def test_training_can_lower_its_priority():
    script = (
        "from gestured.support.processes.system import lower_priority; lower_priority(); print(); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", script], **pipes) as process:
        process.stdout.readline()
        assert family(process)[-1].nice() == psutil.IDLE_PRIORITY_CLASS
        process.communicate(b"\n")


def test_an_encrypted_daemon_is_heard_and_a_name_beyond_ascii_is_printed_as_utf_8(start, scratch, show):
    (models := scratch / "models").mkdir()
    shutil.copy(BUNDLED_MODELS / "point.json", models / "指す.json")
    public, secret = make_keys(scratch, "kiosk")
    curve = f"[curve]\nsecret_key = '{secret}'\nclients = '{scratch}'"
    daemon = start("--models", models, config=show.looping() + curve)
    command = [*GESTURED, "listen", daemon.endpoint, "--secret-key", secret, "--server-key", public]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as listen:
        try:
            assert "指す" in next(line for line in listen.stdout if "confidence" in line)
        finally:
            listen.kill()
