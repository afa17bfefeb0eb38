import numpy as np
import pytest

from gestured.errors import InputError
from gestured.hmm.categorical import Categorical
from gestured.hmm.durations import with_minimum_durations
from gestured.hmm.em import fit, recognise
from tests.hmm.examples import gesture_chain, linear, neural, reaches

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    "emissions", [linear(RNG), neural(RNG), Categorical(np.ones(3), RNG.dirichlet(np.ones(27), 4))]
)
def test_states_are_repeated_and_keep_their_mean_durations(emissions):
    strict = with_minimum_durations(gesture_chain(emissions), 0.6)
    frames = np.ones((12, 3)), np.zeros(len(strict.bounds))
    expected = emissions.log_likelihoods(*frames)[:, [0, 0, 0, 1, 1, 1, 2, 2, 2, 3]]
    np.testing.assert_allclose(strict.emissions.log_likelihoods(*frames), expected)
    np.testing.assert_allclose((1 / np.diag(strict.transitions, 1)).reshape(3, 3).sum(axis=1), 5)
    assert recognise(strict, frames[0][:9]).log_likelihood == -np.inf


def test_a_general_chain_is_refused():
    with pytest.raises(InputError, match="left-to-right"):
        with_minimum_durations(fit(reaches(5)[0], states=3, topology="general"), 0.5)
