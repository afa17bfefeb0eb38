"""Fingers and shapes through each way in and out of the daemon."""

import json

import numpy as np
import pytest
import zmq

from gestured import Client, read_recording, write_recording
from gestured.motion.body import HAND, POINTS, Frame
from gestured.motion.named_points import named_points
from gestured.motion.recording import Recording
from gestured.protocol.describe import describe
from gestured.protocol.messages import Hand
from tests.hands import frames_of, showing
from tests.service.harness import gestured, wait_for


def test_detect_prints_the_shapes_in_a_recording(scratch):
    points = frames_of(("open", 15), ("pinch", 15))
    write_recording(scratch / "pinch.csv", Recording(np.arange(len(points)) / 30, points))
    printed = gestured("detect", scratch / "pinch.csv", "--topic", "hand", check=True).stdout
    lines = [json.loads(line) for line in printed.splitlines()]
    assert [(line["arm"], line["shape"], line["seq"]) for line in lines] == [
        ("right", "open", 1),
        ("right", "pinch", 2),
        ("right", "none", 3),
    ]


def test_both_hands_pass_from_another_tracker_to_shapes_frames_and_a_snapshot(start, scratch):
    points = showing("victory").copy()
    points[HAND["left"]] = showing("fist", side="left")[HAND["left"]]
    named, clock = named_points(Frame(0, points)), iter(np.arange(10**6) / 30)
    with zmq.Context.instance().socket(zmq.PUB) as tracker:
        tracker.linger = 0
        port = tracker.bind_to_random_port("tcp://127.0.0.1")
        daemon = start("--source", f"zmq:tcp://127.0.0.1:{port}")
        subscriber, shapes = daemon.subscribe("frame", "status"), {}
        subscriber.next("status")

        def both_shapes():
            tracker.send_multipart([b"frame", json.dumps({"t": next(clock), "points": named}).encode()])
            while isinstance(message := client.receive(0), Hand):
                shapes[message.arm] = message
            return len(shapes) == 2

        with Client(daemon.endpoint, topics=["hand", "status"]) as client:
            client.receive()
            wait_for(both_shapes)
        assert "victory  (right hand" in describe(shapes["right"])
        assert shapes["left"].shape == "fist"
        assert set(subscriber.next("frame")["points"]) == set(POINTS)
        gestured("snapshot", "--config", daemon.config_file, "--out", scratch / "last.csv", check=True)
    assert read_recording(scratch / "last.csv").points[-1] == pytest.approx(points, abs=1e-3)
