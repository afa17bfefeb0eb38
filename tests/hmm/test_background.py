import numpy as np
import pytest
from scipy.stats import multivariate_normal

from gestured.errors import InputError
from gestured.hmm.background import Background, fit_background
from gestured.hmm.categorical import Categorical
from tests.hmm.examples import linear

LIKE = linear(np.random.default_rng(0), features=2)


def test_a_known_mixture_is_recovered():
    rng = np.random.default_rng(0)
    weights, centres = np.array([0.2, 0.3, 0.5]), np.array([[0, 0], [8, 0], [0, 8]])
    frames = centres[rng.choice(3, 5000, p=weights)] + rng.normal(size=(5000, 2))
    background = fit_background(frames, LIKE, components=3)
    true = np.log(sum(w * multivariate_normal(c).pdf(frames) for w, c in zip(weights, centres, strict=True)))
    np.testing.assert_allclose(np.sort(background.weights), weights, atol=0.02)
    assert np.abs(background.log_likelihoods(frames) - true).mean() < 0.06


@pytest.mark.parametrize("frames", [np.ones((1, 2)), np.zeros((50, 2)), np.eye(2)])
def test_fewer_distinct_frames_than_components_give_finite_likelihoods(frames):
    near, far = fit_background(frames, LIKE).log_likelihoods([frames[0], [1e4, -1e4]])
    assert -np.inf < far < near < np.inf


def test_a_categorical_background_counts_the_chains_own_symbols():
    like = Categorical([0.5], np.full((4, 3), 1 / 3))
    background = fit_background([[0.4], [-0.4], [0.0], [0.6]], like, prior=1.0)
    np.testing.assert_allclose(np.exp(background.log_likelihoods([[-9], [0], [9]])), [1 / 7, 4 / 7, 2 / 7])


def test_a_background_cannot_depend_on_theta():
    with pytest.raises(InputError, match="no parameters"):
        Background(np.full(4, 0.25), LIKE)
