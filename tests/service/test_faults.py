"""After each fault, detections resume within 5 s, none is false, and no healthy subscriber misses one.

The 5 s are counted on the source's clock and in processor time. The waits between tries are in
tests/support/processes, and those of each device are beside its driver's tests, on clocks that the tests
advance.
"""

import json
import random
import resource
import signal
import socket
import urllib.request
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
import zmq

from gestured.capture.camera.geometry.rig_file import save_rig
from gestured.capture.polhemus.emulator.tracker import Emulator
from gestured.errors import InputError
from gestured.motion.named_points import named_points
from gestured.protocol.messages import encode
from gestured.protocol.stamping import Stamper
from tests.capture.camera.studio import kiosk_rig
from tests.protocol import samples
from tests.service.harness import free_port, gestured, is_gone, starting_with, wait_for
from tests.service.stage import STALL_S, pointing

RESUME_S, LONGEST_RETRY_S = 5, 2
SPEED = 6


@pytest.fixture
def running(start, show):
    def running(*arguments, config="", **options):
        daemon = start(*arguments, config=show.looping(SPEED) + config, **options)
        subscriber = daemon.subscribe()
        subscriber.next("gesture.")
        return daemon, subscriber

    return running


@pytest.fixture
def assert_recovers(show):
    def assert_recovers(daemon, subscriber):
        """On the replay's clock, which a busy machine slows as much as it does the daemon."""
        status = daemon.status_when(lambda status: status.t is not None)
        found = subscriber.next("gesture.", run=status.run, where=lambda detection: detection["t"] > status.t)
        assert found["t"] - status.t < RESUME_S * SPEED
        assert show.false_among(subscriber.of("gesture.")) == []
        subscriber.assert_nothing_missed()

    return assert_recovers


def test_capture_process_that_dies_or_freezes_is_replaced_and_the_replay_carries_on(running, assert_recovers):
    daemon, subscriber = running(config="capture.hang_s = 1.5")
    for number, cause in [(signal.SIGKILL, "died"), (signal.SIGSTOP, "hung for 1.5 s")]:
        capture = daemon.child("capture")
        capture.send_signal(number)
        subscriber.next("status", state="lost", present=False, detail=f"the capture process {cause}")
        subscriber.next("status", state="ok")
        assert sum(daemon.child("capture").cpu_times()[:2]) < RESUME_S - LONGEST_RETRY_S
        assert_recovers(daemon, subscriber)
        assert is_gone(capture)
    times = [detection["t"] for detection in subscriber.of("gesture.")]
    assert times == sorted(set(times))
    assert daemon.control.status().restarts >= 2


def test_frozen_daemon_drops_just_the_frames_that_grew_old_and_counts_them(
    start, show, assert_recovers, scratch
):
    clock, stamps = scratch / "clock", scratch / "stamps"
    clock.touch()
    env = starting_with(scratch, f"from tests.service import stage; stage.use_test_clock('{scratch}')")
    config = show.looping(SPEED) + "capture.stale_s = 0.5"
    daemon = start("--wait-for-subscriber", config=config, env=env)
    subscriber = daemon.subscribe("")
    subscriber.next("gesture.")
    daemon.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: psutil.Process(daemon.process.pid).status() == psutil.STATUS_STOPPED)
    before = stamps.stat().st_size
    wait_for(lambda: stamps.stat().st_size > before + 100)
    clock.write_text("1")
    daemon.process.send_signal(signal.SIGCONT)
    wait_for(lambda: stamps.read_bytes().endswith(b"\1"))
    first_fresh = stamps.read_bytes().index(1)
    daemon.status_when(lambda status: status.frames + status.dropped > first_fresh)
    assert_recovers(daemon, subscriber)

    played = show.take.recording.t
    heard = [frame["t"] for frame in subscriber.of("frame")]
    numbers = np.searchsorted(np.r_[played, played + played[-1] + 1], np.array(heard) - 1e-3)
    missing = sorted(set(range(numbers[-1])) - set(numbers))
    status = daemon.control.status()
    assert missing == list(range(missing[0], first_fresh))
    assert missing[0] <= before
    assert (status.dropped, status.restarts) == (len(missing), 0)


