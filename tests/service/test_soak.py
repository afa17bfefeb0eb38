from scripts.soak import drifts, soak


def test_nothing_drifts_over_ten_simulated_hours():
    _, early, *_, last = soak(periods=5, passes=12, take_s=600)
    assert last.hours > 10
    assert last.hits > 0.8 * last.labels
    assert drifts(early, last) == []
