"""The daemon's delay, from a tracker's frame to a subscriber's message, and how soon it is ready.

This process plays a simulated person into `zmq:` and subscribes to the result. The floor is the same three
ZeroMQ hops through two processes that only forward, plus the recogniser's own time at the same pace.
"""

import json
import math
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import zmq

from gestured import Control
from gestured.model.file import load_models
from gestured.motion.labels import Take
from gestured.motion.labels_file import write_labels
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.service.history import named_points
from gestured.simulation import Person, perform
from gestured.spotting.recognizer import Recognizer

FRAME_EVERY_S = 0.003
GESTURED = [sys.executable, "-m", "gestured"]
FORWARDER = """
import sys, zmq
context = zmq.Context()
source, sink = context.socket(zmq.SUB), context.socket(zmq.PUB)
source.subscribe(""), source.connect(sys.argv[1]), sink.bind("tcp://127.0.0.1:*")
print(sink.last_endpoint.decode(), flush=True)
while True:
    sink.send_multipart(source.recv_multipart())
"""
UPGRADE = (
    "GET /events HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
EVENTS = ("gesture.", "progress.", "hold.")


def run(shared: Path | None) -> None:
    take = perform(1, 70, gestures=["point", "size"], person=Person(), everyday=0)
    with tempfile.TemporaryDirectory() as name, zmq.Context() as context, context.socket(zmq.PUB) as tracker:
        folder = Path(name)
        tracker.bind("tcp://127.0.0.1:*")
        hops_ms, engine_ms = _bare_hops_ms(tracker, take.recording), _engine_ms(take.recording)
        floor_ms = np.percentile(hops_ms, 99) + np.percentile(engine_ms, 99)
        print(
            "| Frame to subscriber | Median | 99th percentile | Against the floor | Target |\n|---|--:|--:|--:|--:|"
        )
        print(f"{_row('Bare ZeroMQ hops', hops_ms)} | |\n{_row('The recogniser alone', engine_ms)} | |")
        with _daemon(
            folder, "--source", f"zmq:{tracker.last_endpoint.decode()}", "--web", "127.0.0.1:0"
        ) as control:
            status = control.status()
            for what, disturbance in {
                "The daemon": nullcontext(),
                "With a stalled browser": _stalled_browser(status.web or ""),
                "While a gesture is being taught": _teaching(folder, take),
            }.items():
                with disturbance:
                    delays_ms = _delays_ms(tracker, status.publish, EVENTS, take.recording)
                print(f"{_row(what, delays_ms)} {np.percentile(delays_ms, 99) / floor_ms:.1f}× | 3× |")
        _print_start_times(folder)


def _row(what: str, delays_ms: list[float]) -> str:
    return f"| {what} | {np.median(delays_ms):.2f} ms | {np.percentile(delays_ms, 99):.2f} ms |"


def _delays_ms(
    tracker: zmq.Socket, endpoint: str, topics: tuple[str, ...], recording: Recording
) -> list[float]:
    """For each frame that caused a message, the time until the first of them."""
    bodies = [json.dumps({"t": frame.t, "points": named_points(frame)}).encode() for frame in recording]
    sent_at, received = {}, []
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
                    received.append((subscriber.recv_multipart()[1], time.perf_counter()))
    first_at = {json.loads(body)["t"]: at for body, at in reversed(received)}
    return [1000 * (at - sent_at[t]) for t, at in first_at.items() if at > sent_at.get(t, math.inf)]


def _bare_hops_ms(tracker: zmq.Socket, recording: Recording) -> list[float]:
    endpoint = tracker.last_endpoint.decode()
    with ExitStack() as stack:
        for _ in range(2):
            forwarder = stack.enter_context(_running(sys.executable, "-c", FORWARDER, endpoint))
            endpoint = forwarder.stdout.readline().decode().strip()
        return _delays_ms(tracker, endpoint, ("frame",), recording)


def _engine_ms(recording: Recording) -> list[float]:
    recognizer, times_ms = Recognizer(load_models()), []
    for frame in recording:
        time.sleep(FRAME_EVERY_S)
        began = time.perf_counter()
        if recognizer.push(frame):
            times_ms.append(1000 * (time.perf_counter() - began))
    return times_ms


@contextmanager
def _running(*command: object) -> Iterator[subprocess.Popen]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def _daemon(folder: Path, *options: str) -> Iterator[Control]:
    with _running(
        *GESTURED, "run", "--publish", "tcp://127.0.0.1:*", "--control", folder / "c", *options
    ) as daemon:
        if not any(b"publishing" in line for line in daemon.stderr):
            raise RuntimeError("the daemon did not start")
        yield Control(folder / "c")


@contextmanager
def _stalled_browser(url: str) -> Iterator[None]:
    """Asks for every topic, and reads none."""
    address = urlsplit(url)
    with socket.socket() as browser:
        browser.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        browser.connect((address.hostname, address.port))
        browser.sendall(UPGRADE.format(host=address.netloc).encode())
        if b" 101 " not in browser.recv(64):
            raise RuntimeError("the WebSocket was refused")
        yield


@contextmanager
def _teaching(folder: Path, take: Take) -> Iterator[None]:
    """The page's own training process, with more examples than it can finish meanwhile."""
    write_recording(folder / "take0.csv", take.recording)
    takes = [Take(f"take{index}.csv", take.recording, take.labels, f"p{index}") for index in range(150)]
    for copy in takes[1:]:
        (folder / copy.name).hardlink_to(folder / "take0.csv")
    write_labels(folder / "labels.csv", takes)
    with _running(sys.executable, "-m", "gestured.teaching.worker", folder / "labels.csv", "point") as worker:
        yield
        if worker.poll() is not None:
            raise RuntimeError("the training ended before the measurement did")


def _print_start_times(folder: Path) -> None:
    numba_s, ready_s, status_s, listen_s = [], [], [], []
    for _ in range(3):
        with _timed(numba_s):
            subprocess.run([sys.executable, "-c", "import numba"], check=True)
        with ExitStack() as stack:
            with _timed(ready_s):
                control = stack.enter_context(_daemon(folder))
            with _timed(status_s):
                subprocess.run([*GESTURED, "status", "--control", control.path], stdout=subprocess.DEVNULL)
            endpoint = control.status().publish
            with _timed(listen_s):
                stack.enter_context(_running(*GESTURED, "listen", endpoint)).stdout.readline()
    print("\n| Start | Time | Against `import numba` | Target |\n|---|--:|--:|--:|")
    for what, times_s, target in (
        ("The daemon, until it is ready", ready_s, 3),
        ("`status`, until it exits", status_s, 1),
        ("`listen`, until its first line", listen_s, 1),
    ):
        print(f"| {what} | {min(times_s):.2f} s | {min(times_s) / min(numba_s):.2f}× | {target}× |")


@contextmanager
def _timed(times_s: list[float]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    times_s.append(time.perf_counter() - began)


if __name__ == "__main__":
    run(None)
