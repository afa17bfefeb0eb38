"""What the Gaussian families share: everything except how a state's mean depends on θ."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import finite, set_fields
from gestured.hmm.emissions import Emissions, Settings, per_feature
from gestured.hmm.missing import condition
from gestured.jit import kernel
from gestured.support.arrays import Bools, Floats, Ints

#: Posterior weight too small to matter. Skipping it leaves only two or three states to visit per frame.
_NEGLIGIBLE = 1e-14
#: Weight that every state has in every sequence, so that a state that nothing visits is still defined.
_LEAST_WEIGHT = 1e-12
#: Frames whitened together: enough to vectorise over, few enough to stay in the first-level cache.
_BLOCK = 128


class Gaussian(Emissions):
    """State j emits N(mean_j(θ), Σ_j)."""

    covariances: Floats
    #: L_j⁻¹ (N, D, D), lower triangular, where Σ_j = L_j L_jᵀ.
    whiteners: Floats

    @abstractmethod
    def means_at(self, thetas: Floats) -> Floats:
        """(K, N, D) for `thetas` (K, d)."""

    @abstractmethod
    def jacobians_at(self, thetas: Floats) -> Floats:
        """∂mean/∂θ, which broadcasts to (K, N, D, d)."""

    def mean(self, theta: ArrayLike = ()) -> Floats:
        """Every state's mean at one θ, (N, D)."""
        means: Floats = self.means_at(finite("theta", theta, self.shape[2])[None])[0]
        return means

    def evaluate(self, batch: Batch, thetas: Floats) -> Floats:
        features = self.shape[1]
        log_diagonals = np.log(np.diagonal(self.whiteners, axis1=1, axis2=2))
        constants = log_diagonals.sum(axis=1) - 0.5 * features * np.log(2 * np.pi)
        means = np.ascontiguousarray(self.means_at(thetas))
        out = np.empty((len(batch.frames), len(constants)))
        work = np.empty((features + 2, _BLOCK))
        _log_densities(batch.frames, batch.owners, means, self.whiteners, constants, work, out)
        if batch.has_gaps:
            rows = batch.rows_with_gaps()
            for j, whitener in enumerate(self.whiteners):
                residuals, log_peaks, _ = condition(batch, rows, means[:, j], whitener, np.zeros(len(rows)))
                out[rows, j] = constants[j] - 0.5 * np.square(residuals @ whitener.T).sum(axis=1) - log_peaks
        return out

    def derivatives(self, batch: Batch, thetas: Floats, posteriors: Floats) -> tuple[Floats, Floats]:
        # Σ γ Jᵀ Σ⁻¹ (x − mean) and Σ γ Jᵀ Σ⁻¹ J, with the sums over t taken first.
        expected = Expected.of(batch, thetas, posteriors, self)
        weights, centroids = expected.moments()
        jacobians = self.whiteners @ self.jacobians_at(thetas)
        residuals = self.whiteners @ (centroids - self.means_at(thetas))[..., None]
        weighted = weights[..., None, None] * jacobians.mT
        information = weighted @ jacobians
        if expected.gaps:  # What is missing tells nothing, so its share Jᵀ Σ⁻¹ C Σ⁻¹ J is taken off.
            pulls = self.whiteners.mT @ jacobians
            information -= pulls.mT @ expected.gaps.covariances @ pulls
        return (weighted @ residuals).sum(axis=1)[..., 0], information.sum(axis=1)

    def sample(self, path: Ints, theta: Floats, rng: np.random.Generator) -> Floats:
        frames: Floats = self.mean(theta)[path]
        noise = rng.standard_normal(frames.shape)
        for state, factor in enumerate(np.linalg.cholesky(self.covariances)):
            frames[path == state] += noise[path == state] @ factor.T
        return frames

    def _check_covariances(self, states: int, features: int) -> None:
        covariances = finite("covariances", self.covariances, states, features, features)
        if covariances.size == 0:
            raise InputError("a model needs at least one state and one feature")
        scales = np.sqrt(np.abs(np.diagonal(covariances, axis1=1, axis2=2)))
        if (np.abs(covariances - covariances.mT) > 1e-5 * scales[:, :, None] * scales[:, None]).any():
            raise InputError("covariances must be symmetric")
        try:
            whiteners = np.tril(np.linalg.inv(np.linalg.cholesky(covariances)))
        except np.linalg.LinAlgError:
            raise InputError(
                "covariances must be positive definite. In training, this means that a feature is constant "
                "or follows from the others within a state: use a floor above 0"
            ) from None
        set_fields(
            self, covariances=covariances, whiteners=finite("the inverse of covariances", whiteners, *"NDD")
        )


