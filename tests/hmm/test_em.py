import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.hmm.em import baum_welch, fit, recognise, recognise_all
from gestured.hmm.inference import prior_path
from gestured.hmm.theta_search import likelihood_surface
from tests.hmm.examples import gesture_chain, linear, neural, reaches

UNREGULARISED = {"floor": 0.0, "shrink": 0.0, "prior": 0.0, "decay": 0.0}


def sampled(chain, count, rng):
    thetas = rng.uniform(-1, 1, (count, len(chain.bounds)))
    paths = [prior_path(chain.dynamics, 30, rng) for _ in thetas]
    return [chain.emissions.sample(*pair, rng) for pair in zip(paths, thetas, strict=True)], thetas


def mean_error(chain, sequences, thetas):
    return np.abs([found.theta for found in recognise_all(chain, sequences)] - thetas).mean()


@pytest.mark.parametrize("topology", ["left-to-right", "general"])
@pytest.mark.parametrize("kind", ["linear", "neural", "categorical"])
@pytest.mark.parametrize("seed", range(3))
def test_without_regularisation_the_likelihood_never_falls(kind, topology, seed):
    sequences, angles = reaches(20, seed, noise=0.05, widest_deg=90)
    thetas = None if kind == "categorical" else angles[:, None]
    options = {"kind": kind, "topology": topology, "hidden": 3, "tolerance": 0.0, "iterations": 25}
    _, history, _ = baum_welch(sequences, thetas, states=4, **options, **UNREGULARISED)
    assert np.diff(history).min() > -1e-6
    assert history[-1] > history[0] + 1


def test_a_linear_model_is_recovered_from_its_own_samples():
    rng = np.random.default_rng(0)
    true = gesture_chain(linear(rng))
    found = fit(*sampled(true, 400, rng), states=4, tolerance=1e-6, **UNREGULARISED)
    np.testing.assert_allclose(found.emissions.means, true.emissions.means, atol=0.03)
    np.testing.assert_allclose(found.emissions.slopes, true.emissions.slopes, atol=0.05)
    np.testing.assert_allclose(found.emissions.covariances, true.emissions.covariances, atol=0.015)
    np.testing.assert_allclose(found.transitions, true.transitions, atol=0.04)


def test_a_neural_models_means_are_recovered_from_its_own_samples():
    rng = np.random.default_rng(1)
    true = gesture_chain(neural(rng))
    sequences, thetas = sampled(true, 300, rng)
    means = {
        kind: fit(sequences, thetas, states=4, kind=kind, hidden=10, tolerance=1e-5).emissions.means_at(
            thetas
        )
        for kind in ("neural", "linear")
    }
    errors = {kind: np.abs(found - true.emissions.means_at(thetas)).mean() for kind, found in means.items()}
    assert errors["neural"] < 0.02 < errors["linear"] / 3


@pytest.mark.parametrize("emissions", [linear, neural])
def test_recognition_finds_the_top_of_the_surface_even_beyond_the_bounds(emissions):
    rng = np.random.default_rng(2)
    chain = gesture_chain(emissions(rng))
    for theta in rng.uniform(-1.5, 1.5, (10, 2)):
        x = chain.emissions.sample(prior_path(chain.dynamics, 30, rng), theta, rng)
        found, surface = recognise(chain, x), likelihood_surface(chain, x, 41)
        assert found.log_likelihood >= surface.log_likelihoods.max() - 1e-6
        peak = np.unravel_index(surface.log_likelihoods.argmax(), (41, 41))
        np.testing.assert_allclose(found.theta, surface.axes[[0, 1], peak], atol=0.1)
        assert np.abs(found.theta).max() <= 1


@pytest.mark.parametrize("seed", range(4))
def test_the_covariance_of_theta_is_right_when_the_model_is(seed):
    """It takes the alignment as known, so the states lie far enough apart for no θ to confuse them."""
    rng = np.random.default_rng(seed)
    chain = gesture_chain(linear(rng, spread=30))
    sequences, thetas = sampled(chain, 500, rng)
    found = recognise_all(chain, sequences)
    z = ([one.theta for one in found] - thetas) / np.sqrt([np.diag(one.theta_covariance) for one in found])
    np.testing.assert_allclose(z.std(axis=0), 1, atol=0.1)


@pytest.mark.parametrize("kind", ["linear", "neural"])
def test_recognising_together_equals_recognising_one_by_one(kind):
    sequences, angles = reaches(12)
    chain = fit(sequences, angles[:, None], states=5, kind=kind)
    for together, x in zip(recognise_all(chain, sequences), sequences, strict=True):
        for ours, alone in zip(together, recognise(chain, x), strict=True):
            np.testing.assert_allclose(ours, alone, atol=1e-6)


def test_a_neural_model_follows_a_curve_that_a_linear_one_cannot():
    sequences, angles = reaches(60, widest_deg=150)
    errors = {
        kind: mean_error(
            fit(sequences[:40], angles[:40, None], states=6, kind=kind), sequences[40:], angles[40:, None]
        )
        for kind in ("linear", "neural")
    }
    assert errors["neural"] < 1.5 < errors["linear"] / 5


