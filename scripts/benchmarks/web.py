"""Whether a stalled browser or training in progress delays detections.

A simulated person is played into `zmq:`, and each frame is timed until its first message reaches a ZeroMQ
subscriber and a healthy WebSocket reader. Run it from the checkout: `python -m scripts.benchmarks.web`.
"""

import asyncio
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import aiohttp
import numpy as np
import zmq

from gestured.motion.labels import Take
from gestured.motion.labels_file import write_labels
from gestured.motion.recording_file import write_recording
from gestured.simulation import Person, perform
from gestured.support.processes.process import Process
from gestured.teaching.folders import Folders
from gestured.teaching.lesson import Lesson
from gestured.teaching.lesson_store import begin
from gestured.teaching.worker import Step, train_gesture
from scripts.benchmarks._rig import (
    EVENTS,
    Arrivals,
    delays_ms,
    play,
    row,
    running_daemon,
)

UPGRADE = (
    "GET /events HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def run(shared: Path | None) -> None:
    take = perform(1, 70, gestures=["point", "size"], person=Person(), everyday=0)
    with tempfile.TemporaryDirectory() as name, zmq.Context() as context, context.socket(zmq.PUB) as tracker:
        tracker.bind("tcp://127.0.0.1:*")
        options = "--source", f"zmq:{tracker.last_endpoint.decode()}", "--web", "127.0.0.1:0"
        with running_daemon(Path(name), *options) as control:
            status, results = control.status(), {}
            for what, disturbance in {
                "undisturbed": nullcontext(),
                "a browser is stalled": _stalled_browser(status.web),
                "a gesture is being trained": _teaching(Path(name), take),
            }.items():
                with disturbance, _websocket_reader(status.web) as read:
                    sent_at, subscribed = play(tracker, status.publish, EVENTS, take.recording)
                results[what] = {
                    "ZeroMQ": delays_ms(sent_at, subscribed),
                    "WebSocket": delays_ms(sent_at, read),
                }
    print(
        "| Frame to client | Median | 99th percentile | Against undisturbed | Target |\n|---|--:|--:|--:|--:|"
    )
    for way, calm_ms in results["undisturbed"].items():
        for what, times_ms in results.items():
            ratio = np.percentile(times_ms[way], 99) / np.percentile(calm_ms, 99)
            print(f"{row(f'{way}, {what}', times_ms[way])} {ratio:.1f}× | 1× |")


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


if __name__ == "__main__":
    run(None)
