"""Fitting a verifier: one small network for each fold of cross-validation, whose logits are then averaged."""

import numpy as np
from numpy.typing import NDArray

from gestured.model.model import Detector, Verifier
from gestured.spotting.network import CLIP
from gestured.spotting.verifier import FIRE, UNDER_WAY
from gestured.support.arrays import Bools, Floats, Ints, Singles
from gestured.training.descent import descend
from gestured.training.samples import EITHER, YES, Samples, from_bfloat16
from gestured.training.settings import Settings

#: An input with this scale always counts as average.
_BLIND_SCALE = 1e20


def fit_networks(detector: Detector, samples: Samples, folds: Ints, settings: Settings) -> list[Verifier]:
    """For each fold a verifier that has not seen its samples, and last their ensemble."""
    x = from_bfloat16(samples.evidence)
    fires = samples.targets[:, FIRE] == YES
    optional = _optional_vectors(detector)
    centre, scale = _standardise(x, fires, optional != "")
    # Each optional point is hidden from some samples, so that the verifier also works on sources without it.
    rng = np.random.default_rng(0)
    for vector in sorted(set(optional) - {""}):
        x[np.ix_(rng.random(len(x)) < settings.blinding, optional == vector)] = 0
    unseen = 0 if settings.chain else 1 + 2 * detector.states
    x[:, :unseen], scale[:unseen] = 0, _BLIND_SCALE
    weights = samples.weights[:, None] * (samples.targets != EITHER)
    weights[:, UNDER_WAY] *= settings.under_way_weight
    weights[fires, FIRE] *= settings.miss_cost
    sees = folds[:, None] != np.arange(settings.folds)
    net = descend(x, samples.targets == YES, weights / weights[fires, FIRE].sum(), sees, settings)

    def verifier(members: slice) -> Verifier:
        """The mean of these members' logits."""
        offsets = net.offsets[members]
        units = np.arange(net.biases.size).reshape(settings.folds, -1)[members].ravel()
        arrays = {
            "hidden_weights": net.weights[:, units].T,
            "hidden_biases": net.biases[units],
            "output_weights": net.outputs[:, units] / len(offsets),
            "output_biases": offsets.mean(axis=0),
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


def _optional_vectors(detector: Detector) -> NDArray[np.str_]:
    """For each input, the points that it needs if the chain does not need them, and else nothing."""
    required = {name.partition(".")[0] for name in detector.features}
    vectors = [name.partition(".")[0] for view in detector.views for _ in view.lags for name in view.features]
    return np.array(
        [""] * (1 + 2 * detector.states) + ["" if vector in required else vector for vector in vectors]
    )
