import numpy as np
import pytest

from gestured.errors import InputError
from gestured.hmm.selection import assign_folds, choose
from tests.hmm.examples import reaches


def test_the_true_number_of_states_is_chosen():
    rng = np.random.default_rng(0)
    steps = [np.repeat([0.0, 5, 1, 8], rng.integers(6, 12, 4))[:, None] for _ in range(24)]
    sequences = [x + rng.normal(0, 0.3, x.shape) for x in steps]
    choice = choose(sequences, None, {"states": (2, 3, 4, 16)})
    assert choice.options == {"states": 4}
    assert len(choice.trials) == 4


def test_a_curve_gets_more_than_one_hidden_unit():
    sequences, angles = reaches(30, widest_deg=150)
    choice = choose(sequences, angles[:, None], {"hidden": (1, 6)}, kind="neural", states=5)
    assert choice.options == {"hidden": 6}


def test_one_example_gets_the_middle_candidate():
    assert choose(reaches(1)[0], None, {"states": (2, 4, 8)}) == ({"states": 4}, [])


def test_a_person_is_never_on_both_sides_of_a_split():
    people = np.array(list("abcdefabcdeffa"))
    folds = assign_folds(len(people), people)
    assert all(len(set(folds[people == person])) == 1 for person in people)
    assert len(set(folds)) == 4


def test_one_person_is_split_by_example():
    assert np.bincount(assign_folds(8, ["a"] * 8)).tolist() == [2, 2, 2, 2]


def test_groups_of_the_wrong_length_are_refused():
    with pytest.raises(InputError, match="groups"):
        assign_folds(3, ["a", "b"])
