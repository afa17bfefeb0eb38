import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from gestured.errors import InputError
from gestured.hmm.estimators import CategoricalHMM, HMMClassifier, LinearHMM, NeuralHMM
from tests.hmm.examples import reaches

X, ANGLES = reaches(24)
SYMBOLS = [np.digitize(x[:, 1], [0.3, 0.6]) for x in X]
CASES = {
    "linear": (LinearHMM(4), X, ANGLES),
    "plain": (LinearHMM(4), X, None),
    "neural": (NeuralHMM(4, hidden=4), X, ANGLES),
    "positions": (CategoricalHMM(4), X, None),
    "symbols": (CategoricalHMM(4, observes="symbols"), SYMBOLS, None),
}
every_kind = pytest.mark.parametrize(("estimator", "sequences", "thetas"), CASES.values(), ids=CASES)


@every_kind
@pytest.mark.parametrize("topology", ["left-to-right", "general"])
def test_every_kind_answers_every_question(estimator, sequences, thetas, topology):
    model = clone(estimator).set_params(topology=topology).fit(sequences, thetas)
    x = sequences[0]
    smoothed, filtered = model.smooth(x), model.filter(x)
    log_probability, path = model.decode(x)
    assert model.score(sequences, thetas) == pytest.approx(model.history_[-1])
    assert np.exp(log_probability - model.score(x)) <= smoothed[np.arange(len(path)), path].min() + 1e-9
    np.testing.assert_allclose(model.smooth(x, lag=0), filtered, atol=1e-12)
    np.testing.assert_allclose(model.forecast(x), filtered @ model.chain_.transitions)
    np.testing.assert_allclose(
        np.eye(4)[model.sample_paths(x, paths=3000, seed=0)].mean(0), smoothed, atol=0.04
    )
    sample, states = model.sample(40, seed=0)
    assert len(model.decode(sample)[1]) == len(states) == 40
    assert topology == "general" or (states[0], states[-1]) == (0, 3)
    assert pickle.loads(pickle.dumps(model)).score(x) == model.score(x)


@every_kind
def test_grid_search_prefers_several_states_to_one(estimator, sequences, thetas):
    search = GridSearchCV(estimator, {"states": [1, 5]}, cv=GroupKFold(3), error_score="raise")
    assert search.fit(sequences, thetas, groups=np.arange(24) % 6).best_estimator_.states_ == 5


def test_regression_metrics_score_theta_through_a_pipeline():
    in_millimetres = FunctionTransformer(lambda sequences: [1000 * x for x in sequences])
    pipeline = make_pipeline(in_millimetres, LinearHMM(6))
    assert cross_val_score(pipeline, X, ANGLES, scoring="neg_mean_absolute_error").mean() > -1


def test_predictions_have_the_shape_of_the_targets():
    assert cross_val_predict(LinearHMM(4), X, ANGLES).shape == (24,)
    assert LinearHMM(4).fit(X, ANGLES[:, None]).predict(X).shape == (24, 1)


def test_sizes_left_out_are_chosen_without_changing_the_settings():
    model = NeuralHMM().fit(X, ANGLES, groups=np.arange(24) % 3)
    assert (model.states, model.hidden) == (None, None)
    assert {tuple(options) for options, _ in model.selection_} == {("states", "hidden")}
    unseen, angles = reaches(20, seed=1, widest_deg=35)
    assert np.abs(model.predict(unseen) - angles).mean() < 0.5


def test_chosen_states_fit_the_shortest_example():
    assert LinearHMM().fit([*X, X[0][:1]]).states_ == 1


def test_a_given_theta_is_used_in_place_of_the_most_likely():
    model = LinearHMM(5).fit(X, ANGLES)
    assert model.score(X[0]) >= model.score(X[0], ANGLES[0]) > model.score(X[0], ANGLES[0] + 20)
    assert model.predict(model.sample(30, 25.0, seed=0)[0]) == pytest.approx([25], abs=1)


