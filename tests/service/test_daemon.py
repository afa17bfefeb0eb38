import json
import os
import re
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import jsonschema
import numpy as np
import psutil
import pytest
import zmq
from pythonosc.osc_message import OscMessage

from gestured.errors import InputError
from gestured.motion.body import ROW
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.outputs.metrics import Settings as MetricsSettings
from gestured.screen.calibration_file import save_screen
from gestured.screen.geometry import Screen
from gestured.service.publisher import Publisher
from tests.commands import GESTURED
from tests.service.harness import (
    HELD_POINT,
    ON_REQUEST,
    START_S,
    UNHURRIED,
    free_port,
    gestured,
    is_gone,
    wait_for,
)

FLAT_OUT = ("--speed", 0, "--wait-for-subscriber")
SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "protocol.schema.json").read_text())
DEFINITIONS = {"gesture": "Detection", "frame": "Skeleton", "truth": "Note"}


def essentials(detections):
    keys = ["seq", "person", "arm", "gesture", "theta", "theta_sd", "confidence", "start", "end", "t"]
    return [{key: detection[key] for key in keys} for detection in detections]


@pytest.fixture(scope="module")
def detected(show):
    lines = gestured("detect", show.path, check=True).stdout.splitlines()
    assert len(lines) >= 6
    return essentials(map(json.loads, lines))


@pytest.mark.parametrize("speed", [0, 40])
def test_replay_gives_what_detect_gives_and_exits_0(start, show, detected, speed):
    daemon = start("--source", f"replay:{show.path}", "--speed", speed, "--wait-for-subscriber")
    subscriber = daemon.subscribe().until_goodbye()
    assert daemon.process.wait() == 0
    assert essentials(subscriber.of("gesture.")) == detected
    assert subscriber.messages[-1]["frames"] == len(show.take.recording)


def test_flat_out_drops_nothing_for_a_slow_subscriber_and_outlasts_a_stalled_one(start, scratch, show):
    recording = show.take.recording
    passes = np.arange(2)[:, None] * (recording.t[-1] + 1)
    long = Recording((passes + recording.t).ravel(), np.tile(recording.points, (2, 1, 1)))
    write_recording(scratch / "long.csv", long)
    # A TCP socket would grow its buffer to megabytes, and need a far longer replay to fill.
    daemon = start("--source", f"replay:{scratch}/long.csv", "--publish", f"ipc://{scratch}/out", *FLAT_OUT)
    slow, stalled = (daemon.subscribe("", rcvhwm=200) for _ in range(2))
    slow.until_goodbye().assert_nothing_missed()
    assert len(slow.of("frame")) == len(long)
    assert "a subscriber has stalled" in daemon.log
    stalled.socket.close()
    assert daemon.process.wait() == 0


def test_every_topic_follows_the_schema_and_a_held_point_selects(start, scratch):
    save_screen(scratch / "screen.json", Screen(centre_m=(0, 1.4, -2), width_m=8, height_m=6))
    config = f'screen.file = "{scratch}/screen.json"\n{ON_REQUEST}'
    daemon = start(config=config)
    subscriber = daemon.subscribe("")
    subscriber.next("frame")
    daemon.control.tell_source("perform", HELD_POINT | {"hold_s": 3})
    selected = subscriber.next("select")
    subscriber.next("hold.point", released=True)
    assert subscriber.of("truth")[0]["theta"] == HELD_POINT["theta"]
    assert selected["id"] == subscriber.of("gesture.point")[0]["id"]
    assert 0.55 < selected["screen"]["x"] < 0.7
    newest = {message["topic"].partition(".")[0]: message for message in subscriber.messages}
    assert newest.keys() >= {"gesture", "progress", "hold", "select", "frame", "scores", "presence", "status"}
    for family, message in newest.items():
        reference = {"$ref": f"#/$defs/{DEFINITIONS.get(family, family.title())}", "$defs": SCHEMA["$defs"]}
        jsonschema.validate(message, reference)
    assert max(scores["gestures"]["point"]["confidence"] for scores in subscriber.of("scores")) > 0.5
    subscriber.assert_nothing_missed()


def test_late_joiners_are_greeted_and_unwanted_frames_are_not_made(start):
    daemon = start(config="sources.simulator.auto = false")
    daemon.status_when(lambda status: status.present and status.frames > 5)
    for _ in range(2):
        assert daemon.subscribe("presence").next("presence")["present"]
    assert daemon.subscribe("frame").next("frame")["seq"] == 1


