"""Gradient descent for a few small networks that learn from the same batches, side by side.

scikit-learn's `MLPClassifier` cannot do that, nor leave one output of a sample untaught, and importing it
takes longer than fitting these. NumPy does the two large products of each step, and kernels do the rest.
"""

import math
from typing import NamedTuple

import numpy as np

from gestured.hmm.probability import logistic, normalised
from gestured.jit import realtime_kernel
from gestured.spotting.verifier import FIRE
from gestured.support.arrays import Bools, Floats, Ints, Singles
from gestured.training.settings import Settings

_BATCH = 256
_ROUNDS = 4
_WARM_UP_STEPS = 20
#: The shares of a batch that are drawn from the rows that should fire, from all, and from those got wrong.
_MIXTURE = (0.3, 0.2, 0.5)


class Networks(NamedTuple):
    """weights (inputs, M × H), biases (M × H,), outputs (2, M × H) and offsets (M, 2), for M members."""

    weights: Singles
    biases: Singles
    outputs: Singles
    offsets: Singles

    @classmethod
    def over(cls, flat: Singles, members: int, hidden: int) -> "Networks":
        """Views of one flat array, which the optimiser updates in one pass."""
        width = members * hidden
        offsets, outputs, biases, weights = np.split(flat, np.cumsum([2 * members, 2 * width, width]))
        return cls(weights.reshape(-1, width), biases, outputs.reshape(2, width), offsets.reshape(members, 2))

    def forward(self, x: Singles) -> tuple[Singles, Singles]:
        """The hidden units (samples, M × H), and the probabilities (samples, M, 2)."""
        units, logits = x @ self.weights, np.empty((len(x), *self.offsets.shape), np.float32)
        _activate(units, self.biases, self.outputs, self.offsets, logits)
        return units, logistic(logits).astype(np.float32, copy=False)


def descend(x: Singles, truth: Bools, weights: Floats, sees: Bools, settings: Settings) -> Networks:
    """Minimise the weighted cross-entropy by AdamW, at a rate that warms up and then falls to 0.

    `sees` (samples, members) says who learns from each sample. Most samples are easy, so each round draws
    more of those that the last got wrong, weighted down to match.
    """
    rng = np.random.default_rng(0)
    members, hidden, inputs = sees.shape[1], settings.hidden, x.shape[1]
    values, gradient, mean, square = np.zeros((4, members * (2 + hidden * (3 + inputs))), np.float32)
    net, slope = Networks.over(values, members, hidden), Networks.over(gradient, members, hidden)
    net.weights[:] = rng.standard_normal(net.weights.shape) * np.sqrt(0.5 / inputs)
    net.outputs[:] = rng.standard_normal(net.outputs.shape) * np.sqrt(1 / hidden)
    noise_sd = settings.input_noise * settings.variation**0.75
    noise, noisy = (
        noise_sd * rng.standard_normal((8 * _BATCH, inputs), np.float32),
        np.empty_like(x, shape=(_BATCH, inputs)),
    )
    steps, step = int(np.clip(truth[:, FIRE].sum() / 3, *settings.steps)), 0
    for round_ in range(_ROUNDS):
        wrong = np.abs(net.forward(x)[1].mean(axis=1) - truth) if round_ else np.ones(2)
        draws = (
            weights[:, FIRE] * truth[:, FIRE],
            weights.sum(axis=1),
            (weights * (wrong + 1e-6)).sum(axis=1),
        )
        chance = sum(share * normalised(draw) for share, draw in zip(_MIXTURE, draws, strict=True))
        importance = (weights / np.maximum(chance, 1e-30)[:, None] / _BATCH).astype(np.float32)
        batches = rng.choice(len(x), (steps // _ROUNDS, _BATCH), p=chance)
        for batch, at in zip(batches, rng.integers(len(noise) - _BATCH, size=len(batches)), strict=True):
            _add_noise(x, batch, noise[at:], noisy)
            units, predicted = net.forward(noisy)
            _propagate_back(predicted, batch, truth, importance, sees, net.outputs, units, *slope[1:])
            np.matmul(noisy.T, units, out=slope.weights)
            step += 1
            rate = settings.learning_rate * min(step / _WARM_UP_STEPS, 1 - step / (steps + 1))
            net.weights[:] *= 1 - rate * settings.decay
            _adam(values, gradient, mean, square, np.float32(rate * math.sqrt(1 - 0.99**step)))
    return net


@realtime_kernel
def _add_noise(x: Singles, batch: Ints, noise: Singles, noisy: Singles) -> None:
    for row in range(len(batch)):
        sample = x[batch[row]]
        for column in range(len(sample)):
            noisy[row, column] = sample[column] + noise[row, column]


@realtime_kernel
def _activate(units: Singles, biases: Singles, outputs: Singles, offsets: Singles, logits: Singles) -> None:
    """`units` come in as the weighted sums of the inputs, and leave rectified."""
    hidden = len(biases) // len(offsets)
    for row in range(len(units)):
        active = units[row]
        for unit in range(len(active)):
            active[unit] = max(active[unit] + biases[unit], np.float32(0))
        for member in range(len(offsets)):
            for logit in range(2):
                own, weights = active[member * hidden :], outputs[logit, member * hidden :]
                total = offsets[member, logit]
                for unit in range(hidden):
                    total += own[unit] * weights[unit]
                logits[row, member, logit] = total


@realtime_kernel
def _propagate_back(
    predicted: Singles,
    batch: Ints,
    truth: Bools,
    importance: Singles,
    sees: Bools,
    outputs: Singles,
    units: Singles,
    by_biases: Singles,
    by_outputs: Singles,
    by_offsets: Singles,
) -> None:
    """Fill in three of the loss's gradients, and replace `units` by the gradient at their sums."""
    hidden = len(by_biases) // len(by_offsets)
    by_biases[:] = by_outputs[:] = by_offsets[:] = 0
    for row, sample in enumerate(batch):
        for member in range(len(by_offsets)):
            seen, at = np.float32(sees[sample, member]), member * hidden
            first = (predicted[row, member, 0] - np.float32(truth[sample, 0])) * importance[sample, 0] * seen
            second = (predicted[row, member, 1] - np.float32(truth[sample, 1])) * importance[sample, 1] * seen
            by_offsets[member, 0] += first
            by_offsets[member, 1] += second
            for unit in range(np.uint64(at), np.uint64(at + hidden)):
                active = units[row, unit]
                by_outputs[0, unit] += active * first
                by_outputs[1, unit] += active * second
                units[row, unit] = (first * outputs[0, unit] + second * outputs[1, unit]) * (active > 0)
                by_biases[unit] += units[row, unit]


@realtime_kernel
def _adam(values: Singles, gradient: Singles, mean: Singles, square: Singles, rate: np.float32) -> None:
    for k in range(len(values)):
        mean[k] += np.float32(0.1) * (gradient[k] - mean[k])
        square[k] += np.float32(0.01) * (gradient[k] * gradient[k] - square[k])
        values[k] -= rate * mean[k] / (math.sqrt(square[k]) + np.float32(1e-8))
