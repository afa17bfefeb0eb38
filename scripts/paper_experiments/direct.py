"""Experiment 2: tell pointing at one place from directing someone from one place to another."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import confusion_matrix

from gestured.hmm.durations import with_minimum_durations
from gestured.hmm.estimators import HMMClassifier, LinearHMM
from gestured.hmm.linear import LinearGaussian
from gestured.simulation import Scene
from gestured.simulation.poses import point, pointing_pose
from gestured.support.arrays import Floats, Ints
from scripts.paper_experiments.noise import CAMERAS
from scripts.paper_experiments.protocol import (
    Examples,
    Row,
    across,
    as_in_paper,
    fitted_emissions,
    right_wrist,
    splits,
    subject,
)

PLAIN_4, PLAIN_20, PARAMETRIC = "Two HMMs, 4 states", "Two HMMs, 20 states", "One PHMM, 4 states"
BEST = "One PHMM, 5 states, velocity, minimum durations"
#: The share of its mean duration that a state must last, where there is a minimum.
_LEAST = 0.7
_EACH, _TRAINING = 40, 30
_DIRECTS = np.arange(2 * _EACH) >= _EACH


class Direct(NamedTuple):
    #: For each method, counts with the truth (point, direct) in rows and the answer in columns.
    confusions: dict[str, Ints]
    error_deg: float
    emissions: LinearGaussian


def perform(scene: Scene, directs: bool) -> tuple[Floats, Floats]:
    """The wrist's sideways and depth position (T, 2), and the two angles aimed at.

    A point is held for as long as a direct takes to turn, so that duration does not tell them apart.
    """
    actor, began = scene.actor, scene.actor.now
    first = second = actor.between(-25, 25)
    while directs and abs(second - first) < 10:
        second = actor.between(-25, 25)
    point(actor, "right", {"azimuth_deg": first, "elevation_deg": 0.0})
    actor.wait(actor.seconds(0.2, 0.4))
    turn_s = actor.seconds(0.4, 0.7)
    if directs:
        wrist, aim = pointing_pose(actor, "right", {"azimuth_deg": second, "elevation_deg": 0.0})
        actor.reach({"right": wrist}, turn_s, arc=1.0, aim=aim)
    else:
        actor.wait(turn_s)
    actor.wait(actor.seconds(0.2, 0.4))
    actor.rest()
    return right_wrist(scene, began, actor.now)[:, [0, 2]], np.array([first, second])


def run(seed: int, repeats: int) -> Direct:
    scene = subject(seed, CAMERAS)
    examples = Examples.of([perform(scene, directs) for directs in _DIRECTS])
    model = as_in_paper(4, CAMERAS)
    parametric, error_deg = _one_phmm(model, examples, repeats)
    moving, longer = _with_velocity(examples), LinearHMM(5, shrink=0.0, margin=2.0)
    confusions = {
        PLAIN_4: _two_hmms(as_in_paper(4, CAMERAS), examples, repeats),
        PLAIN_20: _two_hmms(as_in_paper(20, CAMERAS), examples, repeats),
        PARAMETRIC: parametric,
        "One PHMM, 4 states, minimum durations": _one_phmm(
            as_in_paper(4, CAMERAS), examples, repeats, _LEAST
        )[0],
        "Two HMMs, 5 states, velocity": _two_hmms(longer, moving, repeats),
        "One PHMM, 5 states, velocity": _one_phmm(longer, moving, repeats)[0],
        "Two HMMs, 5 states, velocity, minimum durations": _two_hmms(longer, moving, repeats, _LEAST),
        BEST: _one_phmm(longer, moving, repeats, _LEAST)[0],
    }
    return Direct(confusions, error_deg, fitted_emissions(model))


def _with_velocity(examples: Examples) -> Examples:
    return Examples([np.hstack([x, np.gradient(x, axis=0)]) for x in examples.sequences], examples.thetas)


def _balanced_splits(repeats: int) -> list[tuple[Ints, Ints]]:
    return [(np.r_[a, a + _EACH], np.r_[b, b + _EACH]) for a, b in splits(_EACH, _TRAINING, repeats)]


def _one_phmm(model: LinearHMM, examples: Examples, repeats: int, least: float = 0.0) -> tuple[Ints, float]:
    """Its confusion matrix, and its mean error in an angle."""
    confusion, errors = np.zeros((2, 2), np.int64), []
    for train, test in _balanced_splits(repeats):
        chain = model.fit(examples[train].sequences, examples[train].thetas).chain_
        angles = LinearHMM().use(with_minimum_durations(chain, least)).predict(examples[test].sequences)
        errors.append(np.abs(angles - examples[test].thetas).mean())
        confusion += confusion_matrix(_DIRECTS[test], np.abs(angles[:, 0] - angles[:, 1]) > 5)
    return confusion, float(np.mean(errors))


def _two_hmms(model: LinearHMM, examples: Examples, repeats: int, least: float = 0.0) -> Ints:
    confusion = np.zeros((2, 2), np.int64)
    for train, test in _balanced_splits(repeats):
        rivals = HMMClassifier(model).fit(examples[train].sequences, _DIRECTS[train])
        for rival in rivals.models_.values():
            rival.use(with_minimum_durations(rival.chain_, least))
        confusion += confusion_matrix(_DIRECTS[test], rivals.predict(examples[test].sequences))
    return confusion


def accuracy(confusion: Ints) -> float:
    return float(np.trace(confusion) / confusion.sum())


def rows(people: list[Direct]) -> list[Row]:
    paper = {PLAIN_4: "60%", PLAIN_20: "70%", PARAMETRIC: "100%"}
    return [
        *(
            Row(
                name,
                paper.get(name, ""),
                across([100 * accuracy(p.confusions[name]) for p in people], 1, "%"),
            )
            for name in people[0].confusions
        ),
        Row("Error in each angle, 4 states", "about 4°", across([one.error_deg for one in people], 1, "°")),
    ]
