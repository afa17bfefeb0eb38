"""The linear family: state j emits N(W_j θ + μ_j, Σ_j). With no parameter it is a plain Gaussian HMM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gestured.hmm.batch import Batch
from gestured.hmm.checks import finite, set_fields
from gestured.hmm.emissions import Settings
from gestured.hmm.gaussian import Expected, Gaussian, Moments, estimate_covariances, standard_scale
from gestured.support.arrays import Floats


@dataclass(frozen=True, eq=False)
class LinearGaussian(Gaussian):
    """`means` μ (N, D), `slopes` W (N, D, d) and `covariances` Σ (N, D, D)."""

    means: Floats
    slopes: Floats
    covariances: Floats

    def __post_init__(self) -> None:
        means = finite("means", self.means, "N", "D")
        set_fields(self, means=means, slopes=finite("slopes", self.slopes, *means.shape, "d"))
        self._check_covariances(*means.shape)

    @property
    def shape(self) -> tuple[int, int, int]:
        states, features, parameters = self.slopes.shape
        return states, features, parameters

    def means_at(self, thetas: Floats) -> Floats:
        return _affine(self.slopes, self.means, thetas)

    def jacobians_at(self, thetas: Floats) -> Floats:
        return self.slopes

    @classmethod
    def estimate(
        cls, batch: Batch, thetas: Floats, posteriors: Floats, settings: Settings, previous: Self | None
    ) -> Self:
        centre, factor = standard_scale(thetas)
        expected = Expected.of(batch, thetas, posteriors, previous)
        slopes, means = regress((thetas - centre) * factor, expected.moments(), 0.0)
        slopes = slopes * factor
        means = means - slopes @ centre
        covariances = estimate_covariances(expected, _affine(slopes, means, thetas), settings)
        return cls(means, slopes, covariances)


def regress(inputs: Floats, moments: Moments, ridge: float) -> tuple[Floats, Floats]:
    """Each state's weighted least squares of its centroids on `inputs`, (K, m) or (N, K, m), of order 1.

    Returns slopes (N, D, m) and intercepts (N, D). This is Z_j = (Σ γ x Ωᵀ)(Σ γ Ω Ωᵀ)⁻¹ with both sides
    centred, which leaves the intercept unpenalised, and a slope of 0 along any input that does not vary.
    """
    totals = moments.weights.sum(axis=0)[:, None, None]
    shares = moments.weights.T[:, None] / totals
    targets = moments.centroids.swapaxes(0, 1)
    mean_input, mean_target = shares @ inputs, shares @ targets
    centred = inputs - mean_input
    weighted = shares * centred.mT
    penalty = (ridge / totals + 1e-12) * np.eye(inputs.shape[-1])
    slopes = np.linalg.solve(weighted @ centred + penalty, weighted @ (targets - mean_target))
    return slopes.mT, (mean_target - mean_input @ slopes)[:, 0]


def _affine(slopes: Floats, means: Floats, thetas: Floats) -> Floats:
    moved: Floats = means + (slopes @ thetas.T).transpose(2, 0, 1)
    return moved


FAMILY = LinearGaussian