class Moments(NamedTuple):
    """The sufficient statistics of the means: Σ_t γ (K, N), and the γ-weighted mean frame (K, N, D)."""

    weights: Floats
    centroids: Floats

    @classmethod
    def of(cls, batch: Batch, posteriors: Floats) -> "Moments":
        weights = np.full((len(batch.edges) - 1, posteriors.shape[1]), _LEAST_WEIGHT)
        sums = weights[..., None] * batch.frames[batch.edges[:-1], None]
        _add_moments(batch.frames, batch.owners, posteriors, weights, sums)
        return cls(weights, sums / weights[..., None])


class _Gaps(NamedTuple):
    #: Where values are missing, (T, D), and what each state expects there, (N, missing values).
    where: Bools
    values: Floats
    #: (K, N, D, D): Σ γ C, for the covariance C of those values.
    covariances: Floats


class Expected(NamedTuple):
    """The E step's result: the posteriors of the states and, where there are gaps, of the missing values."""

    batch: Batch
    posteriors: Floats
    gaps: _Gaps | None = None

    @classmethod
    def of(cls, batch: Batch, thetas: Floats, posteriors: Floats, model: Gaussian | None) -> "Expected":
        """With no `model` yet, as in the first M step, gaps are interpolated."""
        if model is None or not batch.has_gaps:
            return cls(batch.bridged(), posteriors)
        rows, where, means = batch.rows_with_gaps(), np.isnan(batch.frames), model.means_at(thetas)
        values, covariances = [], []
        for j, whitener in enumerate(model.whiteners):
            found = condition(batch, rows, means[:, j], whitener, posteriors[rows, j])
            values.append((found.residuals + means[batch.owners[rows], j])[where[rows]])
            covariances.append(found.covariances)
        return cls(batch, posteriors, _Gaps(where, np.array(values), np.stack(covariances, axis=1)))

    def moments(self) -> Moments:
        if not self.gaps:
            return Moments.of(self.batch, self.posteriors)
        each = [Moments.of(*state) for state in self._completed(self.gaps)]
        return Moments(*(np.concatenate(parts, axis=1) for parts in zip(*each, strict=True)))

    def scatter(self, means: Floats) -> tuple[Floats, Floats]:
        """Σ γ (N,), and the expected Σ γ r rᵀ (N, D, D) about `means` (K, N, D)."""
        if not self.gaps:
            return _scatter(self.batch, self.posteriors, means)
        each = [_scatter(*state, means[:, [j]]) for j, state in enumerate(self._completed(self.gaps))]
        weights, scatter = map(np.concatenate, zip(*each, strict=True))
        return weights, scatter + self.gaps.covariances.sum(axis=0)

    def _completed(self, gaps: _Gaps) -> Iterator[tuple[Batch, Floats]]:
        """For each state in turn: the batch with that state's expected values in the gaps, and γ (T, 1)."""
        batch = Batch(self.batch.frames.copy(), self.batch.edges, self.batch.owners)
        for j, values in enumerate(gaps.values):
            batch.frames[gaps.where] = values
            yield batch, np.ascontiguousarray(self.posteriors[:, j : j + 1])


def _scatter(batch: Batch, posteriors: Floats, means: Floats) -> tuple[Floats, Floats]:
    _, states, features = means.shape
    weights, scatter = np.zeros(states), np.zeros((states, features, features))
    means = np.ascontiguousarray(means)
    _add_scatter(batch.frames, batch.owners, posteriors, means, np.empty(features), weights, scatter)
    return weights, scatter


