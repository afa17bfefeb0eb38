"""Ridge regression from features to θ, with its form chosen by cross-validation and its error modelled."""

from itertools import product
from typing import NamedTuple

import numpy as np

from gestured.model.model import Readout
from gestured.support.arrays import Bools, Floats, Ints
from gestured.training.settings import Settings

#: The best few forms are averaged, which is steadier than trusting the one that happened to win.
_AVERAGED, _NEARLY_BEST = 6, 1.15
_MOST_CURVED = 16
_NEGLIGIBLE_GAIN = 0.3


class Observations(NamedTuple):
    inputs: Floats
    thetas: Floats
    roughness: Floats
    #: The example that each is from, its fold, and whether it is as recorded and not a noisy copy.
    owners: Ints
    folds: Ints
    plain: Bools


def correlations(inputs: Floats, thetas: Floats) -> Floats:
    """Their sizes, (inputs, parameters). What never varies correlates with nothing."""
    x, y = ((v - v.mean(axis=0)) / np.maximum(v.std(axis=0), 1e-9) for v in (inputs, thetas))
    sizes: Floats = np.abs(x.T @ y) / len(x)
    return sizes


def regress(
    features: tuple[str, ...],
    roughness: tuple[str, ...],
    observations: Observations,
    curved: Ints,
    favoured: Bools,
    settings: Settings,
) -> tuple[Readout, Floats]:
    """The readout, and the held-out error of each plain observation.

    `curved` lists the inputs that may multiply each other, and `favoured` marks those likeliest to tell θ.
    """
    inputs, thetas, plain = observations.inputs, observations.thetas, observations.plain
    centre, scale = inputs[plain].mean(axis=0), inputs[plain].std(axis=0)
    scale = np.where(scale > 1e-9 * np.abs(centre) + 1e-12, scale, 1.0)
    z, curved = (inputs - centre) / scale, curved[:_MOST_CURVED]
    first, second = np.triu_indices(len(curved))
    terms = np.hstack([np.ones((len(z), 1)), z, z[:, curved[first]] * z[:, curved[second]]])
    # Noisy copies count here, or with few examples noise would seem to follow θ.
    shown = correlations(inputs, thetas) + 1e-12
    relevance = (shown / shown.max(axis=0)).max(axis=1)

    def gain(emphasis: tuple[float, int], curve: float, penalty: float) -> Floats:
        own = np.where(favoured, 1, emphasis[0]) * relevance ** emphasis[1]
        gains: Floats = np.concatenate([[1e3], own, curve * own[curved[first]] * own[curved[second]]])
        return gains / float(np.sqrt(penalty))

    ridge, gains = (
        _Ridge(terms, observations),
        [gain(*form) for form in product(settings.emphases, settings.curves, settings.penalties)],
    )
    ridge.discount(ridge.held_out(gains[len(gains) // 2]))
    errors = np.array([ridge.held_out(own) for own in gains])
    losses = np.array([ridge.distances(error)[plain].mean() for error in errors])
    best = [
        k for k in np.argsort(losses, kind="stable")[:_AVERAGED] if losses[k] <= _NEARLY_BEST * losses.min()
    ]
    coefficients, error = np.mean([ridge.fit(gains[k]) for k in best], axis=0), errors[best].mean(axis=0)
    quadratic = np.zeros((thetas.shape[1], len(curved), len(curved)))
    quadratic[:, first, second] = coefficients[1 + len(centre) :].T
    deviations = _deviations(
        error, observations, np.array([name.endswith(".noise") for name in roughness]), settings.coverage
    )
    readout = Readout(
        features=features,
        centre=centre,
        scale=scale,
        curved=tuple(curved.tolist()),
        intercept=coefficients[0],
        linear=coefficients[1 : 1 + len(centre)].T,
        quadratic=quadratic,
        sd=deviations[0],
        roughness=roughness,
        roughness_gains=deviations[1:].T,
    )
    return readout, error[plain]


class _Ridge:
    """A form is a `gain` for each term: the prior standard deviation of its coefficient."""

    def __init__(self, terms: Floats, observations: Observations) -> None:
        self._terms, self._thetas, self._plain = terms, observations.thetas, observations.plain
        self._held = [observations.folds == k for k in np.unique(observations.folds)]
        self._held_terms = [terms[held] for held in self._held]
        self._spread = np.maximum(self._thetas.std(axis=0), 1e-12)
        self._weigh(np.ones(len(terms)))

    def distances(self, errors: Floats) -> Floats:
        distances: Floats = np.linalg.norm(errors / self._spread, axis=1)
        return distances

    def discount(self, errors: Floats) -> None:
        """Give less weight to the observations that are far off, such as mislabelled ones."""
        distances = self.distances(errors) + 1e-12
        self._weigh(np.minimum(1.5 * np.median(distances[self._plain]) / distances, 1))

    def fit(self, gain: Floats) -> Floats:
        coefficients: Floats = self._solve(self._gram[-1:], self._moment[-1:], gain)[0]
        return coefficients

    def held_out(self, gain: Floats) -> Floats:
        errors = np.zeros_like(self._thetas)
        if len(self._held) > 1:
            fits = self._solve(self._gram[:-1], self._moment[:-1], gain)
            for held, terms, coefficients in zip(self._held, self._held_terms, fits, strict=True):
                errors[held] = terms @ coefficients - self._thetas[held]
        return errors

    def _weigh(self, weights: Floats) -> None:
        """The normal equations without each fold in turn, and last with all of them."""
        parts = [held & self._plain for held in self._held]
        weighted = [self._terms[part].T * (weights[part] / weights[self._plain].sum()) for part in parts]
        sums = (
            np.array([w @ values[part] for w, part in zip(weighted, parts, strict=True)])
            for values in (self._terms, self._thetas)
        )
        self._gram, self._moment = (
            each.sum(axis=0) - np.pad(each, [(0, 1), (0, 0), (0, 0)]) for each in sums
        )

    def _solve(self, gram: Floats, moment: Floats, gain: Floats) -> Floats:
        used = np.flatnonzero(gain > _NEGLIGIBLE_GAIN)
        coefficients = np.zeros_like(moment)
        coefficients[:, used] = np.linalg.solve(
            gram[:, used[:, None], used] + np.diag(gain[used] ** -2), moment[:, used]
        )
        return coefficients


def _deviations(errors: Floats, observations: Observations, is_noise: Bools, coverage: float) -> Floats:
    """(1 + R, d): the error's standard deviation with perfect tracking, and what each roughness adds to it.

    What noise adds is how far θ moves in the noisy copies. The other terms are fitted to the held-out errors
    by maximum likelihood, scaled to cover them, and widened when there are few folds to go by.
    """
    _, thetas, roughness, owners, folds, plain = observations
    usual = np.zeros((owners.max() + 1, errors.shape[1]))
    usual[owners[plain]] = errors[plain]
    noise = (roughness[:, is_noise] ** 2).sum(axis=1, keepdims=True)
    per_noise = ((errors - usual[owners]) ** 2 * noise)[~plain].sum(axis=0) / max(
        (noise[~plain] ** 2).sum(), 1e-30
    )

    errors, known = errors[plain], noise[plain] * per_noise
    terms = np.column_stack([np.ones(len(errors)), roughness[plain] ** 2 * ~is_noise])
    least = 1e-6 * np.abs(thetas).max(axis=0) + 1e-9
    squares = np.minimum(errors**2, np.quantile(errors**2, 0.99, axis=0)) + least**2
    parts = np.outer(terms.any(axis=0) / np.maximum(terms.mean(axis=0), 1e-30), squares.mean(axis=0))
    for _ in range(50):
        variances = known + terms @ parts
        parts *= np.sqrt((terms.T @ (squares / variances**2)) / np.maximum(terms.T @ (1 / variances), 1e-300))
    parts[1:][is_noise], count = per_noise, len(np.unique(folds))
    cover = np.quantile(np.abs(errors) / np.sqrt(known + terms @ parts), coverage, axis=0) / 2
    deviations: Floats = np.sqrt(parts) * cover * (1 + 0.5 / count)
    # With one example nothing is known about the error, beyond the size of θ itself.
    deviations[0] = np.maximum(deviations[0], least if count > 1 else least + np.abs(thetas[0]) / 2)
    return deviations
