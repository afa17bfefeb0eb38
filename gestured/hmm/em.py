"""Expectation–maximisation: over a model's numbers to train it, and over θ to recognise with it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.arrays import Floats
from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.chain import Chain
from gestured.hmm.checks import count, finite
from gestured.hmm.emissions import Emissions, Settings, family
from gestured.hmm.gaussian import default_floor as default_floor
from gestured.hmm.guesses import clusters, even_split
from gestured.hmm.probability import normalised
from gestured.hmm.theta_search import most_likely, theta_covariances

Topology = Literal["left-to-right", "general"]

MAX_STATES = 1000


class Fitted(NamedTuple):
    chain: Chain
    #: The log-likelihood of all the sequences after each iteration. The last is that of `chain`.
    history: list[float]
    converged: bool


class Recognition(NamedTuple):
    #: At `theta`. It is −inf if no path fits, as when there are fewer frames than states to pass through.
    log_likelihood: float
    theta: Floats
    #: (d, d). It takes frames as independent, so on real movement it is too small until it is calibrated.
    theta_covariance: Floats
    posteriors: Floats


def fit(sequences: Iterable[ArrayLike], thetas: ArrayLike | None = None, **options: Any) -> Chain:
    """Train a chain. This is `baum_welch` without the history."""
    return baum_welch(sequences, thetas, **options).chain


def baum_welch(
    sequences: Iterable[ArrayLike],
    thetas: ArrayLike | None = None,
    *,
    states: int,
    kind: str = "linear",
    topology: Topology = "left-to-right",
    must_finish: bool | None = None,
    margin: float = 0.1,
    iterations: int = 30,
    tolerance: float = 1e-3,
    **settings: Any,
) -> Fitted:
    """Train on K `sequences` of shape (T, D), each with its known row of `thetas` (K, d).

    A left-to-right chain starts in its first state, has no skips and by default must finish in its last.
    The bounds on θ reach `margin` times the training range beyond it on each side. Training stops when the
    log-likelihood changes by less than `tolerance` of itself. `settings` are the fields of `Settings`.
    """
    batch = Batch.of(sequences)
    examples = len(batch.lengths)
    known = finite("thetas", np.empty((examples, 0)) if thetas is None else thetas, examples, "d")
    if topology not in ("left-to-right", "general"):
        raise InputError(f"topology must be 'left-to-right' or 'general', not {topology!r}")
    ordered = topology == "left-to-right"
    must_finish = ordered if must_finish is None else must_finish
    states = count("states", states, MAX_STATES)
    if ordered and must_finish and batch.lengths.min() < states:
        raise InputError(
            f"sequence {batch.lengths.argmin()} has {batch.lengths.min()} frames, too few to pass through "
            f"{states} states; use fewer states or longer examples"
        )
    chosen = Settings(**settings)
    if chosen.floor is None:
        chosen = replace(chosen, floor=default_floor(batch.frames))
    first = _first_chain(family(kind), batch, known, chosen, states, ordered, must_finish, margin)
    history: list[float] = []
    steps = _iterate(first, batch, known, chosen)
    for chain, log_likelihood in islice(steps, count("iterations", iterations, 1_000_000)):
        history.append(log_likelihood)
        if has_converged(history, len(batch.frames), tolerance):
            return Fitted(chain, history, True)
    return Fitted(chain, history, False)


def has_converged(history: list[float], frames: int, tolerance: float) -> bool:
    """A log density can pass through 0, so its size is taken to be at least one per frame."""
    return len(history) > 1 and abs(history[-1] - history[-2]) < tolerance * max(abs(history[-1]), frames)


def recognise(chain: Chain, x: ArrayLike) -> Recognition:
    """The θ within the chain's bounds under which `x` (T, D) is most likely, and that likelihood."""
    return recognise_all(chain, [x])[0]


def recognise_all(chain: Chain, sequences: Iterable[ArrayLike]) -> list[Recognition]:
    """`recognise` for many sequences, in far less time than one by one."""
    batch = Batch.of(sequences, chain.emissions.shape[1])
    best = most_likely(chain, batch)
    covariances = theta_covariances(chain, batch, best)
    columns = best.log_likelihoods.tolist(), best.thetas, covariances, batch.split(best.posteriors)
    return list(map(Recognition, *columns))


def _first_chain(
    emitter: type[Emissions],
    batch: Batch,
    thetas: Floats,
    settings: Settings,
    states: int,
    ordered: bool,
    must_finish: bool,
    margin: float,
) -> Chain:
    if ordered:
        posteriors = even_split(batch, states)
        advance = min(0.9, states / batch.lengths.mean())
        start, transitions = np.eye(states)[0], (1 - advance) * np.eye(states) + advance * np.eye(states, k=1)
    else:
        posteriors = clusters(batch.frames, states, settings.seed)
        start, transitions = np.ones(states), np.ones((states, states)) + np.eye(states)
    if emitter.discrete:
        # EM can never raise a probability that starts at 0.
        posteriors += np.random.default_rng(settings.seed).uniform(0, 0.2 / states, posteriors.shape)
    emissions = emitter.estimate(batch, thetas, posteriors, settings, None)
    if emissions.shape[2] != thetas.shape[1]:
        raise InputError(f"a {emissions.kind} model has no parameters; use a linear or neural one for θ")
    if not margin >= 0:
        raise InputError(f"margin must not be negative, but is {margin}")
    reach = margin * np.ptp(thetas, axis=0)
    bounds = np.column_stack([thetas.min(axis=0) - reach, thetas.max(axis=0) + reach])
    return Chain(normalised(start), normalised(transitions), emissions, bounds, must_finish)


def _iterate(chain: Chain, batch: Batch, thetas: Floats, settings: Settings) -> Iterator[tuple[Chain, float]]:
    """Ever better chains, each with its log-likelihood, beginning with the one given."""
    start_prior, move_prior = settings.prior * (chain.start > 0), settings.prior * (chain.transitions > 0)
    while True:
        log_likelihoods, posteriors, moves = chain.expectations(batch, thetas)
        yield chain, float(log_likelihoods.sum())
        chain = replace(
            chain,
            start=normalised(posteriors[batch.edges[:-1]].sum(axis=0) + start_prior),
            transitions=normalised(moves + move_prior, chain.transitions),
            emissions=chain.emissions.estimate(batch, thetas, posteriors, settings, chain.emissions),
        )
