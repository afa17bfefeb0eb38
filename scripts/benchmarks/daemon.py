"""The daemon's delay, from a tracker's frame to a subscriber's message, its start, and its fan-out.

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
import psutil
import zmq

from gestured.model.file import load_models
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.simulation import Person, perform
from gestured.spotting.recognizer import Recognizer
from scripts.benchmarks._rig import (
    EVENTS,
    FRAME_EVERY_S,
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
        _print_start_time(folder)
        write_recording(folder / "take.csv", perform(2, 300).recording)
        few, many = (_serving_s(context, folder, subscribers) for subscribers in (10, 100))
        measured = f"{few:.2f} s to {many:.2f} s of CPU"
        print(f"| The daemon, 10 to 100 subscribers | {measured} | {many / few:.1f}× | 12× |")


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


def _print_start_time(folder: Path) -> None:
    numba_s, ready_s = [], []
    for _ in range(3):
        with _timed(numba_s):
            subprocess.run([sys.executable, "-c", "import numba"], check=True)
        with ExitStack() as stack, _timed(ready_s):
            stack.enter_context(running_daemon(folder))
    print("\n| Work | Measured | Ratio | Target |\n|---|---|---|---|")
    ratio = f"{min(ready_s) / min(numba_s):.2f}× `import numba`"
    print(f"| The daemon, until it is ready | {min(ready_s):.2f} s | {ratio} | 3× |")


def _serving_s(context: zmq.Context, folder: Path, subscribers: int) -> float:
    """The daemon's CPU time to replay a recording flat out, with every event going to every subscriber."""
    source = "--source", f"replay:{folder}/take.csv", "--speed", "0", "--wait-for-subscriber"
    with ExitStack() as stack:
        endpoint = stack.enter_context(running_daemon(folder, *source)).status().publish
        (daemon,) = psutil.Process().children()
        began_s = sum(daemon.cpu_times()[:2])
        sockets = [stack.enter_context(context.socket(zmq.SUB)) for _ in range(subscribers)]
        for socket in sockets:
            socket.connect(endpoint)
            for topic in (*EVENTS, "status"):
                socket.subscribe(topic)
        while sockets:
            sockets = [socket for socket in sockets if b'"stopped"' not in socket.recv_multipart()[1]]
        return sum(daemon.cpu_times()[:2]) - began_s


@contextmanager
def _timed(times_s: list[float]) -> Iterator[None]:
    began = time.perf_counter()
    yield
    times_s.append(time.perf_counter() - began)


if __name__ == "__main__":
    run(None)
