"""Experiment 3: pointing at a plane, from few examples, under noise, and in a stream."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter

from gestured.hmm.estimators import LinearHMM
from gestured.hmm.theta_search import Surface
from gestured.support.arrays import Floats
from scripts.paper_experiments import reaches
from scripts.paper_experiments.noise import MAGNETIC
from scripts.paper_experiments.protocol import (
    INCH_M,
    Examples,
    Row,
    across,
    as_in_paper,
    predictions,
    subject,
)

STATES = 8
NOISES_IN = (0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 6.0)
READERS = ("PHMM", "One frame, found in the noisy path", "One frame, told which")


class Pointing(NamedTuple):
    frames: float
    #: The width and height of the targets' spread.
    spread_in: Floats
    #: By the settings, then the number of training examples.
    errors_in: dict[str, dict[int, float]]
    #: (NOISES_IN, READERS).
    noisy_errors_in: Floats
    stream: reaches.Stream
    #: Of the test example nearest the centre.
    surface: Surface
    surface_truth_in: Floats
    #: The share of test examples whose surface has exactly one maximum.
    single_peaked: float


def aim(rng: np.random.Generator) -> Floats:
    """At a rectangle with the proportions of the paper's, as large as fits within an arm's reach."""
    x, y = rng.uniform(-0.77, 0.77), rng.uniform(-0.55, 0.55)
    return np.array([x, y, -np.sqrt(1 - x * x - y * y)])


def read_one_frame(wrists: list[Floats], frames: list[int]) -> Floats:
    return np.array([wrist[frame, :2] for wrist, frame in zip(wrists, frames, strict=True)]) / INCH_M


def run(seed: int, repeats: int) -> Pointing:
    scene = subject(seed, MAGNETIC)
    wrists = [reaches.perform(scene, aim) for _ in range(50)]
    examples = Examples(wrists, read_one_frame(wrists, list(map(reaches.furthest, wrists))))
    errors = {
        name: {training: _error(model, examples, training, repeats) for training in (20, 5)}
        for name, model in (("paper", as_in_paper(STATES, MAGNETIC)), ("defaults", LinearHMM(STATES)))
    }
    noisy = np.array([_under_noise(examples, noise_in, repeats) for noise_in in NOISES_IN])
    model = LinearHMM(STATES).fit(wrists[:20], examples.thetas[:20])
    surfaces = [model.surface(wrist, 31) for wrist in wrists[20:]]
    maxima = [(s.log_likelihoods == maximum_filter(s.log_likelihoods, 3)).sum() for s in surfaces]
    central = np.linalg.norm(examples.thetas[20:], axis=1).argmin()
    chain = LinearHMM(STATES).fit(wrists, examples.thetas).chain_
    return Pointing(
        examples.mean_frames,
        np.ptp(examples.thetas, axis=0),
        errors,
        noisy,
        reaches.stream(scene, aim, chain, free=True),
        surfaces[central],
        examples.thetas[20 + central],
        float(np.mean(np.equal(maxima, 1))),
    )


def _mean_length(errors: Floats) -> float:
    return float(np.linalg.norm(errors, axis=1).mean())


def _error(model: LinearHMM, examples: Examples, training: int, repeats: int) -> float:
    return _mean_length(predictions(model, examples, training, repeats)[1])


def _under_noise(examples: Examples, noise_in: float, repeats: int) -> list[float]:
    """The error of each of READERS. The noise is added to training and test examples, and not to θ."""
    rng = np.random.default_rng(1)
    noisy = [wrist + rng.normal(0, noise_in * INCH_M, wrist.shape) for wrist in examples.sequences]
    frames = (list(map(reaches.furthest, wrists)) for wrists in (noisy, examples.sequences))
    direct = [_mean_length(read_one_frame(noisy, chosen) - examples.thetas) for chosen in frames]
    return [_error(as_in_paper(STATES, MAGNETIC), Examples(noisy, examples.thetas), 20, repeats), *direct]


def rows(people: list[Pointing]) -> list[Row]:
    width, height = np.mean([one.spread_in for one in people], axis=0)
    free, bounded = (np.sum([one.stream.tally(bounded=b) for one in people], axis=0) for b in (False, True))
    noisy = np.array([one.noisy_errors_in[NOISES_IN.index(3.0)] for one in people])
    points = reaches.POINTS * len(people)
    return [
        Row("Frames per example", "about 29", across([one.frames for one in people], 0, "")),
        Row("Spread of θ", "49 × 35 in", f"{width:.0f} × {height:.0f} in"),
        *(
            Row(name, paper, across([one.errors_in[settings][training] for one in people], 2, " in"))
            for name, paper, settings, training in (
                ("Error, 20 examples", "0.37 in", "paper", 20),
                ("Error, 5 examples", "0.82 in", "paper", 5),
                ("Error, 20 examples, library defaults", "", "defaults", 20),
                ("Error, 5 examples, library defaults", "", "defaults", 5),
            )
        ),
        Row("Error with 3 in of noise, PHMM", "below one frame's", across(noisy[:, 0], 1, " in")),
        Row("The same, reading one frame", "", across(noisy[:, 1], 1, " in")),
        Row("Points found, without and with bounds", "6 of 6", f"{free[0]} and {bounded[0]} of {points}"),
        Row("False peaks, without and with bounds", "bounds remove many", f"{free[1]} and {bounded[1]}"),
        Row(
            "Surfaces with one maximum", "the one shown", f"{np.mean([p.single_peaked for p in people]):.0%}"
        ),
    ]
