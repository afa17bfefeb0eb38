import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.evaluation.pairing import pair
from gestured.motion.labels import Label
from tests.evaluation.made_up import detection


@pytest.mark.parametrize(
    ("start", "end", "t", "hit"),
    [
        (1.0, 2.0, 0.99, False),
        (1.0, 2.0, 1.0, True),
        (1.0, 2.0, 2.5, True),
        (1.0, 2.0, 2.51, False),
        (2.0, 2.0, 1.49, False),
        (2.0, 2.0, 1.5, True),
        (2.0, 2.0, 2.5, True),
        (0.0, 0.18, 0.68, True),
    ],
)
def test_the_tolerance_follows_a_span_and_surrounds_an_instant(start, end, t, hit):
    pairing = pair([Label("wave", start, end)], [detection("wave", t)])
    assert list(map(len, pairing)) == ([1, 0, 0] if hit else [0, 1, 1])


def test_a_repeat_and_another_gesture_are_false_alarms():
    label, other, first, repeat = (
        Label("wave", 1, 2),
        detection("nod", 1.1),
        detection("wave", 1.5),
        detection("wave", 2),
    )
    assert pair([label], [repeat, other, first]) == ([(label, first)], [], [other, repeat])


def test_one_detection_answers_only_one_of_two_overlapping_labels():
    early, late, found = Label("wave", 1, 2), Label("wave", 2, 3), detection("wave", 2.2)
    assert pair([late, early], [found]) == ([(early, found)], [late], [])


@given(
    st.lists(
        st.builds(
            lambda g, at, span: Label(g, at, at + span),
            st.sampled_from("ab"),
            st.integers(0, 20),
            st.integers(0, 3),
        )
    ),
    st.lists(st.builds(detection, st.sampled_from("ab"), st.integers(0, 24))),
    st.integers(0, 2),
)
def test_pairing_agrees_with_a_plain_search(labels, detections, tolerance):
    free, hits = sorted(detections, key=lambda d: d.t), []
    for label in sorted(labels, key=lambda label: (label.start, label.end)):
        first = label.start - tolerance * (label.start == label.end)
        found = [d for d in free if d.gesture == label.gesture and first <= d.t <= label.end + tolerance]
        if found:
            hits.append((label, found[0]))
            free.remove(found[0])
    pairing = pair(labels, detections, tolerance)
    assert (pairing.hits, len(pairing.false_alarms), len(pairing.misses)) == (
        hits,
        len(free),
        len(labels) - len(hits),
    )
