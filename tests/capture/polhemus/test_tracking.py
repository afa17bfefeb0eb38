import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from gestured.capture.polhemus.clock import Clock
from gestured.capture.polhemus.records import Record
from gestured.capture.polhemus.settings import Settings
from gestured.capture.polhemus.tracking import Tracking
from gestured.motion.body import ROW

RIGHT, LEFT = ROW["right_wrist"], ROW["left_wrist"]


def follow(path, settings=None, rate_hz=60):
    """The frames for one sensor's reports, which are in the transmitter's axes."""
    tracking = Tracking(settings or Settings(), frozenset({1}))
    rounds = [tracking.frames([Record(1, tuple(at), 0)], i / rate_hz) for i, at in enumerate(path)]
    return np.array([frame.points for (frame,) in rounds])


def as_reported(path):
    return np.where(path[:, :1] < 0, -path, path)


def in_kiosk_axes(path):
    return np.column_stack([-path[:, 1], -path[:, 2], path[:, 0]])


def test_default_mount_faces_the_user():
    # 0.8 m out from the transmitter, 0.2 m to its right (the user's left) and 0.1 m below it.
    assert follow([(0.8, 0.2, 0.1)] * 2)[-1, RIGHT] == pytest.approx((-0.2, -0.1, 0.8))


def test_overhead_mount_looks_down():
    overhead = Settings(x_axis=(0, 0, -1), shoulders_m=(0, -0.8, 0.1))
    assert overhead.hemisphere_axis().tolist() == [0, 0, 1]
    assert follow([(0.3, 0.2, 1.0)] * 2, overhead)[-1, RIGHT] == pytest.approx((0.2, -1.0, -0.3))


def test_head_and_shoulders_stand_where_the_user_is_said_to():
    points = follow([(0.8, 0, 0)] * 2, Settings(shoulders_m=(0.1, 0.5, 1.0), shoulder_width_m=0.4))[-1]
    assert points[ROW["right_shoulder"]] == pytest.approx((0.3, 0.5, 1.0))
    assert points[ROW["left_shoulder"]] == pytest.approx((-0.1, 0.5, 1.0))
    assert points[ROW["head"]] == pytest.approx((0.1, 0.72, 1.0))
    assert np.isnan(points[LEFT]).all()


def test_shoulders_follow_a_sensor_on_the_head():
    points = follow([(1.5, -0.5, -0.7)] * 2, Settings(stations={1: "head"}))[-1]
    assert points[ROW["head"]] == pytest.approx((0.5, 0.7, 1.5))
    assert points[ROW["right_shoulder"]] == pytest.approx((0.68, 0.48, 1.5))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"stations": {"1": "right_hand"}}, "not a point"),
        ({"stations": {"1": "head", "2": "head"}}, "same point"),
        ({"x_axis": (0, 1, 0)}, "right angles"),
        ({"hemisphere": (0, 0, 0)}, "must not be"),
        ({"shoulders_m": (0, 400, 900)}, "less than"),
    ],
)
def test_impossible_settings_are_refused(table, cause):
    with pytest.raises(ValidationError, match=cause):
        Settings(**table)


def test_sensor_is_followed_out_of_the_hemisphere_and_back():
    path = np.column_stack([0.1 + 0.4 * np.cos(np.linspace(0, 2 * np.pi, 90)), [0.3] * 90, [-0.2] * 90])
    assert follow(as_reported(path))[1:, RIGHT] == pytest.approx(in_kiosk_axes(path)[1:])


def test_sensor_that_starts_outside_the_hemisphere_is_put_right_without_a_jump():
    path = np.column_stack([np.minimum(np.linspace(-0.2, 3, 200), 0.9), [0.3] * 200, [-0.2] * 200])
    wrist = follow(as_reported(path))[:, RIGHT]
    assert wrist[-1] == pytest.approx(in_kiosk_axes(path)[-1])
    assert np.nanmax(np.linalg.norm(np.diff(wrist, axis=0), axis=1)) < 0.02
    assert np.isnan(wrist[:, 0]).sum() >= 0.4 * 60


def test_damaged_value_is_missing_rather_than_wrong():
    path = np.tile((0.8, 0.2, 0.1), (10, 1))
    path[0, 0] = 12.0
    path[5, 1] += 0.254  # a tens digit
    wrist = follow(path)[:, RIGHT]
    assert np.flatnonzero(np.isnan(wrist[:, 0])).tolist() == [0, 1, 5]
    assert np.nanmax(np.abs(wrist - (-0.2, -0.1, 0.8))) < 1e-9


@pytest.mark.parametrize("rate_hz", [20, 30, 60, 240])
def test_violent_swipe_is_not_taken_for_damage(rate_hz):
    phase = np.clip(np.arange(0, 1, 1 / rate_hz) / 0.2 - 1, 0, 1)  # 0.8 m in 0.2 s: 6.3 m/s at its peak
    path = np.column_stack([phase * 0 + 0.6, 0.4 * np.cos(np.pi * phase), phase * 0])
    assert np.isfinite(follow(path, rate_hz=rate_hz)[1:, RIGHT]).all()


def test_round_is_one_frame_and_a_lost_record_leaves_its_point_missing():
    tracking = Tracking(Settings(), frozenset({1, 2, 3}))
    records = [Record(station, (0.8, station / 10, 0), 0) for station in (1, 2, 3, 1, 2, 3, 1, 3, 1, 2, 2)]
    frames = tracking.frames(records, 1.0)
    seen = [np.isfinite(frame.points[[RIGHT, LEFT], 0]).tolist() for frame in frames[1:]]
    assert seen == [[True, True], [True, False], [True, True], [False, True]]


def test_sensor_plugged_in_later_joins_the_frames():
    tracking = Tracking(Settings(), frozenset({1}))
    frames = tracking.frames([Record(station, (0.8, station / 10, 0), 0) for station in (1, 2) * 4], 1.0)
    assert np.isfinite(frames[-1].points[[RIGHT, LEFT]]).all()


@pytest.mark.parametrize("rate_hz", [60, 120, 240])
def test_bursts_from_an_adapter_get_even_times(rate_hz):
    measured = np.arange(0, 6, 1 / rate_hz)
    deliveries, counts = np.unique(np.ceil(measured / 0.016) * 0.016, return_counts=True)
    clock = Clock()
    times = np.concatenate([clock.stamp(count, now) for now, count in zip(deliveries, counts, strict=True)])
    assert np.std((times - measured)[rate_hz:]) < 0.002
    assert clock.rate_hz() == pytest.approx(rate_hz, rel=0.01)


def test_gap_in_the_records_is_a_gap_in_time():
    clock = Clock()
    for i in range(60):
        clock.stamp(1, i / 60)
    assert clock.stamp(1, 1.5) == [1.5]


coordinates = st.floats(-25, 25)
records = st.builds(Record, st.integers(1, 4), st.tuples(coordinates, coordinates, coordinates), st.just(0))


@given(st.lists(st.tuples(st.lists(records, max_size=9), st.floats(0, 5)), max_size=20))
def test_any_records_give_rising_times_and_no_infinity(deliveries):
    tracking, now, frames = Tracking(Settings(), frozenset({1, 2})), 0.0, []
    for delivered, wait_s in deliveries:
        now += wait_s
        frames += tracking.frames(delivered, now)
    assert (np.diff([frame.t for frame in frames]) > 0).all()
    assert not any(np.isinf(frame.points).any() for frame in frames)
