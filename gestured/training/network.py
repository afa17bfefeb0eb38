"""Fitting a verifier: one small network for each fold of cross-validation, whose logits are then averaged.

They learn from the same batches, side by side. scikit-learn's `MLPClassifier` cannot do that,
nor leave one output of a sample untaught, and importing it takes longer than fitting these.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gestured.hmm.probability import logistic, normalised
from gestured.model.model import Pattern, Verifier
from gestured.spotting.network import CLIP
from gestured.spotting.verifier import FIRE, UNDER_WAY
from gestured.support.arrays import Bools, Floats, Ints, Singles
from gestured.training.samples import EITHER, YES, Samples
from gestured.training.settings import Settings

_BATCH = 256
_ROUNDS = 4
#: An input with this scale always counts as average.
_BLIND_SCALE = 1e20
_WARM_UP_STEPS = 20
#: The shares of a batch that are drawn from the rows that should fire, from all, and from those got wrong.
_MIXTURE = (0.3, 0.2, 0.5)


@dataclass(frozen=True, eq=False)
class _Networks:
    """weights (inputs, M × H), biases (M × H,), outputs (M, H, 2) and offsets (M, 1, 2), for M members."""

    weights: Singles
    biases: Singles
    outputs: Singles
    offsets: Singles

    @classmethod
    def over(cls, flat: Singles, members: int, hidden: int) -> "_Networks":
        """Views of one flat array, which the optimiser updates at a stroke."""
        width = members * hidden
        offsets, outputs, biases, weights = np.split(flat, np.cumsum([2 * members, 2 * width, width]))
        return cls(
            weights.reshape(-1, width), biases, outputs.reshape(members, hidden, 2), offsets.reshape(-1, 1, 2)
        )

    def forward(self, x: Singles) -> tuple[Singles, Singles]:
        """The hidden units (members, samples, hidden), and the probabilities (members, samples, 2)."""
        hidden = (
            np.maximum(x @ self.weights + self.biases, 0)
            .reshape(len(x), len(self.outputs), -1)
            .swapaxes(0, 1)
        )
        return hidden, logistic(hidden @ self.outputs + self.offsets).astype(np.float32)


def fit_networks(pattern: Pattern, samples: Samples, folds: Ints, settings: Settings) -> list[Verifier]:
    """For each fold a verifier that has not seen its samples, and last their ensemble."""
    x = samples.evidence.astype(np.float32)
    fires = samples.targets[:, FIRE] == YES
    optional = _optional_vectors(pattern)
    centre, scale = _standardise(x, fires, optional != "")
    # Each optional point is hidden from some samples, so that the verifier also works on sources without it.
    rng = np.random.default_rng(0)
    for vector in sorted(set(optional) - {""}):
        x[np.ix_(rng.random(len(x)) < settings.blinding, optional == vector)] = 0
    unseen = 0 if settings.chain else 1 + 2 * pattern.states
    x[:, :unseen], scale[:unseen] = 0, _BLIND_SCALE
    weights = samples.weights[:, None] * (samples.targets != EITHER)
    weights[:, UNDER_WAY] *= settings.under_way_weight
    weights[fires, FIRE] *= settings.miss_cost
    sees = folds != np.arange(settings.folds)[:, None]
    net = _descend(x, samples.targets == YES, weights / weights[fires, FIRE].sum(), sees, settings)

    def verifier(members: slice) -> Verifier:
        """The mean of these members' logits."""
        outputs = net.outputs[members]
        units = np.arange(net.biases.size).reshape(len(sees), -1)[members].ravel()
        arrays = {
            "hidden_weights": net.weights[:, units].T,
            "hidden_biases": net.biases[units],
            "output_weights": outputs.reshape(-1, 2).T / len(outputs),
            "output_biases": net.offsets[members].mean(axis=(0, 1)),
        }
        return Verifier(
            centre=centre, scale=scale, **{key: a.astype(float).round(4) for key, a in arrays.items()}
        )

    return [*(verifier(slice(fold, fold + 1)) for fold in range(settings.folds)), verifier(slice(None))]