def default_floor(frames: Floats, share: float = 1e-3) -> Floats:
    """A share of each feature's variance, (D,). A constant feature borrows from the others."""
    variances = frames.var(axis=0)
    varies = variances > 1e-20 * np.square(frames[0]) + 1e-60
    floor: Floats = share * np.where(varies, variances, variances[varies].mean() if varies.any() else 1.0)
    return floor


def estimate_covariances(expected: Expected, means: Floats, settings: Settings) -> Floats:
    """Σ γ r rᵀ / Σ γ about `means` (K, N, D), shrunk and floored: (N, D, D)."""
    weights, scatter = expected.scatter(means)
    scatter = (scatter + scatter.mT) / 2
    pooled = scatter.sum(axis=0) / weights.sum()
    own = (scatter + _LEAST_WEIGHT * pooled) / (weights + _LEAST_WEIGHT)[:, None, None]
    floor = default_floor(expected.batch.bridged().frames) if settings.floor is None else settings.floor
    shrunk: Floats = (1 - settings.shrink) * own + settings.shrink * pooled
    return shrunk + np.diag(per_feature("floor", floor, means.shape[2]))


def standard_scale(thetas: Floats) -> tuple[Floats, Floats]:
    """The centre and factor, each (d,), that map θ onto −1…1. A θ that never varies maps to 0."""
    low, high = thetas.min(axis=0), thetas.max(axis=0)
    varies = high - low > 1e-12 * np.abs(high) + 1e-30
    return (low + high) / 2, np.divide(2, high - low, out=np.zeros_like(low), where=varies)


@kernel
def _log_densities(
    frames: Floats,
    owners: Ints,
    means: Floats,
    whiteners: Floats,
    constants: Floats,
    work: Floats,
    out: Floats,
) -> None:
    """frames (T, D), owners (T,), means (K, N, D), whiteners (N, D, D), constants (N,), work (D + 2, block).

    Fills out (T, N). The frames of a block are the innermost axis, so the loops vectorise whatever D is.
    """
    features = frames.shape[1]
    whitened, squares = work[features], work[features + 1]
    for first in range(0, len(frames), work.shape[1]):
        size = min(work.shape[1], len(frames) - first)
        block, block_owners, block_out = frames[first:], owners[first:], out[first:]
        for j in range(len(constants)):
            for t in range(size):
                k = block_owners[t]
                for a in range(features):
                    work[a, t] = block[t, a] - means[k, j, a]
                squares[t] = 0.0
            for a in range(features):
                for t in range(size):
                    whitened[t] = 0.0
                for b in range(a + 1):
                    factor = whiteners[j, a, b]
                    for t in range(size):
                        whitened[t] += factor * work[b, t]
                for t in range(size):
                    squares[t] += whitened[t] * whitened[t]
            for t in range(size):
                block_out[t, j] = constants[j] - 0.5 * squares[t]


@kernel
def _add_moments(frames: Floats, owners: Ints, posteriors: Floats, weights: Floats, sums: Floats) -> None:
    """frames (T, D), owners (T,), posteriors (T, N). Adds to weights (K, N) and sums (K, N, D)."""
    for t in range(len(frames)):
        k = owners[t]
        for j in range(posteriors.shape[1]):
            weight = posteriors[t, j]
            if weight > _NEGLIGIBLE:
                weights[k, j] += weight
                for a in range(frames.shape[1]):
                    sums[k, j, a] += weight * frames[t, a]


@kernel
def _add_scatter(
    frames: Floats,
    owners: Ints,
    posteriors: Floats,
    means: Floats,
    residual: Floats,
    weights: Floats,
    scatter: Floats,
) -> None:
    """As above, with means (K, N, D) and work residual (D,). Adds to weights (N,) and scatter (N, D, D)."""
    for t in range(len(frames)):
        k = owners[t]
        for j in range(len(weights)):
            weight = posteriors[t, j]
            if weight > _NEGLIGIBLE:
                weights[j] += weight
                for a in range(len(residual)):
                    residual[a] = frames[t, a] - means[k, j, a]
                for a in range(len(residual)):
                    weighted = weight * residual[a]
                    for b in range(len(residual)):
                        scatter[j, a, b] += weighted * residual[b]
