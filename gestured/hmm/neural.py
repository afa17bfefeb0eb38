"""The neural family: state j emits N(B_j σ(A_j θ + a_j) + b_j, Σ_j), with one layer of logistic units."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.checks import finite, set_fields
from gestured.hmm.emissions import Settings
from gestured.hmm.gaussian import Expected, Gaussian, Moments, estimate_covariances, standard_scale
from gestured.hmm.linear import regress
from gestured.hmm.probability import logistic
from gestured.support.arrays import Floats

#: The slope of a new unit over a θ scaled to −1…1: it bends once, gently, within the range.
_GAIN = 2.0
#: How much harder input weights are held to their first values than output weights are held to zero.
_STIFFNESS = 1e5


@dataclass(frozen=True, eq=False)
class NeuralGaussian(Gaussian):
    """A (N, H, d), a (N, H), B (N, D, H), b (N, D) and Σ (N, D, D), in that order. θ is in its own units."""

    input_weights: Floats
    input_biases: Floats
    output_weights: Floats
    output_biases: Floats
    covariances: Floats

    def __post_init__(self) -> None:
        input_biases = finite("input_biases", self.input_biases, "N", "H")
        states, hidden = input_biases.shape
        output_biases = finite("output_biases", self.output_biases, states, "D")
        set_fields(
            self,
            input_weights=finite("input_weights", self.input_weights, states, hidden, "d"),
            input_biases=input_biases,
            output_weights=finite("output_weights", self.output_weights, *output_biases.shape, hidden),
            output_biases=output_biases,
        )
        self._check_covariances(*output_biases.shape)

    @property
    def shape(self) -> tuple[int, int, int]:
        states, features = self.output_biases.shape
        return states, features, self.input_weights.shape[2]

    def means_at(self, thetas: Floats) -> Floats:
        return _outputs(self._units(thetas), self.output_weights, self.output_biases)

    def jacobians_at(self, thetas: Floats) -> Floats:
        units = self._units(thetas).swapaxes(0, 1)
        return self.output_weights @ ((units * (1 - units))[..., None] * self.input_weights)

    def _units(self, thetas: Floats) -> Floats:
        return logistic(thetas @ self.input_weights.mT + self.input_biases[:, None])

    @classmethod
    def estimate(
        cls, batch: Batch, thetas: Floats, posteriors: Floats, settings: Settings, previous: Self | None
    ) -> Self:
        """A generalised M step: one Gauss–Newton step on the input layer, then the output layer exactly."""
        if thetas.shape[1] == 0:
            raise InputError("a neural model needs a parameter; a gesture without one is a linear model")
        expected = Expected.of(batch, thetas, posteriors, previous)
        moments = expected.moments()
        centre, factor = standard_scale(thetas)
        inputs = np.column_stack([(thetas - centre) * factor, np.ones(len(thetas))])
        first = _first_layer(posteriors.shape[1], settings.hidden, thetas.shape[1], settings.seed)
        layer = first
        if previous is not None:
            layer = previous._scaled_layer(centre, factor)
            layer = previous._improved(layer, first, inputs, moments, settings.decay * _STIFFNESS)
        units = logistic(inputs @ layer.mT)
        weights, biases = regress(units, moments, settings.decay)
        covariances = estimate_covariances(expected, _outputs(units, weights, biases), settings)
        input_weights = layer[..., :-1] * factor
        return cls(input_weights, layer[..., -1] - input_weights @ centre, weights, biases, covariances)

    def _scaled_layer(self, centre: Floats, factor: Floats) -> Floats:
        """[A a] (N, H, d + 1) for the θ that `centre` and `factor` map onto −1…1."""
        weights = self.input_weights / np.where(factor > 0, factor, 1.0)
        return np.dstack([weights, self.input_biases + self.input_weights @ centre])

    def _improved(
        self, layer: Floats, first: Floats, inputs: Floats, moments: Moments, stiffness: float
    ) -> Floats:
        """`layer` moved to lower Σ γ rᵀ Σ⁻¹ r + stiffness |layer − first|², in each state that it can be."""
        weights = moments.weights.T[..., None]
        outputs = self.whiteners @ self.output_weights
        targets = (moments.centroids - self.output_biases).swapaxes(0, 1) @ self.whiteners.mT

        def loss(trial: Floats) -> Floats:
            misfit = weights * np.square(targets - logistic(inputs @ trial.mT) @ outputs.mT)
            total: Floats = misfit.sum(axis=(1, 2)) + stiffness * np.square(trial - first).sum(axis=(1, 2))
            return total

        descent, curvature = layer_derivatives(layer, inputs, outputs, targets, weights)
        descent -= stiffness * (layer - first).reshape(descent.shape)
        damping = stiffness + 1e-6 * curvature.max(axis=(1, 2), keepdims=True) + 1e-12
        step = np.linalg.solve(curvature + damping * np.eye(descent.shape[1]), descent).reshape(layer.shape)
        trials = np.array([layer + share * step for share in (0.0, 1.0, 0.25, 0.05)])
        best: Floats = trials[np.argmin([loss(trial) for trial in trials], axis=0), np.arange(len(layer))]
        return best


def layer_derivatives(
    layer: Floats, inputs: Floats, outputs: Floats, targets: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """Minus the gradient (N, P, 1) and the Gauss–Newton matrix (N, P, P) of half the weighted squared error.

    The P = H (d + 1) unknowns are `layer` (N, H, d + 1). The rest: inputs (K, d + 1), outputs (N, D, H),
    targets (N, K, D) and weights (N, K, 1).
    """
    units = logistic(inputs @ layer.mT)
    sensitivity = ((units * (1 - units))[..., None] * inputs[:, None]).reshape(len(layer), len(inputs), -1)
    per_unknown = np.repeat(outputs, inputs.shape[1], axis=2)
    errors = (targets - units @ outputs.mT) @ per_unknown
    weighted = weights * sensitivity
    curvature = (weighted.mT @ sensitivity) * (per_unknown.mT @ per_unknown)
    return (weighted * errors).sum(axis=1)[..., None], curvature


def _first_layer(states: int, hidden: int, parameters: int, seed: int) -> Floats:
    """Units that face every way and bend at places spread over the range, (N, H, d + 1)."""
    rng = np.random.default_rng(seed)
    # The columns of an orthonormal matrix leave no direction of θ without a unit.
    directions = np.linalg.svd(rng.standard_normal((hidden, parameters)), full_matrices=False)
    weights = directions.U @ directions.Vh
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    bends = (2 * np.arange(hidden) + 1) / hidden - 1
    layer = np.column_stack([weights, -bends * np.sign(weights[:, 0])])
    return np.tile(_GAIN * layer, (states, 1, 1))


def _outputs(units: Floats, weights: Floats, biases: Floats) -> Floats:
    """Means (K, N, D) from units (N, K, H)."""
    return (units @ weights.mT).swapaxes(0, 1) + biases


FAMILY = NeuralGaussian
