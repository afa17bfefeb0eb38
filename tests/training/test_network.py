import numpy as np

from gestured.spotting.readout import predict
from gestured.training import network
from gestured.training.regression import Samples, regress


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    inputs, width = 3, 2 * network._HIDDEN
    flat = 0.3 * rng.standard_normal((inputs + 2) * width + 2)
    gradient = np.zeros_like(flat)
    x, target, importance = rng.standard_normal((9, inputs)), rng.integers(0, 2, (9, 1)), rng.random((9, 2))

    def loss(parameters):
        logits = network._views(parameters, inputs, width).logits(x)
        return (importance * (np.logaddexp(0, logits) - target * logits)).sum()

    views = (network._views(array, inputs, width) for array in (flat, gradient))
    network._backpropagate(*views, x, target, importance)
    numerical = [(loss(flat + step) - loss(flat - step)) / 2e-6 for step in 1e-6 * np.eye(len(flat))]
    np.testing.assert_allclose(gradient, numerical, atol=1e-5)


def test_no_member_learns_from_its_own_fold():
    x = np.repeat([[3.0], [-3.0]], 200, axis=0).astype(np.float32)
    fold = np.arange(400) % 2
    positive = (x[:, 0] > 0) == (fold == 0)  # The two folds teach opposite lessons.
    logits = network.fit_committee(x, positive, np.ones(400), fold, 2, 400, 0.3).logits(x)
    assert ((logits[np.arange(400), fold] > 0) != positive).all()


def test_a_readout_learns_a_curve_and_its_sd_covers_most_new_errors():
    rng = np.random.default_rng(0)
    inputs = rng.uniform(-1, 1, (1200, 2))
    thetas = (inputs[:, :1] + inputs[:, 1:] ** 2) + 0.05 * rng.standard_normal((1200, 1))
    samples = Samples(inputs[:300], thetas[:300], np.arange(300) % 6)
    readout, _ = regress(("head.x", "head.y"), samples, np.arange(2), [np.ones(2)])
    errors = np.array([predict(readout, row) for row in inputs[300:]]) - thetas[300:]
    assert errors.std() < 0.06
    assert 0.9 < np.mean(np.abs(errors) < 2 * readout.sd) < 0.99
