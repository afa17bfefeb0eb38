"""Rebuild the bundled gestures in models/ from the simulator alone."""

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from gestured.bundled_files import BUNDLED_MODELS
from gestured.cli._progress import progress_bar
from gestured.model.file import save_models
from gestured.motion.body import POINTS, ROW
from gestured.motion.labels import Label, Take
from gestured.simulation import Tracker, perform
from gestured.training.train import train

#: Tests and demos use small seeds, so they meet only strangers.
FIRST_SEED = 1_000_000
GESTURING_S, EVERYDAY_S = 70.0, 40.0
#: Training requires only the points that nearly every example has, so most people lack some of these.
OPTIONAL_JOINTS = ((), ("thumb",), ("index", "thumb"), ("elbow", "thumb"), ("elbow", "index", "thumb"))


def takes_of(seed: int) -> list[Take]:
    """One person before one tracker: a take with gestures, and one without."""
    unseen = OPTIONAL_JOINTS[seed % len(OPTIONAL_JOINTS)]
    tracker = replace(Tracker.random(seed), points=tuple(p for p in POINTS if not p.endswith(unseen)))
    take = perform(seed, GESTURING_S, tracker=tracker)
    if math.isfinite(tracker.camera_m):
        take = replace(take, labels=tuple(as_pictured(take, label) for label in take.labels))
    return [take, perform(seed, EVERYDAY_S, gestures=(), tracker=tracker)]


def as_pictured(take: Take, label: Label) -> Label:
    """Perspective widens the gap between the wrists. `size` should report the gap that the tracker gives."""
    if label.gesture != "size":
        return label
    held = take.recording.between(label.end + 0.05, label.end + 0.5).points
    gaps = held[:, ROW["right_wrist"]] - held[:, ROW["left_wrist"]]
    return replace(label, theta={"size_m": float(np.nanmedian(np.linalg.norm(gaps, axis=1)))})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=BUNDLED_MODELS, help="folder whose models are replaced")
    parser.add_argument("--people", type=int, default=200, help="how many simulated people to train on")
    arguments = parser.parse_args()
    takes = [take for person in range(arguments.people) for take in takes_of(FIRST_SEED + person)]
    with progress_bar("Training") as report:
        training = train(takes, mirror=True, report=report)
    save_models(training.models, arguments.out, overwrite=True)
    for note in training.notes:
        print(note, file=sys.stderr)
    for name, model in training.models.items():
        print(name, *(f"{figure}={value:.3g}" for figure, value in model.cross_validation.items()))


if __name__ == "__main__":
    main()
