"""Running gestured as its users do, and writing the files that it is given."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gestured import Control
from gestured.motion.labels import Take
from gestured.motion.labels_file import write_labels
from gestured.motion.recording_file import write_recording

GESTURED = (sys.executable, "-m", "gestured")
EVENTS = ("gesture.", "progress.", "hold.")

# A process inherits its parent's peak memory, so a small one stands between this one and the command.
_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")
    return done.stdout


def gestured(*arguments: object) -> str:
    return output_of(*GESTURED, *arguments)


def peak_megabytes(*arguments: object) -> float:
    return int(output_of(sys.executable, "-c", _PEAK_MEMORY, *GESTURED, *arguments)) / 1000


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def running_daemon(folder: Path, *options: object) -> Iterator[Control]:
    """Its control socket is `folder / "control"`."""
    sockets = "--publish", "tcp://127.0.0.1:*", "--control", folder / "control"
    with running(*GESTURED, "run", *sockets, *options) as daemon:
        if not any("publishing" in line for line in daemon.stderr):
            raise RuntimeError("the daemon did not start")
        yield Control(folder / "control")


def stored(folder: Path, name: str, takes: list[Take]) -> tuple[Path, Path]:
    """The first take's recording, and the labels of all."""
    named = [replace(take, name=f"{name}_{index}.csv") for index, take in enumerate(takes)]
    for take in named:
        write_recording(folder / take.name, take.recording)
    write_labels(folder / f"{name}.csv", named)
    return folder / named[0].name, folder / f"{name}.csv"
