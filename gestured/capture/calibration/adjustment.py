"""Bundle adjustment: robust least squares in which a few unknowns are shared and each view has its own.

Eliminating each view's unknowns makes a step linear in the number of views, where SciPy's solvers are cubic
or converge slowly, and leaves the covariance of the shared ones, by which a calibration is judged.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gestured.support.arrays import Floats

#: From shared (S,) and own (views, K) unknowns to (views, R) errors, in standard deviations.
Residuals = Callable[[Floats, Floats], Floats]
#: From the shared unknowns to how far they are from their prior means, in standard deviations.
Priors = Callable[[Floats], Floats]

#: An error of this many standard deviations has half the usual weight.
_OUTLIER = 2.5
_DIFFERENCE_STEP = 1e-6
_MOST_STEPS = 60
_SMALLEST_GAIN = 1e-4
_DAMPINGS = 1e-7, 1e5


class Adjusted(NamedTuple):
    shared: Floats
    own: Floats
    #: (S, S), of the shared unknowns.
    covariance: Floats


class _NormalEquations(NamedTuple):
    shared: Floats  # (S, S)
    own: Floats  # (views, K, K)
    mixed: Floats  # (views, K, S)
    shared_gradient: Floats  # (S,)
    own_gradient: Floats  # (views, K, 1)

    def step(self, damping: float) -> Adjusted:
        own = np.linalg.inv(_damped(self.own, damping))
        eliminated = own @ self.mixed
        covariance = np.linalg.inv(_damped(self.shared, damping) - (self.mixed.mT @ eliminated).sum(axis=0))
        shared = covariance @ ((eliminated.mT @ self.own_gradient).sum(axis=0)[:, 0] - self.shared_gradient)
        return Adjusted(shared, -(own @ self.own_gradient)[..., 0] - eliminated @ shared, covariance)


def adjust(residuals: Residuals, priors: Priors, shared: Floats, own: Floats) -> Adjusted:
    """Levenberg-Marquardt from a first guess, with Cauchy's loss on the residuals."""

    def cost_at(shared: Floats, own: Floats) -> float:
        robust = _OUTLIER**2 * np.log1p((residuals(shared, own) / _OUTLIER) ** 2)
        return float(robust.sum() + (priors(shared) ** 2).sum())

    cost, damping = cost_at(shared, own), 1e-3
    for _ in range(_MOST_STEPS):
        equations = _linearised(residuals, priors, shared, own)
        gain = 0.0
        while not gain > 0 and damping < _DAMPINGS[1]:
            step = equations.step(damping)
            gain = cost - cost_at(shared + step.shared, own + step.own)
            damping = max(damping / 10, _DAMPINGS[0]) if gain > 0 else damping * 10
        if not gain > 0:
            break
        shared, own, cost = shared + step.shared, own + step.own, cost - gain
        if gain < _SMALLEST_GAIN * cost:
            break
    return Adjusted(shared, own, equations.step(0).covariance)


def _linearised(residuals: Residuals, priors: Priors, shared: Floats, own: Floats) -> _NormalEquations:
    errors, prior_errors = residuals(shared, own), priors(shared)
    weights = (1 + (errors[..., None] / _OUTLIER) ** 2) ** -0.5
    by_shared = weights * _jacobian(lambda delta: residuals(shared + delta, own) - errors, len(shared))
    # Views do not affect each other, so one finite difference serves them all.
    by_own = weights * _jacobian(lambda delta: residuals(shared, own + delta) - errors, own.shape[1])
    by_prior = _jacobian(lambda delta: priors(shared + delta) - prior_errors, len(shared))
    weighted = weights * errors[..., None]
    return _NormalEquations(
        (by_shared.mT @ by_shared).sum(axis=0) + by_prior.T @ by_prior,
        by_own.mT @ by_own,
        by_own.mT @ by_shared,
        (by_shared.mT @ weighted).sum(axis=0)[:, 0] + by_prior.T @ prior_errors,
        by_own.mT @ weighted,
    )


def _jacobian(change: Callable[[Floats], Floats], count: int) -> Floats:
    return np.stack([change(delta) for delta in _DIFFERENCE_STEP * np.eye(count)], axis=-1) / _DIFFERENCE_STEP


def _damped(matrices: Floats, damping: float) -> Floats:
    """The constant holds still an unknown that no error depends on, such as a hidden joint's place."""
    damped: Floats = matrices + np.eye(matrices.shape[-1]) * (damping * matrices + 1e-6)
    return damped
