"""The daemon's delay, from a tracker's frame to a subscriber's message, and how soon it is ready.

This process plays a simulated person into `zmq:` and subscribes to the result. The floor is the same three
ZeroMQ hops through two processes that only forward, plus the recogniser's own time at the same pace.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import zmq

from gestured.model.file import load_models
from gestured.motion.recording import Recording
from gestured.simulation import Person, perform
from gestured.spotting.recognizer import Recognizer
from scripts.benchmarks._rig import (
    EVENTS,
    FRAME_EVERY_S,
    GESTURED,
    delays_ms,
    play,
    row,
    running,
    running_daemon,
)

FORWARDER = """
import sys, zmq
context = zmq.Context()
source, sink = context.socket(zmq.SUB), context.socket(zmq.PUB)
source.subscribe(""), source.connect(sys.argv[1]), sink.bind("tcp://127.0.0.1:*")
print(sink.last_endpoint.decode(), flush=True)
while True:
    sink.send_multipart(source.recv_multipart())
"""


def run(shared: Path | None) -> None:
    take = perform(1, 70, gestures=["point", "size"], person=Person(), everyday=0)
    with tempfile.TemporaryDirectory() as name, zmq.Context() as context, context.socket(zmq.PUB) as tracker:
        folder = Path(name)
        tracker.bind("tcp://127.0.0.1:*")
        hops_ms, engine_ms = _bare_hops_ms(tracker, take.recording), _engine_ms(take.recording)
        floor_ms = np.percentile(hops_ms, 99) + np.percentile(engine_ms, 99)
        print("| Frame to subscriber | Median | 99th percentile | Against the floor | Target |")
        print("|---|--:|--:|--:|--:|")
        print(f"{row('Bare ZeroMQ hops', hops_ms)} | |\n{row('The recogniser alone', engine_ms)} | |")
        with running_daemon(folder, "--source", f"zmq:{tracker.last_endpoint.decode()}") as control:
            daemon_ms = delays_ms(*play(tracker, control.status().publish, EVENTS, take.recording))
        print(f"{row('The daemon', daemon_ms)} {np.percentile(daemon_ms, 99) / floor_ms:.1f}× | 3× |")
        _print_start_times(folder)


def _bare_hops_ms(tracker: zmq.Socket, recording: Recording) -> list[float]:
    endpoint = tracker.last_endpoint.decode()
    with ExitStack() as stack:
        for _ in range(2):
            forwarder = stack.enter_context(running(sys.executable, "-c", FORWARDER, endpoint))
            endpoint = forwarder.stdout.readline().decode().strip()
        return delays_ms(*play(tracker, endpoint, ("frame",), recording))


def _engine_ms(recording: Recording) -> list[float]:
    recognizer, times_ms = Recognizer(load_models()), []
    for frame in recording:
        time.sleep(FRAME_EVERY_S)
        began = time.perf_counter()
        if recognizer.push(frame):
            times_ms.append(1000 * (time.perf_counter() - began))
    return times_ms


def _print_start_times(folder: Path) -> None:
    numba_s, ready_s, status_s, listen_s = [], [], [], []
    for _ in range(3):
        with _timed(numba_s):
            subprocess.run([sys.executable, "-c", "import numba"], check=True)
        with ExitStack() as stack:
            with _timed(ready_s):
                control = stack.enter_context(running_daemon(folder))
            with _timed(status_s):
                subprocess.run([*GESTURED, "status", "--control", control.path], stdout=subprocess.DEVNULL)
            endpoint = control.status().publish
            with _timed(listen_s):
                stack.enter_context(running(*GESTURED, "listen", endpoint)).stdout.readline()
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
