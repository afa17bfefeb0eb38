"""Every verb against the enumeration of all paths of a tiny chain."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from gestured.errors import InputError
from gestured.hmm import inference
from gestured.hmm.dynamics import Dynamics
from gestured.hmm.evidence import Evidence
from gestured.hmm.forward_backward import expectations
from gestured.hmm.probability import log
from tests.hmm.examples import general, left_to_right


def enumerate_paths(dynamics, logs, finish):
    frames, states = logs.shape
    paths = np.array(list(itertools.product(range(states), repeat=frames)))
    joint = log(dynamics.start)[paths[:, 0]] + logs[np.arange(frames), paths].sum(axis=1)
    joint += log(dynamics.transitions)[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths, np.where(finish & (paths[:, -1] != states - 1), -np.inf, joint)


def marginals(dynamics, logs, finish=False):
    paths, joint = enumerate_paths(dynamics, logs, finish)
    return np.tensordot(np.exp(joint - logsumexp(joint)), np.eye(logs.shape[1])[paths], 1)


@st.composite
def problems(draw):
    """The larger spreads put states thousands of nats apart, where scaled probabilities underflow."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    states = draw(st.integers(1, 3))
    moves = left_to_right(states, rng.uniform(0.1, 0.9)) if draw(st.booleans()) else general(rng, states)
    spread = draw(st.sampled_from([1.0, 100.0, 3000.0]))
    return Dynamics(*moves, draw(st.booleans())), rng.normal(
        0, spread, (draw(st.integers(states, 5)), states)
    )


@given(problems())
def test_likelihood_and_smoothing_sum_over_all_paths(problem):
    dynamics, logs = problem
    _, joint = enumerate_paths(dynamics, logs, dynamics.must_finish)
    assert inference.log_likelihood(dynamics, logs) == pytest.approx(logsumexp(joint), abs=1e-9)
    expected = marginals(dynamics, logs, dynamics.must_finish)
    np.testing.assert_allclose(inference.smoothed(dynamics, logs), expected, atol=1e-10)


@given(problems())
def test_best_path_is_the_best_of_all_paths(problem):
    dynamics, logs = problem
    paths, joint = enumerate_paths(dynamics, logs, dynamics.must_finish)
    log_probability, path = inference.best_path(dynamics, logs)
    assert log_probability == pytest.approx(joint.max(), abs=1e-9)
    assert path.tolist() == paths[joint.argmax()].tolist()


@given(problems(), st.integers(0, 6))
def test_filtering_and_fixed_lag_use_only_the_frames_that_have_come(problem, lag):
    dynamics, logs = problem
    for delay, found in (
        (0, inference.filtered(*problem)),
        (lag, inference.fixed_lag_smoothed(*problem, lag)),
    ):
        expected = [marginals(dynamics, logs[: t + delay + 1])[t] for t in range(len(logs))]
        np.testing.assert_allclose(found, expected, atol=1e-10)


@given(problems(), st.integers(0, 2))
def test_prediction_is_smoothing_over_frames_that_say_nothing(problem, horizon):
    dynamics, logs = problem
    expected = [
        marginals(dynamics, np.pad(logs[: t + 1], ((0, horizon), (0, 0))))[-1] for t in range(len(logs))
    ]
    np.testing.assert_allclose(inference.predicted(dynamics, logs, horizon), expected, atol=1e-10)


@given(problems())
def test_expected_moves_add_up_over_the_sequences_of_a_batch(problem):
    dynamics, logs = problem
    expected = np.zeros_like(dynamics.transitions)
    for sequence in (logs, -logs):
        paths, joint = enumerate_paths(dynamics, sequence, dynamics.must_finish)
        np.add.at(expected, (paths[:, :-1], paths[:, 1:]), np.exp(joint - logsumexp(joint))[:, None])
    found = expectations(dynamics, Evidence(np.vstack([logs, -logs])), np.arange(3) * len(logs))
    np.testing.assert_allclose(found.moves, expected, atol=1e-10)


@pytest.mark.parametrize("ordered", [True, False])
def test_whole_paths_are_drawn_as_often_as_their_posterior_says(ordered):
    rng = np.random.default_rng(0)
    dynamics = Dynamics(*(left_to_right(3) if ordered else general(rng, 3)), must_finish=ordered)
    logs = rng.normal(size=(5, 3))
    _, joint = enumerate_paths(dynamics, logs, ordered)
    drawn = inference.posterior_paths(dynamics, logs, 40_000, rng)
    shares = np.bincount(np.ravel_multi_index(drawn.T, [3] * 5), minlength=len(joint)) / len(drawn)
    np.testing.assert_allclose(shares, np.exp(joint - logsumexp(joint)), atol=0.008)
    assert not shares[joint == -np.inf].any()


def test_a_lag_longer_than_the_chains_memory_smooths_a_long_sequence():
    rng = np.random.default_rng(1)
    problem = Dynamics(*general(rng, 3)), rng.normal(size=(5000, 3))
    np.testing.assert_allclose(
        inference.fixed_lag_smoothed(*problem, 60), inference.smoothed(*problem), atol=1e-8
    )


def test_the_best_path_passes_through_more_states_than_a_byte_can_number():
    dynamics = Dynamics(*left_to_right(300), must_finish=True)
    assert inference.best_path(dynamics, np.zeros((300, 300)))[1].tolist() == list(range(300))


@pytest.mark.parametrize("verb", [inference.smoothed, inference.best_path])
def test_too_few_frames_to_finish_are_impossible_and_say_why(verb):
    problem = Dynamics(*left_to_right(4), must_finish=True), np.zeros((3, 4))
    assert inference.log_likelihood(*problem) == -np.inf
    with pytest.raises(InputError, match="these 3 frames and end in the last of 4 states"):
        verb(*problem)


def test_a_frame_that_no_state_emits_is_named():
    dynamics, logs = Dynamics(*left_to_right(2)), np.zeros((6, 2))
    logs[2] = -np.inf
    assert inference.log_likelihood(dynamics, logs) == -np.inf
    with pytest.raises(InputError, match="frame 2 is impossible"):
        inference.filtered(dynamics, logs)


@pytest.mark.parametrize(
    "logs", [np.zeros((4, 3)), np.zeros((0, 2)), np.zeros(2), [[0, np.nan]], [[0, np.inf]]]
)
def test_a_bad_matrix_is_refused_before_it_reaches_a_kernel(logs):
    with pytest.raises(InputError, match="log_emissions"):
        inference.smoothed(Dynamics(*left_to_right(2)), logs)
