"""The HMM library beside hmmlearn: training on gesture-sized data, and one very long sequence."""

import logging
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from gestured.hmm.chain import Chain
from gestured.hmm.estimators import CategoricalHMM, LinearHMM
from gestured.support.arrays import Floats

STATES, FEATURES, ITERATIONS, LONG = 8, 6, 10, 1_000_000


class Race(NamedTuple):
    work: str
    target: float
    ours: Callable[[], object]
    #: Takes hmmlearn's `implementation`.
    peer: Callable[[str], object]


def gestures(count: int) -> list[Floats]:
    """One smooth path, made at uneven paces in about 30 noisy frames."""
    rng = np.random.default_rng(0)
    shape = rng.normal(size=(3, FEATURES))
    phases = [np.linspace(0, 1, rng.integers(25, 36)) ** rng.uniform(0.8, 1.25) for _ in range(count)]
    return [np.sin(np.outer(u, [2, 4, 6])) @ shape + rng.normal(0, 0.1, (len(u), FEATURES)) for u in phases]


def peer_of(chain: Chain, implementation: str) -> Any:
    """hmmlearn's model with the same numbers. Its `fit` starts from them, which spares it its k-means."""
    from hmmlearn import hmm

    options = {"init_params": "", "implementation": implementation, "n_iter": ITERATIONS, "tol": -np.inf}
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
            10,
            # Ours counts the E step after the last update as an iteration.
            lambda: model(iterations=ITERATIONS + 1).fit(sequences),
            lambda implementation: peer_of(first, implementation).fit(joined, lengths),
        )

    yield from map(training, (20, 200))
    fitted = model(topology="general").fit(data(50))
    x = fitted.sample(LONG, seed=0)[0].reshape(LONG, -1)
    chain = fitted.chain_
    yield Race(
        f"`score`, {name}, 10⁶ frames", 1, lambda: fitted.score(x), lambda i: peer_of(chain, i).score(x)
    )
    yield Race(
        f"`decode`, {name}, 10⁶ frames", 1, lambda: fitted.decode(x), lambda i: peer_of(chain, i).decode(x)
    )


def milliseconds(work: Callable[..., object], *arguments: str) -> float:
    """The least CPU time of at least two runs, and of as many as fit in a third of a second."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.3:
        began = time.process_time()
        work(*arguments)
        times.append(time.process_time() - began)
    return 1000 * min(times)


def run(shared: Path | None) -> None:
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    print(
        f"Synthetic: {STATES} states, {FEATURES} features or 9 symbols, {ITERATIONS} EM updates, 1 thread.\n"
    )
    print(
        "| Work | gestured, ms | hmmlearn, ms | Ratio | Target | hmmlearn `scaling`, ms | Ratio (target 2×) |"
    )
    print("|---|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for race in (race for discrete in (False, True) for race in races(discrete)):
            ours = milliseconds(race.ours)
            default = scaled = "not installed | "
            if find_spec("hmmlearn"):
                times = (milliseconds(race.peer, implementation) for implementation in ("log", "scaling"))
                default, scaled = (f"{peer:.1f} | {peer / ours:.1f}×" for peer in times)
            print(f"| {race.work} | {ours:.1f} | {default} | {race.target}× | {scaled} |", flush=True)


if __name__ == "__main__":
    run(None)
