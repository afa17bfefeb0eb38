"""Four media keys from 30 image positions of one hand, made anywhere in the picture and at any speed.

    python media_keys_categorical.py        trains and tests categorical HMMs with the library
    python media_keys_categorical.py DIR    writes the same strokes as recordings, for the command line:

    gestured train DIR/train.csv --model categorical --out DIR/models
    gestured classify DIR/test.csv --models DIR/models

The strokes are simulated. Put your own tracker's positions in their place.
"""

import sys
from pathlib import Path

import numpy as np

from gestured import (
    POINTS,
    CategoricalHMM,
    HMMClassifier,
    Label,
    Recording,
    Take,
    write_labels,
    write_recording,
)

# In a picture, y grows downward.
KEYS = {"volume_up": (0, -1), "volume_down": (0, 1), "previous_track": (-1, 0), "next_track": (1, 0)}
FRAMES, RATE_HZ, PICTURE_PX = 30, 30, (640, 480)


def stroke(key, rng):
    """Positions (30, 2) in pixels: a slanted, bowed stroke of 80 to 300 pixels, over 6 to 29 frames."""
    duration = rng.uniform(6, FRAMES - 1)
    phase = np.clip((np.arange(FRAMES) - rng.uniform(0, FRAMES - 1 - duration)) / duration, 0, 1)[:, None]
    progress = phase**2 * (3 - 2 * phase)
    along = rng.uniform(80, 300) * np.array(KEYS[key])
    sideways = rng.normal(0, 0.15) * progress + rng.normal(0, 0.05) * np.sin(np.pi * progress)
    path = progress * along + sideways * along[::-1]
    return rng.uniform(-path.min(axis=0), PICTURE_PX - path.max(axis=0)) + rng.normal(path, 1.0)


def examples(each, seed):
    rng = np.random.default_rng(seed)
    keys = [key for key in KEYS for _ in range(each)]
    return [stroke(key, rng) for key in keys], keys


def with_the_library(training, test):
    classifier = HMMClassifier(CategoricalHMM()).fit(*training)
    for key, model in classifier.models_.items():
        print(f"{key}: {model.states_} states, dead zone {model.dead_zone:.1f} pixels a frame")
    print(f"{classifier.score(*test):.1%} right on {len(test[1])} new strokes")


def write(folder, name, strokes, keys):
    """A recording for each stroke, and their labels. With no z, a recording is 2-D and may be in pixels."""
    t, takes = np.arange(FRAMES) / RATE_HZ, []
    for number, (positions, key) in enumerate(zip(strokes, keys, strict=True)):
        points = np.full((FRAMES, len(POINTS), 3), np.nan)
        points[:, POINTS.index("right_wrist"), :2] = positions
        takes.append(Take(f"{name}/{number:03}.csv", Recording(t, points), (Label(key, t[0], t[-1]),)))
        write_recording(folder / takes[-1].name, takes[-1].recording)
    write_labels(folder / f"{name}.csv", takes)


if __name__ == "__main__":
    training, test = examples(each=15, seed=0), examples(each=50, seed=1)
    if len(sys.argv) == 1:
        with_the_library(training, test)
    else:
        write(Path(sys.argv[1]), "train", *training)
        write(Path(sys.argv[1]), "test", *test)
