"""Bundle adjustment: robust least squares in which a few unknowns are shared and each view has its own.

Eliminating each view's unknowns makes a step linear in the number of views, where SciPy's solvers are cubic
or converge slowly, and leaves the covariance of the shared ones, by which a calibration is judged.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gestured.support.arrays import Floats

#: From shared (S,) and own (views, K) unknowns to (views, R) errors, in standard deviations.
Misfits = Callable[[Floats, Floats], Floats]
#: From the shared unknowns to how far they are from what was believed beforehand, in standard deviations.
Beliefs = Callable[[Floats], Floats]

#: An error of this many standard deviations has half the usual weight.
_OUTLIER = 2.5
_NUDGE = 1e-6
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
    shared_slope: Floats  # (S,)
    own_slope: Floats  # (views, K, 1)

    def step(self, damping: float) -> Adjusted:
        own = np.linalg.inv(_damped(self.own, damping))
        carried = own @ self.mixed
        covariance = np.linalg.inv(_damped(self.shared, damping) - (self.mixed.mT @ carried).sum(axis=0))
        shared = covariance @ ((carried.mT @ self.own_slope).sum(axis=0)[:, 0] - self.shared_slope)
        return Adjusted(shared, -(own @ self.own_slope)[..., 0] - carried @ shared, covariance)


def adjust(misfits: Misfits, beliefs: Beliefs, shared: Floats, own: Floats) -> Adjusted:
    """Levenberg-Marquardt from a first guess, with Cauchy's loss on the misfits."""

    def cost_at(shared: Floats, own: Floats) -> float:
        robust = _OUTLIER**2 * np.log1p((misfits(shared, own) / _OUTLIER) ** 2)
        return float(robust.sum() + (beliefs(shared) ** 2).sum())

    cost, damping = cost_at(shared, own), 1e-3
    for _ in range(_MOST_STEPS):
        equations = _linearised(misfits, beliefs, shared, own)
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


def _linearised(misfits: Misfits, beliefs: Beliefs, shared: Floats, own: Floats) -> _NormalEquations:
    errors, doubts = misfits(shared, own), beliefs(shared)
    weights = (1 + (errors[..., None] / _OUTLIER) ** 2) ** -0.5
    by_shared = weights * _slopes(lambda nudge: misfits(shared + nudge, own) - errors, len(shared))
    # Views do not affect each other, so one nudge serves them all.
    by_own = weights * _slopes(lambda nudge: misfits(shared, own + nudge) - errors, own.shape[1])
    believed = _slopes(lambda nudge: beliefs(shared + nudge) - doubts, len(shared))
    weighted = weights * errors[..., None]
    return _NormalEquations(
        (by_shared.mT @ by_shared).sum(axis=0) + believed.T @ believed,
        by_own.mT @ by_own,
        by_own.mT @ by_shared,
        (by_shared.mT @ weighted).sum(axis=0)[:, 0] + believed.T @ doubts,
        by_own.mT @ weighted,
    )


def _slopes(change: Callable[[Floats], Floats], count: int) -> Floats:
    return np.stack([change(nudge) for nudge in _NUDGE * np.eye(count)], axis=-1) / _NUDGE


def _damped(matrices: Floats, damping: float) -> Floats:
    """The constant holds still an unknown that no error depends on, such as a hidden joint's place."""
    damped: Floats = matrices + np.eye(matrices.shape[-1]) * (damping * matrices + 1e-6)
    return damped
