"""The commands as users start them: a new process each time, with kernels cached unless a row says otherwise.

Times are wall-clock. Short runs take the best of several, and alternate with `python -c "import numba"`.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from gestured.motion.labels import Take
from gestured.motion.labels_file import write_labels
from gestured.motion.recording_file import write_recording
from gestured.simulation import Person, perform

GESTURED = (sys.executable, "-m", "gestured")
IMPORT_NUMBA = (sys.executable, "-c", "import numba")
REPEATS = 3

Row = tuple[str, str, str, str]
# A process inherits its parent's peak memory, so a small one stands between this one and the command.
_PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def seconds(*command: object, env: dict[str, str] | None = None) -> float:
    began = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return time.perf_counter() - began


def seconds_to_first_line(*command: object) -> float:
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        line = process.stdout.readline()
        elapsed = time.perf_counter() - began
        process.terminate()
    if not line:
        raise RuntimeError(f"{command} printed nothing")
    return elapsed


def peak_megabytes(*command: object) -> float:
    peak = int(subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, *map(str, command)]))
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def stored(folder: Path, name: str, takes: list[Take]) -> tuple[Path, Path]:
    """The first take's recording, and the labels of all."""
    named = [replace(take, name=f"{name}_{index}.csv") for index, take in enumerate(takes)]
    for take in named:
        write_recording(folder / take.name, take.recording)
    write_labels(folder / f"{name}.csv", named)
    return folder / named[0].name, folder / f"{name}.csv"


@contextmanager
def daemon(endpoint: str) -> Iterator[None]:
    command = [*GESTURED, "run", "--source", "simulator", "--publish", endpoint]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            seconds_to_first_line(*GESTURED, "listen", endpoint, "--topic", "frame")
            yield
        finally:
            process.terminate()


def start_up(folder: Path) -> Iterator[Row]:
    short, _ = stored(folder, "short", [perform(1, 5)])
    endpoint = f"ipc://{folder}/daemon"

    def beside_numba(work: str, target: str, measure, *arguments: object) -> Row:
        runs = [(measure(*GESTURED, *arguments), seconds(*IMPORT_NUMBA)) for _ in range(REPEATS)]
        ours, numba = np.min(runs, axis=0)
        return work, f"{ours:.2f} s", f"{ours / numba:.2f}× `import numba` ({numba:.2f} s)", target

    yield beside_numba("`--help`", "1×", seconds, "--help")
    with daemon(endpoint):
        yield beside_numba("`status`", "1×", seconds, "status", endpoint)
        listen = ("listen", endpoint, "--topic", "frame")
        yield beside_numba("`listen`, to its first message", "1×", seconds_to_first_line, *listen)
    yield beside_numba("`detect`, 5 s of recording", "3×", seconds, "detect", short)
    cold = seconds(*GESTURED, "detect", short, env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")})
    yield "`detect`, first start, which compiles", f"{cold:.1f} s", "", "30 s"


def throughput(folder: Path) -> Iterator[Row]:
    take = perform(2, 3600)
    tenth = Take("", take.recording.between(0, 360), tuple(x for x in take.labels if x.end < 359))
    hour, minutes = stored(folder, "hour", [take]), stored(folder, "minutes", [tenth])
    for command, file, target in (("detect", 0, "500×"), ("evaluate", 1, "500×"), ("classify", 1, "")):
        long, short = (seconds(*GESTURED, command, files[file]) for files in (hour, minutes))
        yield f"`{command}`, an hour", f"{long:.2f} s", f"{3600 / long:,.0f}× real time", target
        yield (
            f"`{command}`, ten times the frames",
            f"{short:.2f} s to {long:.2f} s",
            f"{long / short:.1f}×",
            "12×",
        )
    long, short = (peak_megabytes(*GESTURED, "detect", files[0]) for files in (hour, minutes))
    yield (
        "`detect`, memory for ten times the frames",
        f"{short:.0f} MB to {long:.0f} MB",
        f"{long / short:.2f}×",
        "flat",
    )


def training(folder: Path, shared: Path | None) -> Iterator[Row]:
    def example(seed: int) -> Take:
        take = perform(seed, 8, gestures=["point"], person=replace(Person.random(seed), dominant="right"))
        recording = take.recording.between(0, take.labels[0].end + 0.8)
        return Take("", recording, take.labels[:1])

    def train(labels: Path) -> float:
        return seconds(*GESTURED, "train", labels, "--out", folder / "models", "--force")

    examples = [example(seed) for seed in range(200)]
    few, many = stored(folder, "few", examples[:20])[1], stored(folder, "many", examples)[1]
    short, long = min(train(few), train(few)), train(many)
    yield "`train`, 20 examples", f"{short:.2f} s", "", "2 s"
    yield "`train`, ten times the examples", f"{short:.2f} s to {long:.2f} s", f"{long / short:.1f}×", "12×"
    if shared:
        yield "`train`, all of `msrc12`", f"{train(shared / 'data/msrc12/labels.csv'):.1f} s", "", "60 s"


def run(shared: Path | None) -> None:
    print("| Command | Measured | Ratio | Target |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for rows in (start_up(Path(scratch)), throughput(Path(scratch)), training(Path(scratch), shared)):
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    run(Path(sys.argv[1]) if sys.argv[1:] else None)
