"""What one more model costs, all the way from features to events, beside dynamax's windowed EM alone.

The model is a `point` trained on real pointing, and the input is real pointing with no rest between takes, so
that its verifier is asked on most rows. Copies are separate files, and nothing is shared between them.
"""

import importlib.util
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gestured import Recognizer, load_models, read_takes
from gestured.engine import Track
from gestured.motion.features import RATE_HZ, measure
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from scripts.benchmarks.commands import GESTURED, peak_megabytes
from scripts.benchmarks.engine import dynamax_push

COPIES, ROUNDS = 256, 3
LIVE_FRAMES = 3000


def pointing(labels: Path) -> Recording:
    """Every take in a row, each with its last pose held for half a second."""
    times, points, began = [], [], 0.0
    for take in read_takes(labels):
        t = take.recording.t - take.recording.t[0]
        times.append(began + np.append(t, t[-1] + np.arange(1, 16) / RATE_HZ))
        points.append(take.recording.points[np.minimum(np.arange(len(times[-1])), len(t) - 1)])
        began = times[-1][-1] + 1
    return Recording(np.concatenate(times), np.concatenate(points))


def copies(model: Path, count: int) -> Path:
    folder = model.parents[1] / str(count)
    folder.mkdir()
    for copy in range(count):
        shutil.copy(model, folder / f"point{copy}.json")
    return folder


def cpu_s(work: Callable[[], object]) -> float:
    """The least of some rounds, child processes included."""

    def clock() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once() -> float:
        began = clock()
        work()
        return clock() - began

    return min(once() for _ in range(ROUNDS))


def detect_s(recording: Path, models: Path) -> float:
    command = [*GESTURED, "detect", recording, "--models", models]
    return cpu_s(lambda: subprocess.run(command, capture_output=True, check=True))


def live_s(recording: Recording, models: Path) -> float:
    push, frames = Recognizer(load_models(models)).push, list(recording)
    return cpu_s(lambda: [push(frame) for frame in frames])


def dynamax_us(recording: Recording, models: Path, steps: int) -> float:
    variants = [model.variants[0] for model in load_models(models).values()]
    rows = measure(recording, variants[0].features)[0][:500, None]
    columns = tuple(range(rows.shape[2]))
    push = dynamax_push([Track(v.chain, v.background, columns, v.stride) for v in variants], steps)
    return 1e6 * cpu_s(lambda: [push(row) for row in np.nan_to_num(rows)]) / len(rows) / len(variants)


def rows_in(recording: Recording) -> int:
    return len(measure(recording, ["right_wrist.x"])[1])


def run(shared: Path | None) -> None:
    if not shared or not importlib.util.find_spec("dynamax"):
        print("This needs the real recordings, and dynamax.")
        return
    labels = shared / "data" / "vr_pointing" / "labels.csv"
    whole = pointing(labels)
    start = Recording(whole.t[:LIVE_FRAMES], whole.points[:LIVE_FRAMES])
    with tempfile.TemporaryDirectory() as scratch:
        trained, file = Path(scratch, "trained"), Path(scratch, "pointing.csv")
        subprocess.run([*GESTURED, "train", labels, "--out", trained], capture_output=True, check=True)
        write_recording(file, whole)
        one, many, thousand = (copies(trained / "point.json", count) for count in (1, COPIES, 1000))
        extra_s = {
            "`gestured detect`, loading included": (detect_s(file, many) - detect_s(file, one))
            / rows_in(whole),
            "A frame at a time, as the daemon": (live_s(start, many) - live_s(start, one)) / rows_in(start),
        }
        peer = [dynamax_us(start, many, steps) for steps in (3, 1)]
        write_recording(file, start, overwrite=True)
        megabytes = peak_megabytes(*GESTURED, "detect", file, "--models", thousand)
    print(f"Microseconds of CPU for each further model and row, from 1 model to {COPIES}.\n")
    print(
        "| Through | Ours | dynamax, 3 steps | Ratio | Target | dynamax, 1 step | Ratio |\n"
        + "|---" * 7
        + "|"
    )
    for path, seconds in extra_s.items():
        ours = 1e6 * seconds / (COPIES - 1)
        converged, one_step = (f"{us:.1f} | {us / ours:.1f}×" for us in peer)
        print(f"| {path} | {ours:.2f} | {converged} | 10×, goal 20× | {one_step} |")
    print(f"\n`detect` with 1,000 models peaks at {megabytes:.0f} MB (target 400).")
