"""Plays frames into a real daemon, and times what comes out."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import zmq

from gestured import Control
from gestured.motion.named_points import named_points
from gestured.motion.recording import Recording

FRAME_EVERY_S = 0.003
GESTURED = [sys.executable, "-m", "gestured"]
EVENTS = ("gesture.", "progress.", "hold.")

#: Each message's body, and when it came.
Arrivals = list[tuple[str | bytes, float]]


def play(
    tracker: zmq.Socket, endpoint: str, topics: tuple[str, ...], recording: Recording
) -> tuple[dict[float, float], Arrivals]:
    """When each frame was sent, by its `t`, and what a subscriber got meanwhile."""
    bodies = [json.dumps({"t": frame.t, "points": named_points(frame)}).encode() for frame in recording]
    sent_at, arrivals = {}, []
    with tracker.context.socket(zmq.SUB) as subscriber:
        for topic in topics:
            subscriber.subscribe(topic)
        subscriber.connect(endpoint)
        time.sleep(0.5)
        for t, body in zip(recording.t.tolist(), bodies, strict=True):
            sent_at[t] = time.perf_counter()
            tracker.send_multipart([b"frame", body])
            while (left_s := sent_at[t] + FRAME_EVERY_S - time.perf_counter()) > 0:
                if subscriber.poll(math.ceil(1000 * left_s)):
                    arrivals.append((subscriber.recv_multipart()[1], time.perf_counter()))
    return sent_at, arrivals


def delays_ms(sent_at: dict[float, float], arrivals: Arrivals) -> list[float]:
    """For each frame that caused a message, the time until the first of them."""
    first_at = {json.loads(body)["t"]: at for body, at in reversed(arrivals)}
    return [1000 * (at - sent_at[t]) for t, at in first_at.items() if at > sent_at.get(t, math.inf)]


def row(what: str, times_ms: list[float]) -> str:
    return f"| {what} | {np.median(times_ms):.2f} ms | {np.percentile(times_ms, 99):.2f} ms |"


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def running_daemon(folder: Path, *options: str) -> Iterator[Control]:
    with running(
        *GESTURED, "run", "--publish", "tcp://127.0.0.1:*", "--control", folder / "c", *options
    ) as daemon:
        if not any(b"publishing" in line for line in daemon.stderr):
            raise RuntimeError("the daemon did not start")
        yield Control(folder / "c")
