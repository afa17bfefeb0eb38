"""Delay

From a frame's arrival over `zmq:` to the first message that it causes. The floor is three bare ZeroMQ hops
plus the recogniser's own time at the same pace. The stalled browser is a socket that never reads. Training
runs at the lowest priority, on every core. Ratios are of the 99th percentiles.
"""

import asyncio
import json
import math
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import aiohttp
import numpy as np
import zmq

from gestured import Recognizer, load_models
from gestured.motion.labels import Take
from gestured.motion.labels_file import write_labels
from gestured.motion.named_points import named_points
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.simulation import Person, perform
from gestured.support.processes.process import Process
from gestured.teaching.folders import Folders
from gestured.teaching.lesson import Lesson
from gestured.teaching.lesson_store import begin
from gestured.teaching.worker import Step, train_gesture

from ._commands import EVENTS, running, running_daemon
from ._measuring import Row, print_table

FRAME_EVERY_S = 0.003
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

#: Each message's body, and when it came.
Arrivals = list[tuple[str | bytes, float]]


def run(reference: Path | None, folder: Path) -> None:
    take = perform(1, 70, gestures=["point", "size"], person=Person(), everyday=0)
    with zmq.Context() as context, context.socket(zmq.PUB) as tracker:
        tracker.bind("tcp://127.0.0.1:*")
        hops_ms, engine_ms = _bare_hops_ms(tracker, take.recording), _engine_ms(take.recording)
        source, by_zmq, by_websocket = f"zmq:{tracker.last_endpoint.decode()}", {}, {}
        with running_daemon(folder, "--source", source) as control:
            daemon_ms = _delays_ms(*_play(tracker, control.status().publish, EVENTS, take.recording))
        with running_daemon(folder, "--source", source, "--web", "127.0.0.1:0") as control:
            status = control.status()
            for what, disturbance in {
                "undisturbed": nullcontext(),
                "a browser is stalled": _stalled_browser(status.web),
                "a gesture is being trained": _teaching(folder, take),
            }.items():
                with disturbance, _websocket_reader(status.web) as read:
                    sent_at, subscribed = _play(tracker, status.publish, EVENTS, take.recording)
                by_zmq[what], by_websocket[what] = _delays_ms(sent_at, subscribed), _delays_ms(sent_at, read)
    floor_ms = _tail_ms(hops_ms) + _tail_ms(engine_ms)
    print_table(
        "Frame to subscriber | Median | 99th percentile | Against the floor | Target",
        [
            (*_row("Bare ZeroMQ hops", hops_ms), "", ""),
            (*_row("The recogniser alone", engine_ms), "", ""),
            (*_row("The daemon", daemon_ms), f"{_tail_ms(daemon_ms) / floor_ms:.1f}×", "3×"),
        ],
    )
    print_table(
        "Frame to client, with the page served | Median | 99th percentile | Against undisturbed | Target",
        (
            (*_row(f"{way}, {what}", ms), f"{_tail_ms(ms) / _tail_ms(results['undisturbed']):.1f}×", "1×")
            for way, results in (("ZeroMQ", by_zmq), ("WebSocket", by_websocket))
            for what, ms in results.items()
        ),
    )


def _row(what: str, times_ms: list[float]) -> Row:
    return what, f"{np.median(times_ms):.2f} ms", f"{_tail_ms(times_ms):.2f} ms"


def _tail_ms(times_ms: list[float]) -> float:
    return np.percentile(times_ms, 99)


def _play(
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


def _delays_ms(sent_at: dict[float, float], arrivals: Arrivals) -> list[float]:
    """For each frame that caused a message, the time until the first of them."""
    first_at = {json.loads(body)["t"]: at for body, at in reversed(arrivals)}
    return [1000 * (at - sent_at[t]) for t, at in first_at.items() if at > sent_at.get(t, math.inf)]


def _bare_hops_ms(tracker: zmq.Socket, recording: Recording) -> list[float]:
    endpoint = tracker.last_endpoint.decode()
    with ExitStack() as stack:
        for _ in range(2):
            forwarder = stack.enter_context(running(sys.executable, "-c", FORWARDER, endpoint))
            endpoint = forwarder.stdout.readline().strip()
        return _delays_ms(*_play(tracker, endpoint, ("frame",), recording))


def _engine_ms(recording: Recording) -> list[float]:
    recognizer, times_ms = Recognizer(load_models()), []
    for frame in recording:
        time.sleep(FRAME_EVERY_S)
        began = time.perf_counter()
        if recognizer.push(frame):
            times_ms.append(1000 * (time.perf_counter() - began))
    return times_ms


@contextmanager
def _websocket_reader(url: str) -> Iterator[Arrivals]:
    arrivals: Arrivals = []

    async def read() -> None:
        address = f"{url}events?topics=gesture,progress,hold"
        async with aiohttp.ClientSession() as session, session.ws_connect(address) as events:
            async for message in events:
                arrivals.append((message.data, time.perf_counter()))

    with closing(asyncio.new_event_loop()) as loop:
        reading = loop.create_task(read())
        thread = Thread(target=loop.run_until_complete, args=[asyncio.wait([reading])])
        thread.start()
        try:
            yield arrivals
        finally:
            loop.call_soon_threadsafe(reading.cancel)
            thread.join()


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
    folders = Folders(None, folder)
    folder = begin(folders.takes, Lesson(name="point")).folder
    write_recording(folder / "take0.csv", take.recording)
    takes = [Take(f"take{index}.csv", take.recording, take.labels, f"p{index}") for index in range(150)]
    for copy in takes[1:]:
        (folder / copy.name).hardlink_to(folder / "take0.csv")
    write_labels(folder / "labels.csv", takes)
    worker = Process("training", partial(train_gesture, folders, "point"))
    try:
        yield
        if not all(isinstance(report, Step) for report in worker.receive()):
            raise RuntimeError("the training ended before the measurement did")
    finally:
        worker.stop(patience_s=0)
