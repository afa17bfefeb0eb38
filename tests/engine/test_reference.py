from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from tests.engine.reference import best_in_box, forward_backward


@pytest.mark.parametrize(("frames", "states"), [(1, 1), (5, 1), (2, 3), (3, 3), (6, 3), (5, 4)])
def test_reference_equals_the_sum_over_every_path(frames, states):
    rng = np.random.default_rng(frames + states)
    log_ratios, stay = rng.normal(0, 2, (frames, states)), rng.uniform(0.2, 0.8, states)
    transitions = np.diag(stay) + np.diag(1 - stay[:-1], 1)
    reach, gamma = np.zeros(states), np.zeros((frames, states))
    for entry in range(frames):
        for rest in product(range(states), repeat=frames - entry - 1):
            path, times = np.array([0, *rest]), np.arange(entry, frames)
            weight = transitions[path[:-1], path[1:]].prod() * np.exp(log_ratios[times, path].sum())
            reach[path[-1]] += weight
            gamma[times, path] += weight * (path[-1] == states - 1)

    log_reach, posteriors = forward_backward(log_ratios, transitions)

    np.testing.assert_allclose(np.exp(log_reach), reach, rtol=1e-12)
    np.testing.assert_allclose(posteriors, gamma / (reach[-1] or 1), atol=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_reference_step_equals_a_general_bounded_optimiser(seed):
    rng = np.random.default_rng(seed)
    root, gradient, bounds = rng.normal(size=(3, 3)), rng.normal(0, 2, 3), np.array([[-1.0, 1.0]] * 3)
    curvature = root @ root.T
    found = minimize(lambda s: s @ curvature @ s / 2 - gradient @ s, np.zeros(3), bounds=bounds, tol=1e-14)
    np.testing.assert_allclose(best_in_box(curvature, gradient, np.zeros(3), bounds), found.x, atol=1e-4)
