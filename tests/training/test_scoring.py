import numpy as np
import pytest

from gestured.model.file import load_models
from gestured.motion.features import measure
from gestured.simulation import Tracker, perform
from gestured.spotting.evidence import build_engine
from gestured.training.samples import from_bfloat16, to_bfloat16
from gestured.training.scoring import Scorer


@pytest.mark.parametrize("count", [1, 15, 16, 17, 900])
@pytest.mark.parametrize("name", ["swipe_left", "wave"])
def test_rows_that_are_dealt_into_lanes_score_as_they_do_in_one(name, count):
    detector = load_models()[name].variants[0]
    names = detector.all_features[::-1]
    columns = {name: column for column, name in enumerate(names)}
    rows = measure(perform(0, 40, tracker=Tracker(dropout=0.02)).recording, names)[0][:count]
    rows[400:403] = np.nan
    engine, (plan,) = build_engine([detector], columns)
    scorer = Scorer(detector)
    np.testing.assert_array_equal(scorer.plan(columns), plan)
    np.testing.assert_allclose(scorer.score(rows, columns), engine.push(rows), rtol=1e-4, atol=1e-3)


def test_evidence_keeps_eight_bits_and_what_is_missing():
    rng = np.random.default_rng(0)
    values = np.r_[rng.normal(size=999) * 10.0 ** rng.integers(-9, 9, 999), 0, np.nan].astype(np.float32)
    np.testing.assert_allclose(from_bfloat16(to_bfloat16(values)), values, rtol=2**-8)
