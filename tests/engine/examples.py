"""Random tracks of every kind, and feature rows in which they perform."""

import numpy as np

from gestured.engine import Track
from gestured.hmm.background import Background
from gestured.hmm.categorical import Categorical
from gestured.hmm.chain import Chain
from gestured.hmm.linear import LinearGaussian
from gestured.hmm.neural import NeuralGaussian

KINDS = ("linear", "neural", "categorical")
COLUMNS = 32


def covariances(rng, count, features, spread):
    roots = rng.normal(size=(count, features, 2 * features + 2))
    return spread**2 * roots @ roots.mT / roots.shape[-1]


def random_track(rng, kind="linear", *, states=8, features=6, parameters=2, stride=1, components=8, hidden=8):
    parameters = 0 if kind == "categorical" else parameters
    centre, half_range = rng.normal(0, 20, parameters), rng.uniform(1, 80, parameters)
    means, noise = rng.normal(size=(states, features)), covariances(rng, states, features, 0.5)
    mixture = LinearGaussian(
        rng.normal(size=(components, features)),
        np.zeros((components, features, 0)),
        covariances(rng, components, features, 1.5),
    )
    if kind == "linear":
        slopes = rng.normal(0, 0.5, (states, features, parameters)) / half_range
        emissions = LinearGaussian(means - slopes @ centre, slopes, noise)
    elif kind == "neural":
        inputs = rng.normal(0, 1.5, (states, hidden, parameters)) / half_range
        biases, outputs = rng.normal(size=(states, hidden)), rng.normal(0, 0.6, (states, features, hidden))
        emissions = NeuralGaussian(
            inputs, biases - inputs @ centre, outputs, means - outputs.sum(2) / 2, noise
        )
    else:
        dead_zone = rng.uniform(0.1, 0.6, features)
        emissions = Categorical(dead_zone, rng.dirichlet(np.full(3**features, 0.5), states))
        mixture = Categorical(dead_zone, rng.dirichlet(np.full(3**features, 5.0), components))
    stay = np.append(rng.uniform(0.3, 0.9, states - 1), 1.0)
    transitions = np.diag(stay) + np.diag(1 - stay[:-1], 1)
    bounds = np.column_stack([centre - half_range, centre + half_range])
    chain = Chain(np.eye(states)[0], transitions, emissions, bounds, must_finish=True)
    columns = tuple(rng.permutation(COLUMNS)[:features].tolist())
    return Track(chain, Background(rng.dirichlet(np.full(components, 3.0)), mixture), columns, stride)


def noise_rows(rng, count):
    return rng.normal(size=(count, COLUMNS)).astype(np.float32)


def performance(rng, track, theta, frames=24):
    """Rows in which the track's chain goes through its states once, at `theta`."""
    rows = noise_rows(rng, frames * track.stride)
    path = np.arange(len(rows)) * len(track.chain.transitions) // len(rows)
    rows[:, list(track.columns)] = track.chain.emissions.sample(path, np.asarray(theta, float), rng)
    return rows


def random_theta(rng, track):
    return rng.uniform(*track.chain.bounds.T)
