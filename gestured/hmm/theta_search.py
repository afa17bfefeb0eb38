"""The likelihood as a function of θ within the chain's bounds: its maximum, by EM, and its whole surface."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.chain import Chain
from gestured.hmm.checks import count
from gestured.hmm.forward_backward import likelihoods
from gestured.hmm.initialisation import even_split
from gestured.support.arrays import Bools, Floats

#: A search stops once no θ moves by more than this share of its range, or after this many steps.
_TOLERANCE, _STEPS = 1e-5, 60
#: The inverse of the variance of a uniform variable on 0…1.
_UNIFORM_INFORMATION = 12.0
#: A surface has at most this many points. It copies the sequence for each, up to this many frames at a time.
_MAX_POINTS, _FRAMES = 10_000_000, 1 << 15


class Trial(NamedTuple):
    """A θ for every sequence of a batch, (K, d), with log-likelihoods (K,) and posteriors (T, N) there."""

    thetas: Floats
    log_likelihoods: Floats
    posteriors: Floats


class Surface(NamedTuple):
    #: The values of each parameter, (d, points).
    axes: Floats
    #: One axis per parameter: at [a, b], θ is (axes[0, a], axes[1, b]).
    log_likelihoods: Floats


def most_likely(chain: Chain, batch: Batch) -> Trial:
    centres = np.tile(chain.bounds.mean(axis=1), (len(batch.lengths), 1))
    best = Trial(centres, *chain.expectations(batch, centres)[:2])
    if not centres.size:
        return best
    # At a θ far from the truth the frames can fall to the wrong states, so a steady pace is tried as well.
    moving = np.ones(len(centres), dtype=np.bool_)
    steady = centres + _step(chain, batch, centres, even_split(batch, len(chain.start)))
    _try(chain, batch, best, moving, steady)
    shares = np.ones((len(centres), 1))
    for _ in range(_STEPS):
        posteriors = best.posteriors[moving[batch.owners]]
        steps = shares[moving] * _step(chain, batch.only(moving), best.thetas[moving], posteriors)
        large = (np.abs(steps) > _TOLERANCE * np.ptp(chain.bounds, axis=1)).any(axis=1)
        moving[moving] = large
        if not large.any():
            break
        # A step can overshoot where the means bend, or be cut short by a bound. Then half of it is tried.
        helped = _try(chain, batch, best, moving, best.thetas[moving] + steps[large])
        shares = np.where(helped[:, None], np.minimum(2 * shares, 1.0), shares / 2)
    return best


def theta_covariances(chain: Chain, batch: Batch, best: Trial) -> Floats:
    """The inverse of the information, (K, d, d), but no wider than a uniform θ within the bounds."""
    _, information = chain.emissions.derivatives(batch, best.thetas, best.posteriors)
    widths = np.ptp(chain.bounds, axis=1)
    scale = np.outer(widths, widths)
    values, vectors = np.linalg.eigh(scale * information)
    covariances: Floats = scale * ((vectors / np.maximum(values, _UNIFORM_INFORMATION)[:, None]) @ vectors.mT)
    return covariances


def likelihood_surface(chain: Chain, x: ArrayLike, points: int = 41) -> Surface:
    """log p(x | θ) on an even grid over the chain's bounds."""
    _, features, parameters = chain.emissions.shape
    if parameters == 0:
        raise InputError("this model has no parameter, so its likelihood is one number and not a surface")
    size = count("the number of grid points", count("points", points, _MAX_POINTS) ** parameters, _MAX_POINTS)
    frames = Batch.of([x], features).frames
    axes = np.linspace(chain.bounds[:, 0], chain.bounds[:, 1], points, axis=1)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(size, parameters)
    values = []
    for thetas in np.array_split(grid, min(size, size * len(frames) // _FRAMES + 1)):
        batch = Batch.of([frames] * len(thetas))
        values.append(likelihoods(chain.dynamics, chain.emissions.evidence(batch, thetas), batch.edges))
    return Surface(axes, np.concatenate(values).reshape((points,) * parameters))


def _try(chain: Chain, batch: Batch, best: Trial, chosen: Bools, thetas: Floats) -> Bools:
    """Try `thetas` on the `chosen` (K,) sequences, and update `best` where they help. Returns where, (K,)."""
    part, thetas = batch.only(chosen), np.clip(thetas, chain.bounds[:, 0], chain.bounds[:, 1])
    log_likelihoods, posteriors, _ = chain.expectations(part, thetas)
    better = log_likelihoods > best.log_likelihoods[chosen]
    helped = chosen.copy()
    helped[chosen] = better
    best.thetas[helped], best.log_likelihoods[helped] = thetas[better], log_likelihoods[better]
    best.posteriors[helped[batch.owners]] = posteriors[better[part.owners]]
    return helped


def _step(chain: Chain, batch: Batch, thetas: Floats, posteriors: Floats) -> Floats:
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
