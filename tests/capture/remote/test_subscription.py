import json
import subprocess
import time
from contextlib import ExitStack, closing
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
import zmq

from gestured.capture.remote import subscription
from gestured.capture.source import open_source
from gestured.capture.sources.zmq import Settings
from gestured.errors import InputError
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.protocol.keys import make_keys, read_key_pair
from gestured.protocol.messages import MAX_MESSAGE_BYTES
from tests.capture.polhemus.movement import circling, is_frame, state, until
from tests.commands import GESTURED


def frame(t):
    return [b"frame", json.dumps({"t": t, "points": {"head": [0, 1.6, 0]}}).encode()]


@pytest.fixture
def connect(monkeypatch):
    """Gives a tracker's socket, and the readings of a source that is subscribed to it."""
    monkeypatch.setattr(subscription, "_SILENCE_S", 0.6)
    # Each message takes a millisecond at least, so that no machine is quick enough to cause a flood.
    delays_s = count(0, 0.001)
    monkeypatch.setattr(
        subscription, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + next(delays_s))
    )
    with zmq.Context() as context, ExitStack() as stack:

        def start(settings=None, secret=None):
            tracker = stack.enter_context(context.socket(zmq.PUB))
            tracker.linger = tracker.sndhwm = 0
            if secret:
                tracker.curve_server, tracker.curve_secretkey = True, read_key_pair(secret)[1]
            endpoint = f"tcp://127.0.0.1:{tracker.bind_to_random_port('tcp://127.0.0.1')}"
            return tracker, stack.enter_context(closing(open_source(f"zmq:{endpoint}", settings).read()))

        yield start


def repeating(tracker, readings, *messages):
    """The readings, with the messages sent before each: what precedes a subscription is lost."""
    while True:
        for message in messages:
            tracker.send_multipart(message)
        yield next(readings)


def test_silent_tracker_is_lost_and_then_picked_up(connect):
    tracker, readings = connect()
    assert "no frames from tcp://" in next(readings).detail
    assert until(repeating(tracker, readings, frame(3.5)), is_frame)[-1].t == 3.5
    until(readings, state("ok"))
    until(readings, state("lost"))


@pytest.mark.parametrize("garbage", [[b"frame", b"\xff"], [b"frame {}"], [b"status", b"{}"], frame(1) * 2])
def test_garbage_is_reported_while_good_frames_pass(connect, garbage):
    tracker, readings = connect()
    taken = until(repeating(tracker, readings, garbage, frame(2)), state("degraded", "refused"))
    assert {reading.t for reading in taken if is_frame(reading)} == {2}


def test_frames_resume_after_an_oversized_message(connect):
    tracker, readings = connect()
    until(repeating(tracker, readings, frame(1)), is_frame)
    tracker.send_multipart([b"frame", bytes(MAX_MESSAGE_BYTES + 1)])
    assert until(repeating(tracker, readings, frame(2)), lambda r: is_frame(r) and r.t == 2)


def test_flood_is_cut_to_the_limit(connect, monkeypatch):
    monkeypatch.setattr(subscription, "MAX_MESSAGES_PER_S", 20)
    tracker, readings = connect()
    readings = repeating(tracker, readings, *[frame(1)] * 200)
    until(readings, is_frame)
    # From here on, 100 messages take a second.
    subscription.time.monotonic = count(subscription.time.monotonic(), 0.01).__next__
    flooded = state("degraded", "over 20 messages")
    until(readings, flooded)
    assert sum(map(is_frame, until(readings, flooded) + until(readings, flooded))) == 20


def test_curve_publisher_is_read_with_its_key_and_not_with_another(connect, tmp_path):
    public, secret = make_keys(tmp_path, "tracker")
    other_public, own_secret = make_keys(tmp_path, "kiosk")
    tracker, readings = connect(Settings(secret_key=own_secret, server_key=public), secret)
    until(repeating(tracker, readings, frame(1)), is_frame)
    tracker, readings = connect(Settings(secret_key=own_secret, server_key=other_public), secret)
    refused = repeating(tracker, readings, frame(1))
    assert all(state("lost", "keys")(next(refused)) for _ in range(3))


@pytest.mark.parametrize("spec", ["zmq", "zmq:localhost:5570", "zmq:tcp://nowhere"])
def test_malformed_endpoint_is_bad_input(spec):
    with pytest.raises(InputError):
        next(open_source(spec).read())


def test_another_daemons_frames_arrive_unchanged_and_its_goodbye_is_a_loss(tmp_path, monkeypatch):
    monkeypatch.setattr(subscription, "_SILENCE_S", 1000)
    played = circling().between(0, 1)
    write_recording(tmp_path / "take.csv", played)
    endpoint = f"ipc://{tmp_path}/far"
    run = ["run", "--source", f"replay:{tmp_path}/take.csv", "--publish", endpoint, "--wait-for-subscriber"]
    with (
        subprocess.Popen([*GESTURED, *run, "--speed", "0"]) as daemon,
        closing(open_source(f"zmq:{endpoint}").read()) as readings,
    ):
        try:
            taken = until(readings, state("lost", "is stopped"))
        finally:
            daemon.terminate()
    received = Recording.of(filter(is_frame, taken))
    assert len(received) == len(played)
    sent = played.points[np.searchsorted(played.t, received.t - 1e-4)]
    np.testing.assert_allclose(received.points, sent, atol=1e-3)


@pytest.mark.parametrize("envelope", [{}, {"v": 1, "device": "lobby", "run": "a", "seq": 1}])
def test_another_unit_is_corrected_and_reported_unless_a_daemon_sent_it(connect, envelope):
    points = {"head": [0, 160, 1], "left_shoulder": [-17, 140, 1], "right_shoulder": [17, 140, 1]}
    message = [b"frame", json.dumps({"t": 1, "points": points, **envelope}).encode()]
    tracker, readings = connect()
    readings = repeating(tracker, readings, *[message] * 100)
    assert until(readings, is_frame)[-1].points[0, 1] == pytest.approx(160 if envelope else 1.6)
    until(readings, state("ok") if envelope else state("degraded", "centimetres"))