def _standardise(x: Singles, fires: Bools, optional: Bools) -> tuple[Floats, Floats]:
    """In place, as `spotting.network` does it. Rows that fire and the rest count alike toward the scale.

    A missing input stands at its centre. An optional one is centred on 0, so that a hand that is not seen is
    not taken for an average one.
    """
    halves = [half for half in map(np.flatnonzero, (fires, ~fires)) if len(half)]
    picked = np.concatenate([half[np.linspace(0, len(half) - 1, 1000, dtype=int)] for half in halves])
    sample = np.ma.masked_invalid(x[picked].astype(np.float64))
    centre, scale = sample.mean(axis=0).filled(0), sample.std(axis=0).filled(0)
    scale = np.where(optional, np.hypot(scale, centre / 2), scale)
    centre[optional] = 0
    scale = np.where(scale > 1e-6, scale, 1.0)
    x -= centre.astype(np.float32)
    x /= scale.astype(np.float32)
    x[np.isnan(x)] = 0
    np.clip(x, -CLIP, CLIP, out=x)
    return centre, scale


def _optional_vectors(pattern: Pattern) -> NDArray[np.str_]:
    """For each input, the points that it needs if the chain does not need them, and else nothing."""
    required = {name.partition(".")[0] for name in pattern.features}
    vectors = [name.partition(".")[0] for view in pattern.views for _ in view.lags for name in view.features]
    return np.array(
        [""] * (1 + 2 * pattern.states) + ["" if vector in required else vector for vector in vectors]
    )


def _descend(x: Singles, truth: Bools, weights: Floats, sees: Bools, settings: Settings) -> _Networks:
    """Minimise the weighted cross-entropy by AdamW, at a rate that warms up and then falls to 0.

    Most rows are easy, so each round draws more of those that the last got wrong, weighted down to match.
    """
    rng = np.random.default_rng(0)
    members, hidden, inputs = len(sees), settings.hidden, x.shape[1]
    values, gradient, mean, square = np.zeros((4, members * (2 + hidden * (3 + inputs))), np.float32)
    net, slope = _Networks.over(values, members, hidden), _Networks.over(gradient, members, hidden)
    net.weights[:] = rng.standard_normal(net.weights.shape) * np.sqrt(0.5 / inputs)
    net.outputs[:] = rng.standard_normal(net.outputs.shape) * np.sqrt(1 / hidden)
    noise = (
        settings.input_noise
        * settings.variation**0.75
        * rng.standard_normal((8 * _BATCH, inputs), np.float32)
    )
    steps, step = int(np.clip(truth[:, FIRE].sum() / 3, *settings.steps)), 0
    for round_ in range(_ROUNDS):
        wrong = np.abs(net.forward(x)[1].mean(axis=0) - truth) if round_ else np.ones(2)
        draws = (
            weights[:, FIRE] * truth[:, FIRE],
            weights.sum(axis=1),
            (weights * (wrong + 1e-6)).sum(axis=1),
        )
        chance = sum(share * normalised(draw) for share, draw in zip(_MIXTURE, draws, strict=True))
        importance = (weights / np.maximum(chance, 1e-30)[:, None] / _BATCH).astype(np.float32)
        for batch in rng.choice(len(x), (steps // _ROUNDS, _BATCH), p=chance):
            noisy = x[batch] + noise[rng.integers(len(noise) - _BATCH) :][:_BATCH]
            units, predicted = net.forward(noisy)
            error = (predicted - truth[batch]) * importance[batch] * sees[:, batch, None]
            inner = ((error @ net.outputs.mT) * (units > 0)).swapaxes(0, 1).reshape(_BATCH, -1)
            np.matmul(noisy.T, inner, out=slope.weights)
            slope.biases[:], slope.outputs[:] = inner.sum(axis=0), units.mT @ error
            slope.offsets[:] = error.sum(axis=1, keepdims=True)
            step += 1
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            rate = settings.learning_rate * min(step / _WARM_UP_STEPS, 1 - step / (steps + 1))
            net.weights[:] *= 1 - rate * settings.decay
            values -= rate * (1 - 0.99**step) ** 0.5 * mean / (np.sqrt(square) + 1e-8)
    return net
