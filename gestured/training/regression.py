"""Ridge regression from frames to θ, with its form chosen by cross-validation."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.model.model import Readout

_CURVES = (0.0, 0.15)
_PENALTIES = (1e-4, 2e-3, 2e-2, 0.2)
#: The best few forms are averaged, which is steadier than trusting the one that happened to win.
_AVERAGED, _NEARLY_BEST = 6, 1.15
_MOST_CURVED = 16
#: A smaller stretch than the first costs more in noise than it gains in range.
_LEAST_STRETCH, _MOST_STRETCH = 0.05, 1.3
_NEGLIGIBLE_GAIN = 0.3


class Samples(NamedTuple):
    inputs: Floats
    thetas: Floats
    fold: Ints


def regress(
    features: tuple[str, ...], samples: Samples, curved: Ints, emphases: Sequence[Floats]
) -> tuple[Readout, Floats]:
    """The readout and each sample's held-out error.

    Each of `emphases` is a guess at how much every input matters. `curved` lists those that may multiply.
    """
    inputs, thetas, fold = samples
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0)
    scale = np.where(scale > 1e-9 * np.abs(centre) + 1e-12, scale, 1.0)
    z, curved = (inputs - centre) / scale, curved[:_MOST_CURVED]
    first, second = np.triu_indices(len(curved))
    terms = np.hstack([np.ones((len(z), 1)), z, z[:, curved[first]] * z[:, curved[second]]])
    ridge = _Ridge(terms, thetas, fold)
    gains = [
        np.concatenate([[1e3], emphasis, curve * emphasis[curved[first]] * emphasis[curved[second]]])
        / np.sqrt(penalty)
        for emphasis, curve, penalty in product(emphases, _CURVES, _PENALTIES)
    ]
    ridge.discount(ridge.held_out(gains[len(_PENALTIES) + 1]))
    errors = np.array([ridge.held_out(gain) for gain in gains])
    losses = np.array([ridge.distances(error).mean() for error in errors])
    best = [
        k for k in np.argsort(losses, kind="stable")[:_AVERAGED] if losses[k] <= _NEARLY_BEST * losses.min()
    ]
    coefficients, error = np.mean([ridge.fit(gains[k]) for k in best], axis=0), errors[best].mean(axis=0)
    coefficients, error = _unshrunk(coefficients, error, thetas)
    quadratic = np.zeros((thetas.shape[1], len(curved), len(curved)))
    quadratic[:, first, second] = coefficients[1 + len(centre) :].T
    readout = Readout(
        features=features,
        centre=centre,
        scale=scale,
        curved=tuple(curved.tolist()),
        intercept=coefficients[0],
        linear=coefficients[1 : 1 + len(centre)].T,
        quadratic=quadratic,
        sd=_standard_deviation(error, thetas, fold),
    )
    return readout, error


def relevance(samples: Samples) -> Floats:
    """Each input's best correlation with a parameter, as a share of the best that any input has with it."""
    inputs, thetas = ((v - v.mean(axis=0)) / np.maximum(v.std(axis=0), 1e-12) for v in samples[:2])
    correlations = np.abs(inputs.T @ thetas) + 1e-12
    shares: Floats = (correlations / correlations.max(axis=0)).max(axis=1)
    return shares


def _unshrunk(coefficients: Floats, errors: Floats, thetas: Floats) -> tuple[Floats, Floats]:
    """Regression pulls a noisy θ toward its mean. Stretch it back, so that it reaches its extremes."""
    mean, predicted = thetas.mean(axis=0), thetas + errors
    stretch = np.clip(
        thetas.std(axis=0) / np.maximum(predicted.std(axis=0), 1e-12) - _LEAST_STRETCH, 1, _MOST_STRETCH
    )
    stretched = coefficients * stretch
    stretched[0] += mean * (1 - stretch)
    return stretched, mean + (predicted - mean) * stretch - thetas


class _Ridge:
    """A form is a `gain` for each term: the prior standard deviation of its coefficient."""

    def __init__(self, terms: Floats, thetas: Floats, fold: Ints) -> None:
        self._terms, self._thetas = terms, thetas
        self._held = [fold == k for k in np.unique(fold)]
        self._spread = np.maximum(thetas.std(axis=0), 1e-12)
        self._weigh(np.ones(len(terms)))

    def distances(self, errors: Floats) -> Floats:
        distances: Floats = np.linalg.norm(errors / self._spread, axis=1)
        return distances

    def discount(self, errors: Floats) -> None:
        """Give less weight to the samples that are far off, such as mislabelled ones."""
        distances = self.distances(errors) + 1e-12
        self._weigh(np.minimum(1.5 * np.median(distances) / distances, 1))

    def fit(self, gain: Floats) -> Floats:
        gram, moment = (sums.sum(axis=0, keepdims=True) for sums in (self._gram, self._moment))
        coefficients: Floats = self._solve(gram, moment, gain)[0]
        return coefficients

    def held_out(self, gain: Floats) -> Floats:
        errors = np.zeros_like(self._thetas)
        if len(self._held) > 1:
            fits = self._solve(
                self._gram.sum(axis=0) - self._gram, self._moment.sum(axis=0) - self._moment, gain
            )
            for held, coefficients in zip(self._held, fits, strict=True):
                errors[held] = self._terms[held] @ coefficients - self._thetas[held]
        return errors

    def _weigh(self, weights: Floats) -> None:
        weighted = self._terms * (weights / weights.sum())[:, None]
        self._gram = np.array([weighted[held].T @ self._terms[held] for held in self._held])
        self._moment = np.array([weighted[held].T @ self._thetas[held] for held in self._held])

    def _solve(self, gram: Floats, moment: Floats, gain: Floats) -> Floats:
        used = np.flatnonzero(gain > _NEGLIGIBLE_GAIN)
        coefficients = np.zeros_like(moment)
        coefficients[:, used] = np.linalg.solve(
            gram[:, used][:, :, used] + np.diag(gain[used] ** -2), moment[:, used]
        )
        return coefficients


def _standard_deviation(errors: Floats, thetas: Floats, fold: Ints) -> Floats:
    """Such that two of them cover 95% of held-out errors, and wider when there are few folds to go by."""
    folds = len(np.unique(fold))
    # With one example nothing is known about the error, beyond the size of θ itself.
    spread = np.quantile(np.abs(errors), 0.95, axis=0) / 2 if folds > 1 else np.abs(thetas[0]) / 2
    sd: Floats = np.maximum(spread * (1 + 0.5 / folds), 1e-6 * np.abs(thetas).max(axis=0) + 1e-9)
    return sd
