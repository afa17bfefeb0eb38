"""The HMM library

CPU time beside hmmlearn's faster `scaling` mode. Models have 8 states and 6 features or 9 symbols, and a fit
is 10 EM updates on one thread.
"""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from hmmlearn import hmm
from threadpoolctl import threadpool_limits

from gestured.hmm.chain import Chain
from gestured.hmm.estimators import CategoricalHMM, LinearHMM
from gestured.support.arrays import Floats

from ._measuring import Row, best_s, cpu, print_table

STATES, FEATURES, ITERATIONS, LONG = 8, 6, 10, 1_000_000


class Race(NamedTuple):
    work: str
    ours: Callable[[], object]
    peer: Callable[[], object]


def gestures(count: int) -> list[Floats]:
    """One smooth path, made at uneven paces in about 30 noisy frames."""
    rng = np.random.default_rng(0)
    shape = rng.normal(size=(3, FEATURES))
    phases = [np.linspace(0, 1, rng.integers(25, 36)) ** rng.uniform(0.8, 1.25) for _ in range(count)]
    return [np.sin(np.outer(u, [2, 4, 6])) @ shape + rng.normal(0, 0.1, (len(u), FEATURES)) for u in phases]


def peer_of(chain: Chain) -> Any:
    """hmmlearn's model with the same numbers. Its `fit` starts from them, which spares it its k-means."""
    options = {"init_params": "", "implementation": "scaling", "n_iter": ITERATIONS, "tol": -np.inf}
    emissions: Any = chain.emissions
    if emissions.discrete:
        peer = hmm.CategoricalHMM(STATES, **options)
        peer.emissionprob_ = emissions.probabilities
    else:
        peer = hmm.GaussianHMM(STATES, "full", **options)
        peer.means_, peer.covars_ = emissions.means, emissions.covariances
    peer.startprob_, peer.transmat_ = chain.start, chain.transitions
    return peer


def races(discrete: bool) -> Iterator[Race]:
    name = "categorical" if discrete else "Gaussian"

    def data(count: int) -> list[Any]:
        return [np.digitize(x[:, :2], [-0.5, 0.5]) @ [[1], [3]] if discrete else x for x in gestures(count)]

    def model(**options: Any) -> Any:
        options |= {"must_finish": False, "tolerance": 0.0}
        return (
            CategoricalHMM(STATES, observes="symbols", **options)
            if discrete
            else LinearHMM(STATES, **options)
        )

    def training(count: int) -> Race:
        sequences = data(count)
        first = model(iterations=1).fit(sequences).chain_
        joined, lengths = np.vstack(sequences), [len(x) for x in sequences]
        return Race(
            f"`fit`, {name}, {count} gestures",
            # Ours counts the E step after the last update as an iteration.
            lambda: model(iterations=ITERATIONS + 1).fit(sequences),
            lambda: peer_of(first).fit(joined, lengths),
        )

    yield from map(training, (20, 200))
    fitted = model(topology="general").fit(data(50))
    x = fitted.sample(LONG, seed=0)[0].reshape(LONG, -1)
    chain = fitted.chain_
    yield Race(f"`score`, {name}, 10⁶ frames", lambda: fitted.score(x), lambda: peer_of(chain).score(x))
    yield Race(f"`decode`, {name}, 10⁶ frames", lambda: fitted.decode(x), lambda: peer_of(chain).decode(x))


def row(race: Race) -> Row:
    ours, peer = (1000 * best_s(cpu, work) for work in (race.ours, race.peer))
    return race.work, f"{ours:.1f}", f"{peer:.1f}", f"{peer / ours:.1f}×", "2×"


def run(reference: Path | None, folder: Path) -> None:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    with threadpool_limits(1):
        rows = (row(race) for discrete in (False, True) for race in races(discrete))
        print_table("Work | Ours, ms | hmmlearn, ms | Ratio | Target", rows)