def test_killed_daemon_leaves_no_orphan_and_its_successor_is_heard(
    running, assert_recovers, start, show, scratch
):
    addresses = ("--publish", f"ipc://{scratch}/out")
    daemon, subscriber = running(*addresses, "--web", "127.0.0.1:0")
    children = daemon.children()
    daemon.child("capture").suspend()
    daemon.process.kill()
    wait_for(lambda: all(map(is_gone, children)))
    assert len(children) == 2
    successor = start(*addresses, config=show.looping(SPEED))
    subscriber.next("status", run=successor.control.status().run)
    subscriber.messages.clear()
    assert_recovers(successor, subscriber)


def test_page_process_may_freeze_or_die_and_comes_back_at_its_address(running, assert_recovers):
    daemon, subscriber = running("--web", "127.0.0.1:0")
    url, page = daemon.control.status().web, daemon.child("page")
    page.suspend()
    assert_recovers(daemon, subscriber)
    page.kill()
    subscriber.next("status", web=url, where=lambda _: is_gone(page) and daemon.log.count(url) == 2)
    assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status == 200
    assert_recovers(daemon, subscriber)


def test_tracker_is_waited_for_at_boot_and_after_it_is_unplugged(start, scratch):
    daemon = start("--source", f"polhemus:{scratch}/tty")
    subscriber = daemon.subscribe()
    subscriber.next("status", state="lost")
    assert gestured("status", "--config", daemon.config_file).returncode == 1
    with Emulator("patriot", pointing(), scratch / "tty") as emulator:
        subscriber.next("gesture.point")
        emulator.faults = {"unplugged"}
        subscriber.next("status", state="lost", present=False)
        emulator.faults = ()
        subscriber.next("status", present=True)
        subscriber.next("gesture.point")
    assert {detection["gesture"] for detection in subscriber.of("gesture.")} == {"point"}
    assert daemon.control.status().restarts == 0


def test_stalled_camera_is_reported_within_5_s_and_detections_resume_within_5_s(shared, start, scratch):
    """On the cameras' clock. The stall lasts 5 s, so it is reported in time or never."""
    save_rig(scratch / "rig.toml", kiosk_rig())
    env = {"GESTURED_POSE_MODELS": str(shared / "camera" / "models")} | starting_with(
        scratch,
        "import sys\n"
        "if 'capture' in sys.orig_argv:\n"
        "    from tests.service.stage import plug_in_cameras\n"
        f"    plug_in_cameras('{scratch}/dev')\n",
    )
    source = ("--source", "stereo:0,1", "--calibration", scratch / "rig.toml")
    subscriber = start(*source, "--wait-for-subscriber", env=env).subscribe()
    subscriber.next("gesture.point")
    lost = subscriber.next("status", state="lost", present=False)
    assert "camera 1" in lost["detail"]
    mended_t = lost["t"] + STALL_S[1] - STALL_S[0]
    assert mended_t < subscriber.next("gesture.point")["t"] < mended_t + RESUME_S
    assert {detection["gesture"] for detection in subscriber.of("gesture.")} == {"point"}
    subscriber.assert_nothing_missed()


