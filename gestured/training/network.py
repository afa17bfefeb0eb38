"""Fitting a verifier's network: one small network for each fold, trained side by side and then averaged."""

from dataclasses import dataclass

import numpy as np

from gestured.arrays import Bools, Floats, Ints, Singles
from gestured.hmm.probability import normalised

_HIDDEN = 24  # for each fold
_BATCH = 256
_ROUNDS = 4
_LEARNING_RATE = 6e-3
_WARM_UP_STEPS = 20
_DECAY = 0.8
_POSITIVE_SHARE = 0.3  # of each batch
_HARD_SHARE = 0.7  # of its negatives


@dataclass(frozen=True, eq=False)
class Committee:
    """weights (inputs, folds × hidden), biases and outputs (folds × hidden,), offsets (folds,)."""

    weights: Singles
    biases: Singles
    outputs: Singles
    offsets: Singles

    def hidden(self, x: Singles) -> Singles:
        return np.maximum(x @ self.weights + self.biases, 0)

    def vote(self, hidden: Singles) -> Singles:
        """Each member's logit, (samples, folds)."""
        members = self.outputs.reshape(len(self.offsets), -1)
        votes: Singles = np.einsum("sfh,fh->sf", hidden.reshape(len(hidden), *members.shape), members)
        return votes + self.offsets

    def logits(self, x: Singles) -> Singles:
        return self.vote(self.hidden(x))


def fit_committee(
    x: Singles, positive: Bools, weight: Floats, fold: Ints, folds: int, steps: int, noise_sd: float
) -> Committee:
    """Member k never sees the samples of fold k. It minimises the weighted cross-entropy, by AdamW.

    Nearly all negatives are easy, so each round draws more of those that the last one got wrong, and
    weights them down to match.
    """
    rng = np.random.default_rng(0)
    inputs, width = x.shape[1], folds * _HIDDEN
    flat = np.zeros((inputs + 2) * width + folds, np.float32)
    gradient = np.zeros_like(flat)
    optimiser = _AdamW(flat, flat[: inputs * width], steps)
    net, slope = _views(flat, inputs, width), _views(gradient, inputs, width)
    net.weights[:] = rng.standard_normal((inputs, width)) * np.sqrt(0.5 / inputs)
    net.outputs[:] = rng.standard_normal(width) * np.sqrt(1 / _HIDDEN)
    noise = noise_sd * rng.standard_normal((8 * _BATCH, inputs), np.float32)
    sees = (fold[:, None] != np.arange(folds)).astype(np.float32)
    target = positive.astype(np.float32)[:, None]
    for round_ in range(_ROUNDS):
        logits = net.logits(x).mean(axis=1) if round_ else np.zeros(len(x), np.float32)
        chance = _chances(logits, positive, weight)
        correction = weight / np.maximum(chance, 1e-30) / weight[positive].sum() / _BATCH
        importance = sees * correction.astype(np.float32)[:, None]
        for batch in rng.choice(len(x), (steps // _ROUNDS, _BATCH), p=chance):
            noisy = x[batch] + noise[rng.integers(len(noise) - _BATCH) :][:_BATCH]
            _backpropagate(net, slope, noisy, target[batch], importance[batch])
            optimiser.descend(gradient)
    return net


class _AdamW:
    """Updates `values` in place, at a rate that warms up and then falls to 0. `decayed` is a view of them."""

    def __init__(self, values: Singles, decayed: Singles, steps: int) -> None:
        self._values, self._decayed, self._steps = values, decayed, steps
        self._mean, self._square = np.zeros_like(values), np.zeros_like(values)
        self._step = 0

    def descend(self, gradient: Singles) -> None:
        self._step += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient * gradient - self._square)
        rate = _LEARNING_RATE * min(self._step / _WARM_UP_STEPS, 1 - self._step / (self._steps + 1))
        self._decayed *= 1 - rate * _DECAY
        self._values -= rate * (1 - 0.99**self._step) ** 0.5 * self._mean / (np.sqrt(self._square) + 1e-8)


def _views(flat: Singles, inputs: int, width: int) -> Committee:
    weights, *rest = np.split(flat, np.cumsum([inputs * width, width, width]))
    return Committee(weights.reshape(inputs, width), *rest)


def _sigmoid(logits: Singles) -> Singles:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


def _chances(logits: Singles, positive: Bools, weight: Floats) -> Floats:
    """How likely each sample is to be drawn."""
    negatives = np.where(positive, 0, weight)
    if not negatives.any():
        return normalised(weight)
    hard = negatives * (_sigmoid(logits) + 1e-6)
    positives = weight - negatives
    others = _HARD_SHARE * normalised(hard) + (1 - _HARD_SHARE) * normalised(negatives)
    return normalised(_POSITIVE_SHARE * normalised(positives) + (1 - _POSITIVE_SHARE) * others)


def _backpropagate(
    net: Committee, slope: Committee, x: Singles, target: Singles, importance: Singles
) -> None:
    hidden = net.hidden(x)
    error = (_sigmoid(net.vote(hidden)) - target) * importance
    spread = np.repeat(error, _HIDDEN, axis=1)
    inner = spread * net.outputs * (hidden > 0)
    np.matmul(x.T, inner, out=slope.weights)
    slope.biases[:], slope.outputs[:], slope.offsets[:] = inner.sum(0), (spread * hidden).sum(0), error.sum(0)
