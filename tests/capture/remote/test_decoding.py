import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.capture.remote.decoding import FrameDecoder
from gestured.errors import InputError
from gestured.motion.body import POINTS, ROW


def decode(decoder=None, **body):
    return (decoder or FrameDecoder()).decode(json.dumps(body).encode(), arrived_s=7.0)


def test_points_alone_make_a_frame_timed_by_its_arrival():
    frame = decode(points={"head": [0, 1.6, 0.1], "left_knee": [0, 0.5, 0]})
    assert frame.t == 7.0
    assert frame.points[ROW["head"]].tolist() == [0, 1.6, 0.1]
    assert np.isfinite(frame.points).sum() == 3


def test_two_coordinates_are_a_flat_point_in_any_unit():
    points = decode(t=1, points={"head": [320, 40], "left_wrist": [900, 700]}).points
    assert points[ROW["head"], :2].tolist() == [320, 40]
    assert np.isnan(points[:, 2]).all()


@pytest.mark.parametrize("position", [None, [0, None, 0], [0, float("nan"), 0], [float("inf"), 0, 0]])
def test_each_way_to_say_untracked_leaves_the_whole_point_missing(position):
    assert np.isnan(decode(t=1, points={"head": position}).points).all()


def test_person_changes_with_the_publishers_person_or_run():
    decoder = FrameDecoder()
    said = [("a", 1), ("a", 1), ("a", 2), ("b", 2)]
    assert [decode(decoder, points={}, run=run, person=person).person for run, person in said] == [0, 0, 1, 2]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"t": 1}, "points: Field required"),
        ({"t": float("nan"), "points": {}}, "t: .*finite"),
        ({"t": 1e30, "points": {}}, "too large"),
        ({"v": 2, "points": {}}, "v: "),
        ({"points": {"head": [1]}}, "at least 2"),
        ({"points": {"head": ["1", "2", "3"]}}, "number"),
        ({"points": {"RightHand": [1, 2, 3]}}, "wrist"),
        ({"points": {}, "padding": "x" * 70_000}, "64 kB"),
    ],
)
def test_unusable_frame_is_refused_with_the_cause(body, cause):
    with pytest.raises(InputError, match=cause):
        decode(**body)


def test_deep_nesting_is_refused():
    with pytest.raises(InputError):
        FrameDecoder().decode(b'{"points": {}, "x":' + b"[" * 30_000, 0.0)


scalars = st.none() | st.floats() | st.integers() | st.text(max_size=3)
positions = scalars | st.lists(scalars, max_size=4) | st.lists(st.floats(), min_size=2, max_size=3)
bodies = st.fixed_dictionaries(
    {"points": st.dictionaries(st.sampled_from(POINTS), positions, max_size=3)}, optional={"t": scalars}
)


@given(st.binary() | bodies.map(lambda body: json.dumps(body).encode()))
def test_any_message_gives_a_sound_frame_or_a_refusal(body):
    try:
        frame = FrameDecoder().decode(body, 0.0)
    except InputError:
        return
    assert np.isfinite(frame.t)
    assert not np.isinf(frame.points).any()
