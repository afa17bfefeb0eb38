"""Small models and data for the tests of the maths."""

import numpy as np

from gestured.hmm.chain import Chain
from gestured.hmm.linear import LinearGaussian
from gestured.hmm.neural import NeuralGaussian


def left_to_right(states, stay=0.8):
    transitions = stay * np.eye(states) + (1 - stay) * np.eye(states, k=1)
    transitions[-1, -1] = 1.0
    return np.eye(states)[0], transitions


def general(rng, states):
    return rng.dirichlet(np.ones(states)), rng.dirichlet(np.ones(states), states)


def covariances(rng, states, features, scale=1.0):
    factors = rng.normal(0, 0.4, (states, features, features))
    return scale**2 * (factors @ factors.mT + 0.5 * np.eye(features))


def linear(rng, states=4, features=3, parameters=2, noise=0.3, spread=3):
    means = rng.normal(0, spread, (states, features))
    slopes = rng.normal(size=(states, features, parameters))
    return LinearGaussian(means, slopes, covariances(rng, states, features, noise))


def neural(rng, states=4, features=3, parameters=2, hidden=3, noise=0.1):
    return NeuralGaussian(
        rng.normal(0, 2, (states, hidden, parameters)),
        rng.normal(size=(states, hidden)),
        rng.normal(0, 2, (states, features, hidden)),
        rng.normal(0, 4, (states, features)),
        covariances(rng, states, features, noise),
    )


def gesture_chain(emissions):
    states, _, parameters = emissions.shape
    return Chain(*left_to_right(states), emissions, np.tile([-1.0, 1.0], (parameters, 1)), True)


def reaches(count, seed=0, noise=0.01, widest_deg=40.0):
    """A hand that goes out along an angle in a plane and comes back, at an uneven pace. θ is in degrees."""
    rng = np.random.default_rng(seed)
    angles_deg = rng.uniform(-widest_deg, widest_deg, count)
    sequences = []
    for angle in np.radians(angles_deg):
        phase = np.linspace(0, 1, rng.integers(24, 36)) ** rng.uniform(0.8, 1.25)
        path = np.outer(np.minimum(1, 1.3 * np.sin(np.pi * phase)), [np.sin(angle), np.cos(angle)])
        sequences.append(path + rng.normal(0, noise, path.shape))
    return sequences, angles_deg
