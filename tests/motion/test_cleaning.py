import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.motion.body import POINTS, ROW
from gestured.motion.features import measure
from gestured.motion.recording import Recording

WRIST, TIP = ROW["right_wrist"], ROW["right_index"]
PLACE = [f"right_wrist.{axis}" for axis in "xyz"]


def reach(rate_hz=30, seconds=4):
    """A hand that rests, reaches 60 cm in a second, and rests again."""
    t = np.arange(seconds * rate_hz) / rate_hz
    share = np.clip(t - 1.5, 0, 1)[:, None]
    points = np.full((len(t), len(POINTS), 3), np.nan)
    points[:, WRIST] = (0.2, 0.9, -0.1) + share**2 * (3 - 2 * share) * (0.1, 0.45, -0.4)
    points[:, TIP] = points[:, WRIST] + (0.0, 0.05, -0.15)
    return Recording(t, points)


def worst_error(recording, truth):
    return np.abs(measure(recording, PLACE)[0] - truth.points[:, WRIST]).max()


def test_a_clean_tracker_passes_unchanged():
    assert worst_error(reach(), reach()) < 1e-6


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("placeholder", [0, -1, -9999])
def test_a_placeholder_is_a_missing_point(placeholder, flat):
    marked, empty = reach(), reach()
    marked.points[5::7, WRIST] = marked.points[80:100, WRIST] = placeholder
    empty.points[5::7, WRIST] = empty.points[80:100, WRIST] = np.nan
    if flat:
        marked.points[:, :, 2] = empty.points[:, :, 2] = np.nan
    np.testing.assert_array_equal(measure(marked, PLACE)[0], measure(empty, PLACE)[0])


def test_a_point_that_is_the_origin_is_no_placeholder():
    t, points = reach().t, reach().points
    rows, _ = measure(Recording(t, points - points[:, WRIST, None]), ["right_index-right_wrist.z"])
    np.testing.assert_allclose(rows, -0.15, atol=1e-6)


@given(frame=st.integers(5, 119), axis=st.integers(0, 2), metres=st.sampled_from([-5, -0.3, 0.3, 1]))
def test_a_spike_is_dropped_wherever_it_comes(frame, axis, metres):
    spiked = reach()
    spiked.points[frame, WRIST, axis] += metres
    assert worst_error(spiked, reach()) < 0.025  # The point stands still for that frame.


def test_a_point_that_really_jumps_is_followed_within_a_few_frames():
    moved = reach()
    moved.points[20:] += 0.3
    rows, _ = measure(moved, PLACE)
    np.testing.assert_allclose(rows[30:], moved.points[30:, WRIST], atol=0.005)


@pytest.mark.parametrize("stuck_at", [0, 55])
def test_a_fingertip_that_sticks_is_missing_from_soon_after(stuck_at):
    stuck = reach()
    stuck.points[stuck_at:, TIP] = stuck.points[stuck_at, TIP]
    rows, _ = measure(stuck, ["right_index.y"])
    assert np.isfinite(rows[:45]).all()
    assert np.isnan(rows[60:]).all()


@pytest.mark.parametrize("apart_s", [0, 0.001])
def test_timestamps_in_bunches_give_the_true_speed(apart_s):
    t = np.arange(120) / 30
    points = np.full((120, len(POINTS), 3), np.nan)
    points[:, WRIST] = np.outer(t, (0.5, 0, 0)) + 1
    arrivals = np.repeat(t[2::3], 3) + np.tile(np.arange(3) * apart_s, 40)
    rows, _ = measure(Recording(arrivals, points), ["right_wrist.vx"])
    np.testing.assert_allclose(rows[45:], 0.5, rtol=0.08)


@pytest.mark.parametrize("rate_hz", [15, 30, 120])
def test_noise_is_measured_and_damped_in_a_resting_hand(rate_hz):
    rough = reach(rate_hz, seconds=30)
    rough.points[:] += np.random.default_rng(0).normal(0, (0.02, 0.02, 0.05), rough.points.shape)
    rows, _ = measure(rough, ["right_wrist.noise", "right_wrist.depth_noise", "right_wrist.x"])
    np.testing.assert_allclose(rows[120:, :2].mean(axis=0), (0.02, 0.03), rtol=0.2)
    assert (
        rows[120:, 2].std()
        < rough.points[4 * rate_hz :, WRIST, 0].std() * {15: 0.9, 30: 0.7, 120: 0.45}[rate_hz]
    )


@given(st.integers(1, 9))
def test_rows_do_not_depend_on_where_the_file_begins(dropped):
    whole = reach(25)
    rows, ticks = measure(whole, PLACE)
    later, later_ticks = measure(Recording(whole.t[dropped:], whole.points[dropped:]), PLACE)
    np.testing.assert_array_equal(later_ticks[-60:], ticks[-60:])
    np.testing.assert_allclose(later[-60:], rows[-60:], atol=1e-6)
