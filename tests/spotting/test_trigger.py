import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gestured.spotting.trigger import LEADER, NOBODY, WINNER, Trigger

QUIET = [-9.0]


def decide(*logits, rearm_rows=8, length=20, pieces=1, under_way=None, thresholds=0):
    """Each of `logits` is one variant's, row by row."""
    fire = np.array(logits, np.float32).T
    led = np.full_like(fire, -9) if under_way is None else np.array(under_way, np.float32).T
    predictions = np.stack([fire, led, np.full_like(fire, length)], axis=2)
    trigger, decisions = Trigger([rearm_rows] * len(logits)), np.empty((len(fire), 2), np.int64)
    trigger.thresholds[:] = thresholds
    for part, out in zip(np.array_split(predictions, pieces), np.array_split(decisions, pieces), strict=True):
        trigger.push(np.ascontiguousarray(part), out)
    return decisions


def fired(*logits, **options):
    return [(row, who) for row, who in enumerate(decide(*logits, **options)[:, WINNER]) if who != NOBODY]


def test_one_row_over_the_threshold_is_not_enough():
    assert fired([-9, 9, -9, 9, -9]) == []


def test_it_fires_when_it_is_sure_or_has_stopped_climbing():
    assert fired([1, 3, 4, 5]) == [(1, 0)]
    assert fired([0.2, 0.8, 1.4, 1.45, 2]) == [(3, 0)]


def test_it_fires_again_only_after_staying_under_the_threshold():
    assert fired([3] * 30 + QUIET * 7 + [3] * 5) == [(1, 0)]
    assert fired([3] * 30 + QUIET * 8 + [3] * 5) == [(1, 0), (39, 0)]


def test_the_surest_rival_wins_and_spends_the_others():
    assert fired([3] * 40, [4] * 40) == [(1, 1)]


def test_a_stroke_that_was_half_over_at_the_last_gesture_is_the_same_movement():
    first, second = [3, 3] + QUIET * 18, QUIET * 16 + [3] * 4
    assert fired(first, second, length=40) == [(1, 0)]
    assert fired(first, second, length=20) == [(1, 0), (17, 1)]


def test_an_arm_swung_to_and_fro_fires_once():
    to, fro = ([3, 3] + QUIET * 22) * 3, (QUIET * 12 + [3, 3] + QUIET * 10) * 3
    assert fired(to, fro) == [(1, 0)]
    assert fired(to) == [(1, 0), (25, 0), (49, 0)]


def test_a_variant_that_is_switched_off_neither_fires_nor_leads_nor_blocks():
    decisions = decide([9] * 3, [3] * 3, under_way=[[9] * 3, [1] * 3], thresholds=[np.inf, 0])
    assert decisions[:, WINNER].tolist() == [NOBODY, 1, NOBODY]
    assert decisions[:, LEADER].tolist() == [1, 1, NOBODY]


@given(st.integers(0, 1000), st.integers(2, 40))
def test_however_the_rows_are_split_gestures_keep_apart(seed, pieces):
    logits = np.random.default_rng(seed).normal(-5, 3, (3, 200)).repeat(2, axis=1)
    rows = [row for row, _ in fired(*logits, rearm_rows=1)]
    assert fired(*logits, rearm_rows=1, pieces=pieces) == fired(*logits, rearm_rows=1)
    assert np.diff(rows).min() >= 15