def test_lists_arrays_and_read_only_views_give_the_same_score():
    model, cube = LinearHMM(4).fit(X), np.array([x[:20] for x in X])
    frozen = np.asfortranarray(cube)
    frozen.flags.writeable = False
    ragged = np.empty(len(cube), object)
    ragged[:] = list(cube)
    assert {model.score(form) for form in (cube, cube.tolist(), frozen, ragged)} == {model.score(list(cube))}


def test_categorical_scores_do_not_depend_on_place():
    model = CategoricalHMM(4).fit(X)
    assert model.score(X[0] + [300, -20]) == model.score(X[0])


def test_a_symbol_that_only_one_fold_or_class_shows_is_not_impossible():
    sequences = [*SYMBOLS[:7], np.full(20, 7)]
    assert np.isfinite(CategoricalHMM(observes="symbols").fit(sequences).score(sequences))
    classifier = HMMClassifier(CategoricalHMM(2, observes="symbols")).fit(sequences, [0] * 7 + [1])
    assert classifier.predict(sequences).tolist() == [0] * 7 + [1]


def test_classes_with_and_without_theta_compete():
    circles = [np.column_stack([np.sin(a := np.linspace(0, 6, len(x))), 1 - np.cos(a)]) + x / 9 for x in X]
    labels, thetas = ["reach"] * 24 + ["circle"] * 24, np.append(ANGLES, np.full(24, np.nan))
    search = GridSearchCV(HMMClassifier(LinearHMM()), {"estimator__states": [3, 5]}, error_score="raise")
    best = search.fit(X + circles, labels, thetas=thetas).best_estimator_
    assert search.best_score_ == 1
    assert {label: len(model.chain_.bounds) for label, model in best.models_.items()} == {
        "circle": 0,
        "reach": 1,
    }
    assert best.predict_proba(circles[:1])[0] == pytest.approx([1, 0])


def test_running_out_of_iterations_warns():
    with pytest.warns(ConvergenceWarning):
        LinearHMM(6, iterations=2).fit(X, ANGLES)


@pytest.mark.parametrize("estimator", [LinearHMM(), HMMClassifier(LinearHMM())])
def test_an_unfitted_estimator_says_so(estimator):
    with pytest.raises(NotFittedError):
        estimator.predict(X)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: LinearHMM(4).fit(X).predict(X), "no θ to predict"),
        (lambda: LinearHMM(4).fit(X).surface(X[0]), "no parameter"),
        (lambda: LinearHMM(4).fit(X, ANGLES).predict(X[0][:3]), "no path through 4 states fits its 3 frames"),
        (lambda: LinearHMM(4).fit(X, ANGLES).decode(X[0], [1, 2]), "theta has shape"),
        (lambda: LinearHMM(4).fit(X).score(np.zeros((9, 3))), r"expected \(T, 2\)"),
        (lambda: LinearHMM(4).fit(X, ["a"] * 24), "y must be a rectangular array of numbers"),
        (lambda: LinearHMM(4).fit(iter(X)), "must be a list"),
        (lambda: LinearHMM(0).fit(X), "states must be a whole number"),
        (lambda: CategoricalHMM(2).fit([X[0][:1]]), "at least two"),
        (lambda: CategoricalHMM(2, observes="pixels").fit(X), "observes must be"),
        (lambda: CategoricalHMM(2, observes="symbols").fit(SYMBOLS).score([0, 9]), "9 is not a symbol"),
        (lambda: HMMClassifier(LinearHMM(4)).fit(X, [0, 1]), "there are 24 sequences"),
        (lambda: HMMClassifier(LinearHMM(4)).fit([X[0], X[1][:2]], ["a", "b"]), "class 'b'"),
        (lambda: HMMClassifier(LinearHMM(4)).fit(X[:2], [0, 1]).predict([X[0][:2]]), "no class fits"),
    ],
)
def test_a_mistake_is_explained(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
