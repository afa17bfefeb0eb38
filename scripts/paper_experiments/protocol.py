"""What the experiments share: their subjects, their splits and the shape of their results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from gestured.hmm.base_estimator import HMM
from gestured.hmm.estimators import LinearHMM
from gestured.hmm.linear import LinearGaussian
from gestured.motion.body import ROW
from gestured.simulation import Person, Scene, Tracker
from gestured.support.arrays import Floats, Ints

INCH_M = 0.0254


class Row(NamedTuple):
    """One line of the table."""

    measure: str
    paper: str
    ours: str


@dataclass(frozen=True)
class Examples:
    sequences: list[Floats]
    #: (K, d).
    thetas: Floats

    @classmethod
    def of(cls, pairs: list[tuple[Floats, Floats]]) -> "Examples":
        return cls([sequence for sequence, _ in pairs], np.array([theta for _, theta in pairs]))

    def __getitem__(self, rows: Ints) -> "Examples":
        return Examples([self.sequences[row] for row in rows], self.thetas[rows])

    @property
    def mean_frames(self) -> float:
        return float(np.mean([len(sequence) for sequence in self.sequences]))


def as_in_paper(states: int, tracker: Tracker) -> LinearHMM:
    """No shrinkage, no floor beyond the tracker's own noise, and bounds too wide to matter."""
    return LinearHMM(states, shrink=0.0, floor=tracker.noise_m**2, margin=2.0)


def subject(seed: int, tracker: Tracker) -> Scene:
    """A right-handed adult of random build, pace and steadiness, who stands facing the tracker."""
    person = Person.random(seed, child=False, seated=False)
    return Scene(seed, replace(person, dominant="right", turn_deg=0.0, posture="low"), tracker)


def right_wrist(scene: Scene, start: float, end: float) -> Floats:
    """(T, 3), from a fixed origin: the place of the right shoulder when its owner stands at ease."""
    person = scene.actor.person
    origin = person.shoulder("right") + np.array([0.0, person.shoulder_height_m, 0.0])
    wrist: Floats = scene.record(start, end).points[:, ROW["right_wrist"]] - origin
    return wrist


def splits(examples: int, training: int, repeats: int) -> Iterator[tuple[Ints, Ints]]:
    """Random rows to train on, and the rest to test."""
    rng = np.random.default_rng(0)
    for _ in range(repeats):
        order = rng.permutation(examples)
        yield order[:training], order[training:]


def predictions(model: HMM, examples: Examples, training: int, repeats: int) -> tuple[Floats, Floats]:
    """The true θ and its error, each (tests, d), over random splits. `model` is left fitted to the last."""
    true, found = [], []
    for train, test in splits(len(examples.thetas), training, repeats):
        model.fit(examples[train].sequences, examples[train].thetas)
        true.append(examples[test].thetas)
        found.append(model.predict(examples[test].sequences))
    return np.vstack(true), np.vstack(found) - np.vstack(true)


def fitted_emissions(model: LinearHMM) -> LinearGaussian:
    return cast(LinearGaussian, model.chain_.emissions)


def across(people: Sequence[float] | Floats, digits: int, unit: str) -> str:
    """The mean over people, then the least and the greatest."""
    return f"{np.mean(people):.{digits}f}{unit} ({np.min(people):.{digits}f} to {np.max(people):.{digits}f})"
