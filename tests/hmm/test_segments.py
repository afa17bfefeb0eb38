"""From labels to arrays, and from a chain fitted to them to a gesture that the daemon's recogniser runs."""

from dataclasses import replace

import numpy as np
import pytest

import gestured
from gestured import CategoricalHMM, HMMClassifier, InputError, LinearHMM, read_segments, read_strokes
from gestured.motion.labels import Label
from tests.performances import acted, without

SIZES = [{"size_m": size} for size in (0.3, 0.9, 0.5, 0.7, 0.4, 0.8, 0.6, 1.0)]
TAKE = acted("size", SIZES, subject="ann")


@pytest.fixture(scope="module")
def strokes():
    return read_strokes([TAKE], "size")


def test_one_call_gives_every_label_as_an_array_with_its_gaps(tmp_path):
    first = TAKE.labels[0]
    takes = [
        replace(without(TAKE, "left_wrist", start=first.start - 1, end=first.start + 0.3), name="a.csv"),
        replace(acted("wave", 4, subject="bo"), name="b.csv"),
    ]
    for take in takes:
        gestured.write_recording(tmp_path / take.name, take.recording)
    gestured.write_labels(tmp_path / "labels.csv", takes)
    found = read_segments(tmp_path / "labels.csv")
    assert found.gestures.tolist() == ["size"] * 8 + ["wave"] * 4
    assert found.subjects.tolist() == ["ann"] * 8 + ["bo"] * 4
    np.testing.assert_array_equal(found.thetas[:, 0], [size["size_m"] for size in SIZES] + [np.nan] * 4)
    assert [len(x) for x in found.X] == pytest.approx(
        [30 * (x.end - x.start) + 1 for x in found.labels], abs=1
    )
    assert np.isnan(found.X[0][0]).tolist() == [name.startswith("left") for name in found.features]
    classifier = HMMClassifier(LinearHMM(4)).fit(found.X[::2], found.gestures[::2], found.thetas[::2])
    assert classifier.score(found.X[1::2], found.gestures[1::2]) == 1


def test_named_features_are_measured():
    found = read_segments([TAKE], "size", features=["left_wrist-right_wrist.distance"])
    np.testing.assert_allclose([x[-1] for x in found.X], found.thetas, atol=0.06)


def test_a_moment_has_no_segment():
    with pytest.raises(InputError, match="read_strokes finds the extent"):
        read_segments([replace(TAKE, labels=(Label("size", 2, 2),))])


def test_a_chain_fitted_in_python_is_saved_as_a_gesture_that_fires(strokes, tmp_path):
    fitted = LinearHMM(7).fit(strokes.X, strokes.thetas)
    gestured.save_models({"span": strokes.gesture(fitted)}, tmp_path)
    models = gestured.load_models(tmp_path)
    saved = models["span"].variants[0].chain
    np.testing.assert_allclose(saved.emissions.slopes, fitted.chain_.emissions.slopes, rtol=1e-4, atol=1e-7)
    unseen = [replace(acted("size", SIZES, seed=seed), name=str(seed)) for seed in (1, 2, 3)]
    ours = gestured.evaluate(unseen, {"size": models["span"]}).as_json()["gestures"]["size"]
    assert ours["hits"] > ours["labels"] / 2
    assert ours["false_alarms"] == 0
    assert ours["theta_error"]["size_m"]["mean"] < 0.02


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda X, thetas: LinearHMM(4), "give a fitted"),
        (lambda X, thetas: LinearHMM(4).fit(X), "and 0 parameters"),
        (lambda X, thetas: LinearHMM(4).fit(X, 100 * thetas), "in their order and unit"),
        (lambda X, thetas: LinearHMM(3, topology="general").fit(X, thetas), "left-to-right"),
        (lambda X, thetas: CategoricalHMM(3).fit([x[:, :3] for x in X]), "cannot run a CategoricalHMM"),
    ],
)
def test_a_chain_that_the_daemon_would_misread_is_refused(strokes, fit, message):
    with pytest.raises(InputError, match=message):
        strokes.gesture(fit(strokes.X, strokes.thetas))
