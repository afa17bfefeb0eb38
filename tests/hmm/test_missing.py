"""Missing values are marginalised. The references take one frame and one state at a time."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from gestured import CategoricalHMM, HMMClassifier, InputError, LinearHMM, NeuralHMM
from gestured.hmm.batch import Batch
from gestured.hmm.categorical import Categorical, encode
from gestured.hmm.em import baum_welch
from gestured.hmm.emissions import Settings
from gestured.hmm.linear import LinearGaussian
from gestured.hmm.symbols import Symbols
from tests.hmm import examples


def with_gaps(rng, x, share=0.3):
    """Single values, a run in one feature, and a whole frame."""
    x = np.where(rng.random(x.shape) < share, np.nan, x)
    x[3:7, 0] = x[9] = np.nan
    return x


def plain_log_density(x, mean, covariance):
    seen = ~np.isnan(x)
    return (
        multivariate_normal.logpdf(x[seen], mean[seen], covariance[np.ix_(seen, seen)]) if seen.any() else 0
    )


@pytest.mark.parametrize("make", [examples.linear, examples.neural])
def test_a_frames_likelihood_is_that_of_its_observed_values(make):
    rng = np.random.default_rng(0)
    emissions, theta = make(rng, features=5), np.array([0.3, -0.5])
    x = with_gaps(rng, rng.normal(0, 3, (40, 5)))
    states = list(zip(emissions.mean(theta), emissions.covariances, strict=True))
    plain = [[plain_log_density(frame, *state) for state in states] for frame in x]
    np.testing.assert_allclose(emissions.log_likelihoods(x, theta), plain, rtol=1e-9, atol=1e-9)


def test_the_gradient_and_information_in_theta_are_those_of_the_observed_values():
    rng = np.random.default_rng(1)
    emissions, theta = examples.linear(rng, features=4), np.array([0.3, -0.5])
    x, posteriors = with_gaps(rng, rng.normal(0, 3, (20, 4))), rng.dirichlet(np.ones(4), 20)
    gradient, information = np.zeros(2), np.zeros((2, 2))
    for (t, frame), (j, mean) in product(enumerate(x), enumerate(emissions.mean(theta))):
        seen = ~np.isnan(frame)
        slopes = emissions.slopes[j][seen]
        pull = posteriors[t, j] * slopes.T @ np.linalg.inv(emissions.covariances[j][np.ix_(seen, seen)])
        gradient, information = gradient + pull @ (frame - mean)[seen], information + pull @ slopes
    found = emissions.derivatives(Batch.of([x]), theta[None], posteriors)
    np.testing.assert_allclose(found[0][0], gradient, rtol=1e-8)
    np.testing.assert_allclose(found[1][0], information, rtol=1e-8)


def test_the_m_step_is_the_textbooks_for_incomplete_data():
    rng = np.random.default_rng(2)
    before = examples.linear(rng, states=2, features=4, parameters=0)
    x, posteriors = with_gaps(rng, rng.normal(0, 3, (30, 4))), rng.dirichlet(np.ones(2), 30)
    plainly = Settings(floor=0.0, shrink=0.0)
    after = LinearGaussian.estimate(Batch.of([x[:12], x[12:]]), np.empty((2, 0)), posteriors, plainly, before)
    for j, (mean, covariance) in enumerate(zip(before.means, before.covariances, strict=True)):
        first, second = np.zeros(4), np.zeros((4, 4))
        for frame, weight in zip(x, posteriors[:, j] / posteriors[:, j].sum(), strict=True):
            seen = ~np.isnan(frame)
            gain = covariance[:, seen] @ np.linalg.inv(covariance[np.ix_(seen, seen)])
            expected = mean + gain @ (frame - mean)[seen]
            first += weight * expected
            second += weight * (np.outer(expected, expected) + covariance - gain @ covariance[seen])
        np.testing.assert_allclose(after.means[j], first, rtol=1e-8)
        np.testing.assert_allclose(after.covariances[j], second - np.outer(first, first), rtol=1e-8)


def test_a_missing_axis_or_symbol_is_summed_over():
    rng = np.random.default_rng(3)
    emissions = Categorical(np.full(3, 0.5), rng.dirichlet(np.ones(27), 2))
    x = with_gaps(rng, rng.normal(size=(30, 3)))
    for frame, logs in zip(x, emissions.log_likelihoods(x), strict=True):
        fillings = np.array(list(product(*([-1, 0, 1] if np.isnan(value) else [value] for value in frame))))
        total = emissions.probabilities[:, encode(fillings, emissions.dead_zone)].sum(axis=1)
        np.testing.assert_allclose(np.exp(logs), total)
    np.testing.assert_allclose(Symbols([[0.2, 0.8]]).log_likelihoods([[1], [np.nan]]), np.log([[0.8], [1]]))


@pytest.mark.parametrize("kind", ["linear", "neural", "categorical", "symbols"])
def test_training_with_gaps_never_lowers_the_likelihood(kind):
    rng = np.random.default_rng(4)
    X, angles = examples.reaches(12, noise=0.05)
    X = {
        "categorical": [np.diff(x, axis=0) for x in X],
        "symbols": [(3 * abs(x[:, 1:])).round() for x in X],
    }.get(kind, X)
    thetas = angles[:, None] if kind in ("linear", "neural") else None
    plainly = {"floor": 0.0, "shrink": 0.0, "prior": 0.0, "decay": 0.0, "tolerance": 0.0, "iterations": 15}
    history = baum_welch([with_gaps(rng, x) for x in X], thetas, states=3, kind=kind, **plainly).history
    assert np.diff(history).min() > -1e-6
    assert history[-1] > history[0] + 1


@pytest.mark.parametrize("model", [LinearHMM(), NeuralHMM(6, hidden=4)])
def test_theta_is_recovered_through_gaps_and_is_less_certain(model):
    rng = np.random.default_rng(5)
    X, angles = examples.reaches(40)
    gappy = [with_gaps(rng, x) for x in X]
    model.fit(gappy[:30], angles[:30])
    assert np.abs(model.predict(gappy[30:]) - angles[30:]).mean() < 2
    whole, partial = model.recognise([X[30], gappy[30]])
    assert partial.theta_covariance > whole.theta_covariance
    with pytest.raises(InputError, match="all of its values are missing"):
        model.predict([X[30] * np.nan])


@pytest.mark.parametrize("model", [LinearHMM(4), CategoricalHMM(4)])
def test_classes_are_told_apart_through_gaps(model):
    rng = np.random.default_rng(6)
    X = [with_gaps(rng, way * x, 0.15) for x in examples.reaches(16)[0] for way in (1, -1)]
    labels = ["up", "down"] * 16
    assert HMMClassifier(model).fit(X[:24], labels[:24]).predict(X[24:]).tolist() == labels[24:]
