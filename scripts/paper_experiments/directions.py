"""Experiment 4: pointing in any direction, where the wrist's place is far from linear in the angles."""

from typing import NamedTuple

import numpy as np

from gestured.hmm.estimators import LinearHMM, NeuralHMM
from gestured.simulation.geometry import direction
from gestured.support.arrays import Floats
from scripts.paper_experiments import reaches
from scripts.paper_experiments.noise import MAGNETIC
from scripts.paper_experiments.protocol import Examples, Row, across, predictions, subject

MODELS = {
    "Linear": LinearHMM(8),
    "Nonlinear, 10 hidden units": NeuralHMM(8, hidden=10),
    "Nonlinear, units by cross-validation": NeuralHMM(8),
}


class Directions(NamedTuple):
    #: Azimuth and elevation (tests, 2), for every test of every split, and each model's errors in them.
    true_deg: Floats
    errors_deg: dict[str, Floats]
    stream: reaches.Stream


def aim(rng: np.random.Generator) -> Floats:
    return direction(rng.uniform(-80, 80), rng.uniform(-36, 81))


def angles_deg(wrist: Floats) -> Floats:
    x, y, z = wrist[reaches.furthest(wrist)]
    return np.degrees([np.arctan2(x, -z), np.arctan2(y, np.hypot(x, z))])


def run(seed: int, repeats: int) -> Directions:
    scene = subject(seed, MAGNETIC)
    wrists = [reaches.perform(scene, aim) for _ in range(50)]
    examples = Examples(wrists, np.array(list(map(angles_deg, wrists))))
    errors = {}
    for name, model in MODELS.items():
        true, errors[name] = predictions(model, examples, 30, repeats)
    chain = NeuralHMM(8, hidden=10).fit(wrists, examples.thetas).chain_
    return Directions(true, errors, reaches.stream(scene, aim, chain, free=False))


def rows(people: list[Directions]) -> list[Row]:
    paper = [("18.3°", "14.9°"), ("7.5°", "6.0°"), ("", "")]
    found, false = np.sum([one.stream.tally(bounded=False) for one in people], axis=0)
    points = reaches.POINTS * len(people)
    return [
        *(
            Row(
                f"{name}: {angle}",
                figures[i],
                across([np.abs(p.errors_deg[name][:, i]).mean() for p in people], 1, "°"),
            )
            for name, figures in zip(MODELS, paper, strict=True)
            for i, angle in enumerate(("azimuth", "elevation"))
        ),
        Row("Points found", "6 of 6", f"{found} of {points}"),
        Row("False peaks", "", str(false)),
    ]