def test_status_tells_an_empty_room_and_names_inactive_gestures(start, scratch, show):
    points = np.full((600, len(ROW), 3), np.nan)
    points[300:, ROW["right_wrist"]] = show.take.recording.points[:300, ROW["right_wrist"]]
    write_recording(scratch / "hand.csv", Recording(np.arange(600) / 30, points))
    options = ("--source", f"replay:{scratch}/hand.csv", "--speed", 10, "--wait-for-subscriber")
    daemon = start(*options, config="sources.replay.loop = true")
    subscriber = daemon.subscribe("status")
    subscriber.next("status", state="ok", present=False)
    status = daemon.status_when(lambda status: status.present and "size" in status.inactive)
    assert "left_wrist" in status.gestures["size"].missing


@pytest.mark.parametrize("way", ["SIGINT", "stop"])
def test_stopping_releases_holds_says_goodbye_and_leaves_nothing(start, way):
    daemon = start("--web", "127.0.0.1:0", config=ON_REQUEST)
    subscriber = daemon.subscribe("hold.", "status")
    subscriber.next("status", state="ok")
    daemon.control.tell_source("perform", HELD_POINT)
    subscriber.next("hold.")
    children = daemon.children()
    if way == "stop":
        gestured("stop", "--config", daemon.config_file, check=True)
    else:
        os.killpg(daemon.process.pid, signal.Signals[way])
    assert subscriber.until_goodbye().of("hold.")[-1]["released"]
    assert daemon.process.wait() == 0
    assert len(children) == 2
    assert all(map(is_gone, children))
    assert sorted(path.name for path in daemon.folder.iterdir()) == ["config.toml", "log"]
    assert "Traceback" not in daemon.log


def test_stopping_during_start_up_leaves_nothing(start):
    daemon = start(wait=False)
    capture = daemon.child("capture")
    daemon.process.terminate()
    assert daemon.process.wait() == 0
    wait_for(lambda: is_gone(capture))
    assert "Traceback" not in daemon.log


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
def test_second_daemon_on_an_endpoint_is_refused(start, scratch, transport):
    daemon = start(*["--publish", f"ipc://{scratch}/out"] * (transport == "ipc"))
    second = gestured("run", "--publish", daemon.endpoint)
    assert second.returncode == 2
    assert f"{daemon.endpoint} is in use" in second.stderr
    daemon.subscribe().next("status")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--source", "replay:absent.csv"], "absent.csv"),
        (["--source", "stereo:0,1", "--calibration", "notes.txt"], "notes.txt"),
        (["--models", "absent"], "absent"),
        (["--publish", "ipc://notes.txt"], "is not a socket"),
        (["--speed", "-1"], "speed"),
    ],
)
def test_bad_input_exits_2_with_its_cause(scratch, arguments, message):
    (scratch / "notes.txt").write_text("mine")
    result = gestured("run", "--publish", "ipc://out", *arguments, cwd=scratch)
    assert result.returncode == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert (scratch / "notes.txt").read_text() == "mine"


def test_page_address_that_is_taken_exits_2(scratch):
    with socket.create_server(("127.0.0.1", 0)) as other:
        address = f"127.0.0.1:{other.getsockname()[1]}"
        result = gestured("run", "--publish", f"ipc://{scratch}/out", "--web", address)
    assert result.returncode == 2
    assert address in result.stderr


def test_replay_skips_a_long_gap_and_names_a_bad_row_far_down(scratch):
    rows = [f"{t / 30 + 1e6 * (t > 50):.3f},0,1.5,0" for t in range(20_000)]
    (scratch / "a.csv").write_text("\n".join(["t,head.x,head.y,head.z", *rows, "2000000,oops,1.5,0", ""]))
    result = gestured(
        "run", "--publish", "ipc://out", "--source", "replay:a.csv", "--speed", 500, cwd=scratch
    )
    assert result.returncode == 2
    assert "a.csv line 20002" in result.stderr


