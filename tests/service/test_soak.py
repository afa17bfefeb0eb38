from scripts.soak import drifts, soak


def test_nothing_drifts_over_two_simulated_hours():
    _, early, *_, last = soak(periods=4, passes=3, take_s=600)
    assert last.hours > 2
    assert last.hits > 0.8 * last.labels
    assert drifts(early, last) == []