@pytest.mark.parametrize("kind", ["linear", "neural"])
@pytest.mark.parametrize(("theta_unit", "feature_unit"), [(1e3, 1e3), (1e-6, 1e4), (1e6, 1e-5)])
def test_units_and_origins_do_not_change_the_answer(kind, theta_unit, feature_unit):
    sequences, angles = reaches(15)
    moved = [(x + 100) * feature_unit for x in sequences]
    options = {"states": 5, "kind": kind, "iterations": 8, "tolerance": 0.0}
    plain = recognise(fit(sequences, angles[:, None], **options), sequences[0])
    scaled = recognise(fit(moved, (angles[:, None] + 1000) * theta_unit, **options), moved[0])
    np.testing.assert_allclose(scaled.theta / theta_unit - 1000, plain.theta, atol=1e-2)


@given(
    kind=st.sampled_from(["linear", "neural", "categorical"]),
    topology=st.sampled_from(["left-to-right", "general"]),
    examples=st.integers(1, 4),
    states=st.integers(1, 6),
    spare_frames=st.integers(0, 8),
    columns=st.lists(st.sampled_from(["noise", "constant", "zero", "ramp"]), min_size=1, max_size=4),
    parameters=st.lists(st.sampled_from(["noise", "constant", "zero", "ramp"]), min_size=1, max_size=3),
)
@pytest.mark.filterwarnings("error")
def test_degenerate_data_gives_a_sound_model(
    kind, topology, examples, states, spare_frames, columns, parameters
):
    rng = np.random.default_rng(0)

    def table(names, rows):
        made = {"noise": rng.normal(size=rows), "constant": np.full(rows, 0.1), "zero": np.zeros(rows)}
        return np.column_stack([made.get(name, np.arange(rows)) for name in names])

    sequences = [table(columns, states + spare_frames) for _ in range(examples)]
    thetas = None if kind == "categorical" else table(parameters, examples)
    chain = fit(sequences, thetas, states=states, kind=kind, topology=topology)
    for found in recognise_all(chain, [sequences[0], rng.normal(0, 100, (20, len(columns)))]):
        assert all(np.isfinite(part).all() for part in found)
        np.testing.assert_allclose(found.posteriors.sum(axis=1), 1)


@pytest.mark.parametrize("kind", ["linear", "neural"])
def test_a_theta_that_never_varies_is_reported_as_it_was_and_spares_the_others(kind):
    sequences, angles = reaches(20)
    chain = fit(sequences, np.column_stack([angles, np.full(20, 0.7)]), states=6, kind=kind)
    found = recognise(chain, sequences[0])
    assert found.theta == pytest.approx([angles[0], 0.7], abs=1)
    assert (found.theta[1], found.theta_covariance[1, 1]) == (0.7, 0)


def test_a_sequence_too_short_to_finish_scores_minus_infinity_without_nan():
    sequences, angles = reaches(10)
    found = recognise(fit(sequences, angles[:, None], states=6), sequences[0][:5])
    assert found.log_likelihood == -np.inf
    assert all(np.isfinite(part).all() for part in found[1:])


NOISE = np.random.default_rng(0).normal(size=(10, 2))


@pytest.mark.parametrize(
    ("sequences", "options", "message"),
    [
        ([NOISE, NOISE[:2]], {}, "sequence 1 has 2 frames, too few to pass through 3 states"),
        ([], {}, "no sequences"),
        ([NOISE, NOISE[:0]], {}, "sequence 1 is empty"),
        ([NOISE, NOISE[:, :1]], {}, r"sequence 1 has shape \(10, 1\), expected \(T, 2\)"),
        ([NOISE + np.array([0, np.inf])], {}, r"sequence 0 holds inf at \[0, 1\]"),
        ([NOISE * [1, np.nan]], {}, "feature 1 is missing in every frame"),
        ([NOISE], {"thetas": [[1], [2]]}, r"thetas has shape \(2, 1\), expected \(1, d\)"),
        ([NOISE * [1, 0]], {"floor": 0.0}, "feature is constant"),
        ([NOISE], {"floor": [1, 1, 1]}, "floor has shape"),
        ([NOISE], {"shrink": 2}, "shrink"),
        ([NOISE], {"margin": -1}, "margin"),
        ([NOISE], {"topology": "ergodic"}, "topology must be"),
        ([NOISE], {"kind": "neural"}, "needs a parameter"),
        ([NOISE], {"kind": "categorical", "thetas": [[1]]}, "has no parameters"),
        ([NOISE[:, :1]], {"kind": "symbols"}, "is not a symbol"),
    ],
)
def test_unusable_data_is_refused_with_its_cause(sequences, options, message):
    with pytest.raises(InputError, match=message):
        fit(sequences, states=3, **options)


def test_training_does_not_load_scikit_learn():
    code = "import sys, gestured.hmm.background, gestured.hmm.selection; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
