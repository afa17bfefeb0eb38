"""A further model

Microseconds of CPU for each further model and row, from features to events, from 1 to 256 copies of a `point`
that is trained on `vr_pointing`. The copies are separate files, and share nothing. The input is that pointing
with no rest between takes, so the verifier is asked on most rows. dynamax does the windowed EM alone.
"""

import shutil
from pathlib import Path

import numpy as np

from gestured import Recognizer, load_models, read_takes
from gestured.engine import Track
from gestured.motion.features import RATE_HZ, measure
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording

from ._commands import gestured, peak_megabytes
from ._measuring import best_s, cpu, once_s, print_table
from .engine import dynamax_push

COPIES = 256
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


def live_s(recording: Recording, models: Path) -> float:
    push, frames = Recognizer(load_models(models)).push, list(recording)
    return best_s(cpu, lambda: [push(frame) for frame in frames])


def dynamax_us(recording: Recording, models: Path, steps: int) -> float:
    variants = [model.variants[0] for model in load_models(models).values()]
    rows = measure(recording, variants[0].features)[0][:500, None]
    columns = tuple(range(rows.shape[2]))
    push = dynamax_push([Track(v.chain, v.background, columns, v.stride) for v in variants], steps)
    return 1e6 * best_s(cpu, lambda: [push(row) for row in np.nan_to_num(rows)]) / len(rows) / len(variants)


def rows_in(recording: Recording) -> int:
    return len(measure(recording, ["right_wrist.x"])[1])


def run(reference: Path, folder: Path) -> None:
    labels, file = reference / "data" / "vr_pointing" / "labels.csv", folder / "pointing.csv"
    whole = pointing(labels)
    start = Recording(whole.t[:LIVE_FRAMES], whole.points[:LIVE_FRAMES])
    gestured("train", labels, "--out", folder / "trained")
    write_recording(file, whole)
    one, many, thousand = (copies(folder / "trained" / "point.json", count) for count in (1, COPIES, 1000))
    one_s = best_s(cpu, gestured, "detect", file, "--models", one)
    many_s = once_s(cpu, gestured, "detect", file, "--models", many)
    extra_s = {
        "`gestured detect`, loading included": (many_s - one_s) / rows_in(whole),
        "A frame at a time, as the daemon": (live_s(start, many) - live_s(start, one)) / rows_in(start),
    }
    peer, rows = [dynamax_us(start, many, steps) for steps in (3, 1)], []
    for through, seconds in extra_s.items():
        ours = 1e6 * seconds / (COPIES - 1)
        converged, one_step = ((f"{us:.1f}", f"{us / ours:.1f}×") for us in peer)
        rows.append((through, f"{ours:.2f}", *converged, "10×, goal 20×", *one_step))
    print_table("Through | Ours | dynamax, 3 steps | Ratio | Target | dynamax, 1 step | Ratio", rows)
    write_recording(file, start, overwrite=True)
    megabytes = peak_megabytes("detect", file, "--models", thousand)
    print(f"`detect` with 1,000 models peaks at {megabytes:.0f} MB (target 400).\n")
