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
from gestured.hmm.forward_backward import Expectations, expectations
from gestured.hmm.gaussian import default_floor
from gestured.hmm.guesses import clusters, even_split
from gestured.hmm.probability import normalised

Topology = Literal["left-to-right", "general"]

MAX_STATES = 1000
#: Recognition stops once no θ moves by more than this share of its range, or after this many steps.
_THETA_TOLERANCE, _THETA_STEPS = 1e-5, 60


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
    thetas = np.tile(chain.bounds.mean(axis=1), (len(batch.lengths), 1))
    best = _Trial.at(chain, batch, thetas)
    covariances = np.empty((len(thetas), 0, 0))
    if thetas.size:
        # At a θ far from the truth the frames can fall to the wrong states, so try a steady pace as well.
        steady = _theta_step(chain, batch, thetas, even_split(batch, len(chain.start)))
        best = _climb(chain, batch, best.or_better(_Trial.at(chain, batch, thetas + steady), batch))
        covariances = _theta_covariances(chain, batch, best)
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
        log_likelihoods, posteriors, moves = _expect(chain, batch, thetas)
        yield chain, float(log_likelihoods.sum())
        chain = replace(
            chain,
            start=normalised(posteriors[batch.edges[:-1]].sum(axis=0) + start_prior),
            transitions=normalised(moves + move_prior, chain.transitions),
            emissions=chain.emissions.estimate(batch, thetas, posteriors, settings, chain.emissions),
        )


def _expect(chain: Chain, batch: Batch, thetas: Floats) -> Expectations:
    return expectations(chain.dynamics, chain.emissions.evaluate(batch, thetas), batch.edges)


class _Trial(NamedTuple):
    """A θ for every sequence of a batch, and the E step there."""

    thetas: Floats
    log_likelihoods: Floats
    posteriors: Floats

    @classmethod
    def at(cls, chain: Chain, batch: Batch, thetas: Floats) -> "_Trial":
        thetas = np.clip(thetas, chain.bounds[:, 0], chain.bounds[:, 1])
        return cls(thetas, *_expect(chain, batch, thetas)[:2])

    def or_better(self, other: "_Trial", batch: Batch) -> "_Trial":
        taken = (other.log_likelihoods > self.log_likelihoods)[:, None]
        return _Trial(
            np.where(taken, other.thetas, self.thetas),
            np.maximum(other.log_likelihoods, self.log_likelihoods),
            np.where(taken[batch.owners], other.posteriors, self.posteriors),
        )


def _climb(chain: Chain, batch: Batch, best: _Trial) -> _Trial:
    """Take EM steps in θ. One that does not help, through a bend or a bound, is halved and tried again."""
    enough = _THETA_TOLERANCE * np.ptp(chain.bounds, axis=1)
    shares = np.ones((len(best.thetas), 1))
    for _ in range(_THETA_STEPS):
        steps = shares * _theta_step(chain, batch, best.thetas, best.posteriors)
        moving = (np.abs(steps) > enough).any(axis=1, keepdims=True)
        if not moving.any():
            break
        trial = _Trial.at(chain, batch, best.thetas + moving * steps)
        helped = (trial.log_likelihoods > best.log_likelihoods)[:, None]
        shares = np.where(helped, np.minimum(2 * shares, 1.0), shares / 2)
        best = best.or_better(trial, batch)
    return best


def _theta_step(chain: Chain, batch: Batch, thetas: Floats, posteriors: Floats) -> Floats:
    """The Gauss–Newton step (K, d), which for a linear model lands on the M step's θ.

    It is solved in shares of each range, so units do not matter, and a θ that presses on a bound stays there.
    """
    gradient, information = chain.emissions.derivatives(batch, thetas, posteriors)
    low, high = chain.bounds.T
    pinned = np.where(gradient < 0, thetas <= low, thetas >= high)
    scale = np.where(pinned, 0.0, high - low)[..., None]
    scaled = scale * information * scale.mT
    damping = 1e-12 * (1 + scaled.max(axis=(1, 2), keepdims=True)) * np.eye(len(low))
    step: Floats = (scale * np.linalg.solve(scaled + damping, scale * gradient[..., None]))[..., 0]
    return step


def _theta_covariances(chain: Chain, batch: Batch, best: _Trial) -> Floats:
    """The inverse of the information. Where the frames say nothing, that of a uniform θ over the bounds."""
    _, information = chain.emissions.derivatives(batch, best.thetas, best.posteriors)
    widths = np.ptp(chain.bounds, axis=1)
    scale = np.outer(widths, widths)
    values, vectors = np.linalg.eigh(scale * information)
    covariances: Floats = scale * ((vectors / np.maximum(values, 12.0)[:, None]) @ vectors.mT)
    return covariances
