"""Commands

Wall time of a new process, with kernels cached unless a row says otherwise. Short runs are the best of
several. An "import" is the time of `python -c "import numba"` in the same run.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import psutil
import zmq

from gestured.motion.labels import Take
from gestured.simulation import Person, perform

from ._commands import EVENTS, GESTURED, gestured, output_of, peak_megabytes, running, running_daemon, stored
from ._measuring import Row, best_s, once_s, print_table, wall


def run(reference: Path, folder: Path) -> None:
    rows = [*start_up(folder), *throughput(folder), *training(reference, folder)]
    print_table("Command | Measured | Ratio | Target", rows)


def in_imports(work: str, seconds: float, target: str) -> Row:
    import_s = best_s(wall, output_of, sys.executable, "-c", "import numba")
    return work, f"{seconds:.2f} s", f"{seconds / import_s:.1f} imports of {import_s:.2f} s", target


def tenfold(work: str, small_s: float, large_s: float) -> Row:
    return work, f"{small_s:.2f} s to {large_s:.2f} s", f"{large_s / small_s:.1f}×", "12×"


def start_up(folder: Path) -> Iterator[Row]:
    def listen_s(endpoint: str) -> float:
        began = wall()
        with running(*GESTURED, "listen", endpoint, "--topic", "frame") as listener:
            if not listener.stdout.readline():
                raise RuntimeError("listen printed nothing")
            return wall() - began

    def ready_s() -> float:
        began = wall()
        with running_daemon(folder):
            return wall() - began

    short, _ = stored(folder, "short", [perform(1, 5)])
    yield in_imports("`--help`", best_s(wall, gestured, "--help"), "1")
    with running_daemon(folder) as control:
        yield in_imports("`status`", best_s(wall, gestured, "status", "--control", folder / "control"), "1")
        endpoint = control.status().publish
        yield in_imports("`listen`, to its first message", min(listen_s(endpoint) for _ in range(3)), "1")
    yield in_imports("`run`, until it is ready", min(ready_s() for _ in range(3)), "3")
    yield in_imports("`detect`, 5 s of recording", best_s(wall, gestured, "detect", short), "3")
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels")):
        cold_s = once_s(wall, gestured, "detect", short)
    yield "`detect`, first start, which compiles", f"{cold_s:.1f} s", "", "30 s"


def throughput(folder: Path) -> Iterator[Row]:
    take = perform(2, 3600)
    tenth = Take("", take.recording.between(0, 360), tuple(x for x in take.labels if x.end < 359))
    hour, minutes = stored(folder, "hour", [take]), stored(folder, "minutes", [tenth])
    for command, file, target in (("detect", 0, "500×"), ("evaluate", 1, "500×"), ("classify", 1, "")):
        short_s = best_s(wall, gestured, command, minutes[file])
        long_s = once_s(wall, gestured, command, hour[file])
        yield f"`{command}`, an hour", f"{long_s:.2f} s", f"{3600 / long_s:,.0f}× real time", target
        yield tenfold(f"`{command}`, ten times the frames", short_s, long_s)
    long, short = (peak_megabytes("detect", files[0]) for files in (hour, minutes))
    memory = f"{short:.0f} MB to {long:.0f} MB"
    yield "`detect`, memory for ten times the frames", memory, f"{long / short:.2f}×", "flat"
    few_s, many_s = (serving_s(folder, minutes[0], subscribers) for subscribers in (10, 100))
    yield tenfold("`run`, CPU time for 10 subscribers and 100", few_s, many_s)


def serving_s(folder: Path, recording: Path, subscribers: int) -> float:
    """The daemon's CPU time to replay a recording flat out, with every event going to every subscriber."""
    source = "--source", f"replay:{recording}", "--speed", "0", "--wait-for-subscriber"
    with ExitStack() as stack:
        endpoint = stack.enter_context(running_daemon(folder, *source)).status().publish
        (daemon,) = psutil.Process().children()
        began_s = sum(daemon.cpu_times()[:2])
        sockets = [stack.enter_context(zmq.Context.instance().socket(zmq.SUB)) for _ in range(subscribers)]
        for socket in sockets:
            socket.rcvtimeo = 60_000
            socket.connect(endpoint)
            for topic in (*EVENTS, "status"):
                socket.subscribe(topic)
        while sockets:
            sockets = [socket for socket in sockets if b'"stopped"' not in socket.recv_multipart()[1]]
        return sum(daemon.cpu_times()[:2]) - began_s


def training(reference: Path, folder: Path) -> Iterator[Row]:
    def example(seed: int) -> Take:
        take = perform(seed, 8, gestures=["point"], person=replace(Person.random(seed), dominant="right"))
        recording = take.recording.between(0, take.labels[0].end + 0.8)
        return Take("", recording, take.labels[:1])

    def train(labels: Path) -> None:
        gestured("train", labels, "--out", folder / "models", "--force")

    examples = [example(seed) for seed in range(200)]
    few, many = stored(folder, "few", examples[:20])[1], stored(folder, "many", examples)[1]
    few_s = best_s(wall, train, few)
    yield in_imports("`train`, 20 examples of both arms", few_s, "5")
    with patch.dict(os.environ, XDG_CACHE_HOME=str(folder / "empty")):
        yield in_imports("The same the first time, with an empty cache", once_s(wall, train, few), "")
    yield tenfold("`train`, ten times the examples", few_s, once_s(wall, train, many))
    whole_s = once_s(wall, train, reference / "data" / "msrc12" / "labels.csv")
    yield "`train`, all of `msrc12`", f"{whole_s:.1f} s", "", "60 s"
