import numpy as np

from gestured.model.file import load_models
from gestured.spotting.readout import predict, uncertainty
from gestured.training.network import fit_networks
from gestured.training.regression import Observations, regress
from gestured.training.samples import EITHER, Samples, to_bfloat16
from gestured.training.settings import Settings

SETTINGS = Settings(folds=2, input_noise=0.1, miss_cost=1, under_way_weight=1, steps=(600, 600), decay=0.05)


def fitted(inputs, targets, folds):
    """Each verifier's logits, (members, samples, 2), when all but the first inputs are constant."""
    detector = load_models()["swipe_left"].variants[0].model_copy(update={"views": ()})
    x = np.pad(inputs, ((0, 0), (0, detector.evidence_size - inputs.shape[1])))
    samples = Samples(to_bfloat16(x.astype(np.float32)), targets, np.ones(len(x)), np.zeros(len(x)))
    return np.array(
        [
            np.maximum((x - v.centre) / v.scale @ v.hidden_weights.T + v.hidden_biases, 0)
            @ v.output_weights.T
            + v.output_biases
            for v in fit_networks(detector, samples, folds, SETTINGS)
        ]
    )


def test_each_logit_learns_its_own_rule_and_ignores_the_rows_that_may_say_either():
    inputs = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    truth = np.column_stack([inputs.prod(axis=1) > 0, inputs[:, 0] > 0.5])
    targets = np.where(truth & (np.arange(2000) % 4 == 0)[:, None], EITHER, truth)
    logits = fitted(inputs, targets, np.full(2000, -1))
    assert ((logits[-1] > 0) == truth).mean(axis=0).min() > 0.93
    np.testing.assert_allclose(logits[-1], logits[:-1].mean(axis=0), atol=0.02)


def test_no_member_learns_from_its_own_fold():
    inputs, folds = np.repeat([[3.0], [-3.0]], 200, axis=0), np.arange(400) % 2
    fires = (inputs[:, 0] > 0) == (folds == 0)  # The two folds teach opposite lessons.
    logits = fitted(inputs, np.column_stack([fires, fires]).astype(int), folds)
    assert ((logits[folds, np.arange(400), 0] > 0) != fires).all()


def test_a_readout_learns_a_curve_and_its_sd_covers_new_errors_with_and_without_noise():
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (3600, 2))
    thetas = (inputs[:, :1] + inputs[:, 1:] ** 2) + 0.05 * rng.standard_normal((3600, 1))
    owners, plain = np.tile(np.arange(600), 2), np.arange(1200) < 600
    noise = np.where(plain, 0.0, 0.1)[:, None]
    seen = inputs[owners] + noise * rng.standard_normal((1200, 2))
    observations = Observations(seen, thetas[owners], noise, owners, owners % 6, plain)
    features, everything = ("head.x", "head.y"), np.arange(2)
    readout, _ = regress(features, ("head.noise",), observations, everything, everything >= 0, Settings())
    for level, most in ((0.0, 0.06), (0.1, 0.18)):
        rows = rng.normal(inputs[600:], level)
        errors = np.array([predict(readout, row) for row in rows]) - thetas[600:]
        assert errors.std() < most
        assert 0.9 < np.mean(np.abs(errors) < 2 * uncertainty(readout, np.array([level]))) < 0.99
