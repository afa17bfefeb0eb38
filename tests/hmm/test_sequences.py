"""However sequences are written, the answer is that of plain arrays, or a refusal."""

import numpy as np
import pandas as pd
import pytest
from hmmlearn.hmm import GaussianHMM

from gestured import CategoricalHMM, HMMClassifier, InputError, LinearHMM
from tests.hmm.examples import reaches

X, ANGLES = reaches(12)
JOINED, LENGTHS = np.concatenate(X), [len(x) for x in X]
TABLES = [pd.DataFrame(x, columns=["across", "ahead"]) for x in X]


@pytest.fixture(scope="module")
def plain():
    return LinearHMM(3, topology="general").fit(X)


@pytest.mark.parametrize("features", [1, 2])
def test_a_nested_list_is_one_sequence(features):
    x = X[0][:, :features]
    model = LinearHMM(2).fit(x)
    for written in (x.tolist(), tuple(map(tuple, x))):
        assert model.score(written) == LinearHMM(2).fit(written).score(x) == model.score(x)
    assert model.score(list(x)) == model.score(x)


def test_rows_are_sequences_where_they_cannot_be_frames():
    rows = [x[:20, 0].tolist() for x in X]
    model = LinearHMM(2).fit(rows, ANGLES)
    assert model.n_features_in_ == 1
    np.testing.assert_array_equal(model.predict(rows), model.predict(np.array(rows)[..., None]))
    assert (
        CategoricalHMM(2, observes="symbols").fit([[0, 0, 1], [0, 1, 1]]).score_samples([[0, 1, 1]] * 2).size
        == 2
    )
    labels = ["left" if angle < 0 else "right" for angle in ANGLES]
    assert len(HMMClassifier(LinearHMM(2)).fit(rows, labels).predict(rows)) == len(rows)


def test_lengths_mean_what_they_do_to_hmmlearn(plain):
    chain, peer = plain.chain_, GaussianHMM(3, "full")
    peer.startprob_, peer.transmat_ = chain.start, chain.transitions
    peer.means_, peer.covars_ = chain.emissions.means, chain.emissions.covariances
    assert plain.score(JOINED, LENGTHS) == pytest.approx(peer.score(JOINED, LENGTHS), rel=1e-9)
    assert plain.score(JOINED, lengths=LENGTHS) == plain.score(X) != plain.score(JOINED)
    for ours, theirs in zip(plain.decode(JOINED, LENGTHS), peer.decode(JOINED, LENGTHS), strict=True):
        np.testing.assert_allclose(ours, theirs)
    np.testing.assert_allclose(plain.smooth(JOINED, LENGTHS), peer.predict_proba(JOINED, LENGTHS), atol=1e-8)
    assert LinearHMM(3, topology="general").fit(JOINED, LENGTHS).history_ == plain.history_


def test_lengths_go_with_theta_and_with_positions():
    model = LinearHMM(4).fit(JOINED, ANGLES, lengths=LENGTHS)
    np.testing.assert_array_equal(model.predict(JOINED, LENGTHS), LinearHMM(4).fit(X, ANGLES).predict(X))
    assert model.score(JOINED, LENGTHS) == model.score(X)
    assert model.score(X[0], [len(X[0])]) == model.score(X[0], float(len(X[0])))
    assert CategoricalHMM(3).fit(JOINED, LENGTHS).history_ == CategoricalHMM(3).fit(X).history_


def test_what_is_neither_theta_nor_lengths_is_refused(plain):
    with pytest.raises(InputError, match="must be lengths"):
        plain.score(JOINED, LENGTHS[1:])
    with pytest.raises(InputError, match=f"add up to the {len(JOINED)} frames"):
        plain.score(JOINED, lengths=LENGTHS[1:])
    with pytest.raises(InputError, match="could be θ or lengths"):
        LinearHMM(2).fit(X, np.c_[ANGLES, ANGLES**2]).score(JOINED[:30], [10, 20])


def test_columns_are_taken_by_name():
    swapped = [table[["ahead", "across"]] for table in TABLES]
    thetas = pd.DataFrame({"angle": ANGLES, "square": ANGLES**2})
    model = LinearHMM(4).fit(TABLES[:6] + swapped[6:], thetas)
    assert model.feature_names_in_.tolist() == ["across", "ahead"]
    np.testing.assert_array_equal(model.predict(swapped), LinearHMM(4).fit(X, thetas.to_numpy()).predict(X))
    np.testing.assert_array_equal(model.predict(pd.concat(swapped), LENGTHS), model.predict(X))
    assert model.score(swapped, thetas[["square", "angle"]]) == model.score(X, thetas.to_numpy())
    assert model.decode(swapped[0], thetas.iloc[0, ::-1])[0] == model.decode(X[0], thetas.to_numpy()[0])[0]
    with pytest.raises(InputError, match="has the columns across, up, but the model's are across, ahead"):
        model.predict(TABLES[0].rename(columns={"ahead": "up"}))


def test_every_class_takes_columns_in_one_order():
    labels = ["out", "back"] * 6
    tables = [table if k % 2 else table[["ahead", "across"]] for k, table in enumerate(TABLES)]
    by_name = HMMClassifier(LinearHMM(3)).fit(tables, labels).log_likelihoods(TABLES)
    flipped = [x[:, ::-1] for x in X]
    np.testing.assert_array_equal(
        by_name, HMMClassifier(LinearHMM(3)).fit(flipped, labels).log_likelihoods(flipped)
    )


def test_every_way_to_write_a_missing_value_is_one(plain):
    gap = np.arange(X[0].size).reshape(X[0].shape) == 9
    written = [
        np.ma.array(X[0], mask=gap),
        TABLES[0].astype("Float64").mask(gap),
        np.where(gap, None, X[0]).tolist(),
    ]
    assert {plain.score(x) for x in written} == {plain.score(np.where(gap, np.nan, X[0]))}
