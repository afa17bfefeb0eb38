import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.motion.body import POINTS, ROW
from gestured.motion.feature_names import Feature
from gestured.motion.features import ROWS_PER_FRAME, FeatureStream, measure
from gestured.motion.recording import Recording
from gestured.motion.strokes import Activity, Span, without_returns

WRIST = ROW["right_wrist"]


def moving(t, x):
    points = np.full((len(t), len(POINTS), 3), np.nan)
    points[:, WRIST] = np.outer(x, [1, 0, 0]) + np.array([0, 1, 0])
    return Recording(np.asarray(t, float), points)


def arm(scale):
    """A right arm held straight ahead, half a metre long at scale 1."""
    points = np.full((10, len(POINTS), 3), np.nan)
    for name, place in {"shoulder": 0, "elbow": -0.3, "wrist": -0.5}.items():
        points[:, ROW[f"right_{name}"]] = (1, 2, 3 + scale * place)
    points[:, ROW["head"]] = (1 - 0.5 * scale, 2, 3)
    return Recording(np.arange(10) / 30, points)


@pytest.mark.parametrize("rate_hz", [6, 15, 30, 47, 240])
def test_any_rate_gives_the_same_rows(rate_hz):
    t = np.arange(2 * rate_hz + 1) / rate_hz
    rows, ticks = measure(moving(t, 0.5 * t), ["right_wrist.x", "right_wrist.vx"])
    np.testing.assert_allclose(ticks, np.arange(61) / 30, atol=0.0021)
    np.testing.assert_allclose(rows[:, 0], 0.5 * ticks, atol=0.002)
    np.testing.assert_allclose(rows[15:, 1], 0.5, atol=0.001)


@pytest.mark.parametrize("scale", [0.6, 1.0])
def test_offsets_from_a_shoulder_are_in_arm_lengths(scale):
    names = [f"right_wrist-{rest}" for rest in ("right_shoulder.z", "head.azimuth", "head.distance")]
    rows, _ = measure(arm(scale), names)
    np.testing.assert_allclose(rows[-1], [-1, np.pi / 4, scale * np.sqrt(0.5)], rtol=1e-5)


def test_a_short_gap_is_bridged_without_a_spike_and_a_long_one_is_not():
    t = np.arange(120) / 30
    recording = moving(t, t)
    recording.points[20:26] = recording.points[60:80] = np.nan
    rows, _ = measure(recording, ["right_wrist.vx"])
    np.testing.assert_allclose(rows[10:60], 1, atol=0.01)
    assert np.isnan(rows[72:80]).all()
    np.testing.assert_allclose(rows[90:], 1, atol=0.01)


@pytest.mark.parametrize("jump_s", [-100, 100])
def test_a_clock_that_jumps_gives_one_empty_row(jump_s):
    t = np.arange(20) / 30 + jump_s * (np.arange(20) >= 10)
    rows, _ = measure(moving(t, np.arange(20) >= 10), ["right_wrist.vx"])
    assert np.flatnonzero(np.isnan(rows)).tolist() == [10]
    assert np.nanmax(np.abs(rows)) == 0


@given(st.lists(st.floats(allow_nan=True) | st.floats(0, 1), max_size=30))
def test_no_clock_overruns_the_room_for_a_frame(times):
    stream, points = FeatureStream(["right_wrist.x"]), np.zeros((1, len(POINTS), 3))
    rows, stamps = np.empty((100, 1), np.float32), np.empty((100, 3))
    for t in times:
        assert 0 <= stream.push(np.array([t]), points, rows, stamps, 0) <= ROWS_PER_FRAME


def test_points_of_the_wrong_shape_are_refused():
    with pytest.raises(InputError, match=r"\(3, 47, 3\) is needed"):
        measure(Recording(np.arange(3.0), np.zeros((3, 2, 3))), ["head.x"])


@pytest.mark.parametrize("name", ["", "head", "nose.x", "head.w", "head-nose.x", "-head.x"])
def test_an_unknown_feature_is_refused(name):
    with pytest.raises(InputError, match="not a feature"):
        Feature.parse(name)


def test_still_time_is_trimmed_from_a_stroke():
    t = np.arange(150) / 30
    activity = Activity(moving(t, np.interp(t, [2, 3], [0, 1])))
    np.testing.assert_allclose(activity.t[list(activity.trim(0, 149))], [2, 3], atol=0.11)


def test_a_return_that_other_strokes_lack_is_cut():
    t = np.arange(240) / 30
    activity = Activity(moving(t, np.interp(t, [1, 2, 4, 5, 6], [0, 1, 1, 2, 1])))
    strokes = without_returns([Span(activity, *activity.rows(*span)) for span in ((1, 2), (4, 6))])
    np.testing.assert_allclose(activity.t[[stroke[1:] for stroke in strokes]], [[1, 2], [4, 5]], atol=0.07)
