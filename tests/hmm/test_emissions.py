import dataclasses

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import multivariate_normal

from gestured.errors import InputError
from gestured.hmm.batch import Batch
from gestured.hmm.categorical import Categorical, encode
from gestured.hmm.emissions import family
from gestured.hmm.neural import layer_derivatives
from tests.hmm.examples import gesture_chain, linear, neural

RNG = np.random.default_rng(0)
LINEAR, NEURAL, PLAIN = linear(RNG), neural(RNG, noise=1.0), linear(RNG, parameters=0)
CATEGORICAL = Categorical([0.1, 0.2], RNG.dirichlet(np.ones(9), 4))
THETA = np.array([0.3, -0.6])


def test_means_follow_their_equations():
    np.testing.assert_allclose(LINEAR.mean(THETA), LINEAR.slopes @ THETA + LINEAR.means)
    units = expit(NEURAL.input_weights @ THETA + NEURAL.input_biases)
    expected = np.einsum("jah,jh->ja", NEURAL.output_weights, units) + NEURAL.output_biases
    np.testing.assert_allclose(NEURAL.mean(THETA), expected)


@pytest.mark.parametrize("emissions", [LINEAR, NEURAL])
def test_densities_match_scipy(emissions):
    x = np.random.default_rng(1).normal(0, 3, (300, 3))
    states = zip(emissions.mean(THETA), emissions.covariances, strict=True)
    expected = np.column_stack([multivariate_normal(*state).logpdf(x) for state in states])
    np.testing.assert_allclose(emissions.log_likelihoods(x, THETA), expected, rtol=1e-10)


@pytest.mark.parametrize("emissions", [LINEAR, NEURAL])
def test_the_gradient_in_theta_is_that_of_the_likelihood(emissions):
    chain, rng = gesture_chain(emissions), np.random.default_rng(2)
    batch = Batch.of([emissions.sample(np.arange(20) // 5, -THETA, rng)])
    posteriors = chain.expectations(batch, THETA[None]).posteriors
    gradient, _ = emissions.derivatives(batch, THETA[None], posteriors)
    numerical = approx_fprime(THETA, lambda theta: chain.expectations(batch, theta[None]).log_likelihoods[0])
    np.testing.assert_allclose(gradient[0], numerical, rtol=1e-4)


def test_the_derivatives_in_the_input_layer_are_those_of_the_squared_error():
    rng = np.random.default_rng(3)
    layer, inputs, outputs, targets = (rng.normal(size=s) for s in [(1, 4, 3), (9, 3), (1, 2, 4), (1, 9, 2)])
    weights = rng.uniform(1, 5, (1, 9, 1))

    def residuals(flat):
        return (np.sqrt(weights) * (targets - expit(inputs @ flat.reshape(4, 3).T) @ outputs[0].T)).ravel()

    jacobian = approx_fprime(layer.ravel(), residuals)
    descent, curvature = layer_derivatives(layer, inputs, outputs, targets, weights)
    np.testing.assert_allclose(descent.ravel(), -jacobian.T @ residuals(layer), atol=1e-5)
    np.testing.assert_allclose(curvature[0], jacobian.T @ jacobian, atol=1e-5)


def test_each_axis_is_a_ternary_digit_and_the_dead_zone_includes_its_edge():
    velocities = np.array([[0, 0], [0.1, -0.2], [0.11, 0], [-0.11, 0], [0, 0.21], [-1, -1], [1, 1]])
    assert encode(velocities, CATEGORICAL.dead_zone).tolist() == [4, 4, 5, 3, 7, 0, 8]


def test_sampled_velocities_code_to_symbols_at_the_states_frequencies():
    velocities = CATEGORICAL.sample(np.full(20_000, 2), np.empty(0), np.random.default_rng(4))
    shares = np.bincount(encode(velocities, CATEGORICAL.dead_zone)) / len(velocities)
    np.testing.assert_allclose(shares, CATEGORICAL.probabilities[2], atol=0.01)


@pytest.mark.parametrize("emissions", [LINEAR, PLAIN, NEURAL, CATEGORICAL])
def test_emissions_are_rebuilt_from_their_kind_and_nested_lists(emissions):
    lists = {name: array.tolist() for name, array in dataclasses.asdict(emissions).items()}
    _, features, parameters = emissions.shape
    frames = np.ones((2, features)), THETA[:parameters]
    rebuilt = family(emissions.kind)(**lists)
    np.testing.assert_array_equal(rebuilt.log_likelihoods(*frames), emissions.log_likelihoods(*frames))


@pytest.mark.parametrize("kind", ["quadratic", "chain", "", "..errors", "__init__"])
def test_an_unknown_kind_is_named(kind):
    with pytest.raises(InputError, match="no kind of model called"):
        family(kind)


@pytest.mark.parametrize("model", [LINEAR, NEURAL, CATEGORICAL, gesture_chain(LINEAR)])
def test_every_array_of_a_model_refuses_nan_a_wrong_shape_and_text(model):
    for name in (field.name for field in dataclasses.fields(model)):
        if isinstance(array := getattr(model, name), np.ndarray):
            for spoilt in (array * np.nan, array + 1e200, array[..., None], [[1], [1, 2]], "text", None, []):
                with pytest.raises(InputError):
                    dataclasses.replace(model, **{name: spoilt})


@pytest.mark.parametrize(
    ("model", "change", "message"),
    [
        (LINEAR, {"covariances": -LINEAR.covariances}, "positive definite"),
        (LINEAR, {"covariances": np.tril(LINEAR.covariances)}, "symmetric"),
        (LINEAR, {"slopes": LINEAR.slopes[1:]}, r"slopes has shape \(3, 3, 2\), expected \(4, 3, d\)"),
        (CATEGORICAL, {"probabilities": 2 * CATEGORICAL.probabilities}, "summing to 1"),
        (CATEGORICAL, {"dead_zone": [-1, 1]}, "negative"),
        (CATEGORICAL, {"dead_zone": np.ones(7)}, "1 to 6 velocities"),
        (gesture_chain(LINEAR), {"transitions": np.eye(3)}, "transitions has shape"),
        (gesture_chain(LINEAR), {"bounds": [[1, 0], [0, 1]]}, "low value before"),
    ],
)
def test_an_unsound_model_is_refused_with_its_cause(model, change, message):
    with pytest.raises(InputError, match=message):
        dataclasses.replace(model, **change)
