"""Expectation–maximisation: over a model's numbers to train it, and over θ to recognise with it."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.chain import Chain
from gestured.hmm.checks import count, known_thetas
from gestured.hmm.emissions import Settings, family
from gestured.hmm.gaussian import default_floor
from gestured.hmm.initialisation import initial_posteriors
from gestured.hmm.probability import normalised
from gestured.hmm.theta_search import most_likely, theta_covariances
from gestured.support.arrays import Floats

Topology = Literal["left-to-right", "general"]

MAX_STATES = 1000
MARGIN, ITERATIONS, TOLERANCE = 0.1, 50, 1e-3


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
    margin: float = MARGIN,
    iterations: int = ITERATIONS,
    tolerance: float = TOLERANCE,
    **settings: Any,
) -> Fitted:
    """Train on K `sequences` of shape (T, D), each with its known row of `thetas` (K, d).

    NaN is a missing value, which is marginalised.
    A left-to-right chain starts in its first state, has no skips and by default must finish in its last.
    The bounds on θ reach `margin` times the training range beyond it on each side. Training stops when the
    log-likelihood changes by less than `tolerance` of itself. `settings` are the fields of `Settings`.
    """
    batch = Batch.of(sequences)
    known = known_thetas(thetas, len(batch.lengths))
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
    chosen, bridged = Settings(**settings), batch.bridged()
    if chosen.floor is None:
        chosen = replace(chosen, floor=default_floor(bridged.frames))
    emission_class, bounds = family(kind), _bounds(known, margin)
    start, transitions = _initial_dynamics(states, ordered, float(batch.lengths.mean()))
    runs = []
    for posteriors in initial_posteriors(bridged, states, ordered, emission_class.discrete, chosen.seed):
        emissions = emission_class.estimate(batch, known, posteriors, chosen, None)
        if emissions.shape[2] != len(bounds):
            raise InputError(f"a {kind} model has no parameters; use a linear or neural one for θ")
        runs.append(_iterate(Chain(start, transitions, emissions, bounds, must_finish), batch, known, chosen))
    # Only the start with the best first likelihood is carried on.
    first, rest = max(((next(run), run) for run in runs), key=lambda begun: begun[0][1])
    history: list[float] = []
    steps = itertools.chain([first], rest)
    for chain, log_likelihood in itertools.islice(steps, count("iterations", iterations, 1_000_000)):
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


def _bounds(thetas: Floats, margin: float) -> Floats:
    if not margin >= 0:
        raise InputError(f"margin must not be negative, but is {margin}")
    reach = margin * np.ptp(thetas, axis=0)
    return np.column_stack([thetas.min(axis=0) - reach, thetas.max(axis=0) + reach])


def _initial_dynamics(states: int, ordered: bool, mean_frames: float) -> tuple[Floats, Floats]:
    """The initial start and transition probabilities. EM never raises one that is 0 here."""
    if not ordered:
        return np.full(states, 1 / states), normalised(1 + np.eye(states))
    advance = min(0.9, states / mean_frames)
    return np.eye(states)[0], normalised((1 - advance) * np.eye(states) + advance * np.eye(states, k=1))


def _iterate(chain: Chain, batch: Batch, thetas: Floats, settings: Settings) -> Iterator[tuple[Chain, float]]:
    """The chain after each EM iteration, with its log-likelihood, beginning with the one given."""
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
