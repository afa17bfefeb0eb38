"""Experiment 1: "it was this big"."""

from typing import NamedTuple

import numpy as np

from gestured.hmm.estimators import LinearHMM
from gestured.motion.body import ROW
from gestured.simulation import Scene, enact
from gestured.support.arrays import Floats
from scripts.paper_experiments.noise import CAMERAS
from scripts.paper_experiments.protocol import (
    INCH_M,
    Examples,
    Row,
    across,
    as_in_paper,
    fitted_emissions,
    predictions,
    subject,
)

STATES = 6
_HOLD_S = 0.5


class Size(NamedTuple):
    frames: float
    #: One of each for every test of every split.
    true_in: Floats
    errors_in: Floats
    default_error_in: float
    #: |W_j| (N,), in the last split.
    slope_norms: Floats


def perform(scene: Scene) -> tuple[Floats, Floats]:
    """Both wrists (T, 6), and their mean distance in inches while they are held still."""
    began = scene.actor.now
    label = enact(scene.actor, "size", {"size_m": scene.actor.between(7.7, 36.6) * INCH_M}, hold_s=_HOLD_S)
    recording = scene.record(began, scene.actor.now)
    wrists = recording.points[:, [ROW["left_wrist"], ROW["right_wrist"]]]
    held = wrists[(recording.t >= label.end) & (recording.t <= label.end + _HOLD_S)]
    size_m = np.linalg.norm(held[:, 0] - held[:, 1], axis=1).mean()
    return wrists.reshape(-1, 6), np.array([size_m / INCH_M])


def run(seed: int, repeats: int) -> Size:
    scene = subject(seed, CAMERAS)
    examples = Examples.of([perform(scene) for _ in range(30)])
    model = as_in_paper(STATES, CAMERAS)
    true, errors = predictions(model, examples, 15, repeats)
    _, with_defaults = predictions(LinearHMM(STATES), examples, 15, repeats)
    norms = np.linalg.norm(fitted_emissions(model).slopes, axis=(1, 2)) / INCH_M
    return Size(examples.mean_frames, true[:, 0], errors[:, 0], float(np.abs(with_defaults).mean()), norms)


def rows(people: list[Size]) -> list[Row]:
    peaks = [int(one.slope_norms.argmax()) + 1 for one in people]
    return [
        Row("Frames per example", "about 43", across([one.frames for one in people], 0, "")),
        Row("Mean error", "0.16 in", across([np.abs(one.errors_in).mean() for one in people], 2, " in")),
        Row("Median error", "", across([np.median(np.abs(one.errors_in)) for one in people], 2, " in")),
        Row("Mean error, library defaults", "", across([one.default_error_in for one in people], 2, " in")),
        Row("State with the largest W, of 6", "the middle ones", across(peaks, 1, "")),
    ]