def test_osc_and_metrics_carry_detections(start, show):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(START_S)
        metrics = f"127.0.0.1:{free_port()}"
        osc = f"127.0.0.1:{receiver.getsockname()[1]}"
        config = show.looping(20) + 'outputs.metrics.hosts = ["kiosk.test"]'
        daemon = start("--osc", osc, "--metrics", metrics, "--wait-for-subscriber", config=config)
        subscriber = daemon.subscribe()
        point = subscriber.next("gesture.point")
        while (message := OscMessage(receiver.recv(1024))).address != "/gesture/point":
            assert message.address.startswith("/gesture/")
    assert message.params == pytest.approx([point["theta"]["azimuth_deg"], point["theta"]["elevation_deg"]])
    for _ in range(2):  # Each is a new subscriber's greeting. The metrics have the first by the second.
        daemon.subscribe().next("status")
    text = (
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{metrics}/metrics").read()
    )
    values = dict(line.rsplit(" ", 1) for line in text.decode().splitlines() if line[0] != "#")
    assert float(values['gestured_detections_total{gesture="point"}']) >= 1
    assert float(values['gestured_tracker_state{state="ok"}']) == 1
    daemon.configure(config.replace("kiosk.test", "new.test"))
    daemon.control.reload()  # The new server takes over the old one's port.
    for host, code in {"kiosk.test": 403, "localhost.other.test": 403, "": 403, "New.test:1": 200}.items():
        with closing(HTTPConnection(metrics)) as connection:
            connection.request("GET", "/metrics", headers={"Host": host})
            assert connection.getresponse().status == code, host


def test_metrics_stay_where_they_were_if_their_new_port_is_taken():
    def on_port(port):
        return {"metrics": MetricsSettings(address=f"127.0.0.1:{port}")}

    with ExitStack() as cleanup, socket.create_server(("127.0.0.1", 0)) as taken:
        publisher, port = Publisher(zmq.Context.instance(), cleanup), free_port()
        publisher.use_outputs(on_port(port))
        with pytest.raises(InputError, match="cannot serve metrics"):
            publisher.use_outputs(on_port(taken.getsockname()[1]))
        socket.create_connection(("127.0.0.1", port)).close()


def test_both_processes_stay_small_and_on_loopback(start):
    daemon = start("--speed", 20)
    daemon.subscribe().next("gesture.")
    capture, main = daemon.child("capture"), psutil.Process(daemon.process.pid)
    assert main.memory_info().rss + capture.memory_info().rss < 300e6
    assert not [m.path for m in capture.memory_maps() if "llvmlite" in m.path or "/scipy/" in m.path]
    assert {c.laddr.ip for process in (main, capture) for c in process.net_connections()} == {"127.0.0.1"}


def test_demos_run_side_by_side_and_print_point_then_size():
    """Both want the same addresses, which stand in for the usual ones."""
    script = (
        "from gestured.service import demo\n"
        f"demo.DEFAULT_ENDPOINT, demo._PAGE_PORT = 'tcp://127.0.0.1:{free_port()}', {free_port()}\n"
        f"demo.run_demo({UNHURRIED | {'capture.speed': 8}}, None, None, duration_s=None, open_browser=False)"
    )
    demos = [
        subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) for _ in range(2)
    ]
    try:
        for demo in demos:
            assert re.search(" point .*azimuth_deg=", demo.stdout.readline())
            assert re.search(" size .*size_m=", demo.stdout.readline())
    finally:
        for demo in demos:
            demo.terminate()
            demo.communicate()
    assert [demo.returncode for demo in demos] == [0, 0]


def test_demo_ends_after_its_duration(scratch):
    addresses = ("--publish", f"ipc://{scratch}/out", "--web", "127.0.0.1:0")
    assert (
        "the page is at" in gestured("demo", "--no-browser", "--duration", 0, *addresses, check=True).stderr
    )


def test_listen_prints_text_or_json_and_stops_quietly(start, show):
    daemon = start(config=show.looping())
    mistyped = gestured("listen", daemon.endpoint, "--topic", "gestures")
    assert (mistyped.returncode, "there is no topic 'gestures'" in mistyped.stderr) == (2, True)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    text, objects = (
        subprocess.Popen([*GESTURED, "listen", daemon.endpoint, *more], **pipes) for more in ([], ["--json"])
    )
    assert wait_for(lambda: "confidence" in text.stdout.readline())
    detection = next(m for m in map(json.loads, objects.stdout) if m["topic"].startswith("gesture."))
    assert detection["topic"] == f"gesture.{detection['gesture']}"
    for listener in (text, objects):
        listener.send_signal(signal.SIGINT)
        assert "Traceback" not in listener.communicate()[1]
        assert listener.returncode == 0
