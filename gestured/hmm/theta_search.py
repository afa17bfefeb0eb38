"""Find the θ under which each sequence is most likely, by EM within the chain's bounds."""

from typing import NamedTuple

import numpy as np

from gestured.hmm.batch import Batch
from gestured.hmm.chain import Chain
from gestured.hmm.initialisation import even_split
from gestured.support.arrays import Bools, Floats

#: A search stops once no θ moves by more than this share of its range, or after this many steps.
_TOLERANCE, _STEPS = 1e-5, 60
#: The inverse of the variance of a uniform variable on 0…1.
_UNIFORM_INFORMATION = 12.0


class Trial(NamedTuple):
    """A θ for every sequence of a batch, (K, d), with log-likelihoods (K,) and posteriors (T, N) there."""

    thetas: Floats
    log_likelihoods: Floats
    posteriors: Floats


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