def test_full_disk_stops_only_the_writing(running, assert_recovers, scratch):
    daemon, subscriber = running(stderr=Path("/dev/full"))
    psutil.Process(daemon.process.pid).rlimit(psutil.RLIMIT_FSIZE, (0, 0))
    daemon.child("capture").kill()
    assert daemon.control.reload()["gestures"]
    arguments = ("snapshot", "--config", daemon.config_file, "--out", scratch / "saved" / "last.csv")
    result = gestured(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert result.returncode == 2
    assert "cannot write" in result.stderr
    assert not list(scratch.glob("saved/*"))
    assert_recovers(daemon, subscriber)


def test_broken_file_at_reload_is_reported_and_the_running_set_stays(running, assert_recovers, models):
    daemon, subscriber = running("--models", models)
    good, config = (models / "point.json").read_bytes(), daemon.config_file.read_text()
    (models / "point.json").write_bytes(good[: len(good) // 2])
    result = gestured("reload", "--config", daemon.config_file)
    assert result.returncode == 2
    assert "point.json" in result.stderr
    assert "point.json" in daemon.control.status().problem
    assert_recovers(daemon, subscriber)
    (models / "point.json").write_bytes(good)
    for mistake, message in [("devise = 1", "devise"), ('recognition.disabled = ["pont"]', "pont")]:
        daemon.config_file.write_text(config + mistake)
        with pytest.raises(InputError, match=message):
            daemon.control.reload()
    daemon.config_file.write_text(config)
    assert len(daemon.control.reload()["gestures"]) == 7
    assert daemon.control.status().problem == ""


def test_clock_may_jump_either_way(start, show):
    played = show.take.recording.between(0, show.take.labels[1].end + 1)
    with zmq.Context() as context, context.socket(zmq.PUB) as tracker:
        tracker.linger = 0
        tracker.bind("tcp://127.0.0.1:*")
        daemon = start("--source", f"zmq:{tracker.last_endpoint.decode()}")
        subscriber = daemon.subscribe("gesture.", "status", "frame")
        subscriber.next("status")
        greeting = encode(samples.status(Stamper()))
        daemon.status_when(lambda status: tracker.send_multipart(greeting) or status.state == "ok")
        for offset_s in (0.0, 1e9, 4000.0):
            subscriber.messages.clear()
            for frame in played:
                body = {"t": frame.t + offset_s, "points": named_points(frame)}
                tracker.send_multipart([b"frame", json.dumps(body).encode()])
            subscriber.next("frame", t=pytest.approx(body["t"], abs=1e-3))
            found = [detection["gesture"] for detection in subscriber.of("gesture.")]
            assert found == [label.gesture for label in show.take.labels[:2]]
        times = [frame["t"] for frame in daemon.control.snapshot()]
    assert times == sorted(times)


def test_garbage_on_every_socket_changes_nothing(running, assert_recovers):
    metrics_port, noise = free_port(), random.Random(0)
    daemon, subscriber = running("--web", "127.0.0.1:0", "--metrics", f"127.0.0.1:{metrics_port}")
    ports = [urlsplit(daemon.endpoint).port, urlsplit(daemon.control.status().web).port, metrics_port]
    paths = [str(daemon.control.path), f"{daemon.control.path}.messages"]
    garbage = [b"", b"\x01", b"\x00x", b"[" * 9999, b'{"request":"\xff"}', bytes(1 << 20)]
    garbage += [noise.randbytes(noise.randrange(1, 3000)) for _ in range(30)]
    for address in [*(("127.0.0.1", port) for port in ports), *paths]:
        for data in garbage:
            with (
                socket.socket(socket.AF_UNIX if address in paths else socket.AF_INET) as raw,
                suppress(OSError),
            ):
                raw.settimeout(1)
                raw.connect(address)
                raw.sendall(data)
    for kind, endpoint in [(zmq.XSUB, daemon.endpoint), (zmq.DEALER, f"ipc://{daemon.control.path}")]:
        with zmq.Context.instance().socket(kind) as peer:
            peer.linger = 500
            peer.connect(endpoint)
            for data in sorted(garbage, key=len):
                peer.send_multipart([data] * noise.randint(1, 3))
    with zmq.Context.instance().socket(zmq.REQ) as peer:
        peer.connect(f"ipc://{daemon.control.path}")
        peer.send(b"hello")
        assert peer.recv_json()["ok"] is False
    assert_recovers(daemon, subscriber)
    assert daemon.control.status().restarts == 0
    assert len(daemon.log) < 20_000


def test_one_stalled_subscriber_among_100_costs_the_others_nothing(start, show, scratch):
    daemon = start("--publish", f"ipc://{scratch}/out", "--speed", 60, config=show.looping())
    stalled = daemon.subscribe("frame", rcvhwm=1)
    healthy = [daemon.subscribe() for _ in range(99)]
    for subscriber in healthy:
        subscriber.next("status")
    joined = daemon.status_when(lambda status: status.t)
    end = daemon.status_when(lambda status: status.frames > joined.frames + 4000)
    heard = set()
    for subscriber in healthy:
        subscriber.next("gesture.", where=lambda detection: detection["t"] > end.t)
        subscriber.assert_nothing_missed()
        heard.add(tuple(found["id"] for found in subscriber.of("gesture.") if found["t"] > joined.t))
    assert len(heard) == 1
    assert len(heard.pop()) > 20
    stalled.next("frame", where=lambda frame: frame["t"] > end.t)
    with pytest.raises(AssertionError):
        stalled.assert_nothing_missed()
