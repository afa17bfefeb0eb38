"""Recordings that parse but cannot be right, and odd ones that are."""

import re
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gestured.errors import InputError
from gestured.motion.body import OPPOSITE, POINTS, ROW
from gestured.motion.formats.block import BLOCK_LINES
from gestured.motion.labels_file import TakeReader
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording, stream_recording, write_recording
from gestured.simulation import Person, perform
from tests.performances import acted

TAKE = perform(3, 8, gestures=["point"], person=Person()).recording
T, POINTS_SEEN = TAKE.t, TAKE.points
FRAMES = np.arange(len(T))
FAST = perform(3, 4, gestures=["point"], person=Person(), rate_hz=1000).recording


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "take.csv"

    def stored(t=T, points=POINTS_SEEN):
        write_recording(path, Recording(t, points), overwrite=True)
        return path

    return stored


def only(*names):
    return np.where(np.isin(POINTS, names)[:, None], POINTS_SEEN, np.nan)


def moved(axes, points=POINTS_SEEN):
    """As a tracker would give them whose x, y and z are these axes of ours."""
    return np.stack([points[..., "xyz".index(a[-1])] * (-1 if "-" in a else 1) for a in axes.split(",")], -1)


def with_point_at(name, place):
    points = POINTS_SEEN.copy()
    points[:, ROW[name]] = place
    return points


def long_take(points, blocks):
    frames = np.arange(blocks * BLOCK_LINES)
    return frames / 30, points[frames % len(points)]


WRONG = {
    "one point in millimetres": ({"points": only("right_wrist") * 1000}, "millimetres"),
    "one hand in millimetres": ({"points": only("right_wrist", "right_index") * 1000}, "millimetres"),
    "frame numbers": ({"t": FRAMES * 1.0}, "count frames"),
    "whole seconds": ({"t": np.round(T)}, "rounded"),
    "hours": ({"t": T / 3600}, "frames a second is over the limit"),
    "newest first": ({"t": T[::-1]}, "out of order"),
    "shuffled": ({"t": np.random.default_rng(0).permutation(T)}, "out of order"),
    "halves swapped": ({"t": np.roll(T, 100)}, "out of order"),
    "x negated": ({"points": POINTS_SEEN * (-1, 1, 1)}, "mirrored"),
    "x negated, in 2-D": ({"points": POINTS_SEEN * (-500, 500, np.nan)}, "mirrored.*seen from behind"),
    "minutes": ({"t": T / 60}, "in minutes.*multiply t by 60"),
    "minutes, in 2-D": ({"t": T / 60, "points": POINTS_SEEN * (500, 500, np.nan)}, "in minutes"),
    "a unit of its own": ({"points": POINTS_SEEN * 10}, "no human size"),
    "y down, and no arms to show the depth": (
        {"points": only("head", "left_shoulder", "right_shoulder") * (1, -1, 1)},
        "negate y and z.*if z is behind, negate y ",
    ),
    "mirrored, in feet and frames": (
        {"t": FRAMES * 1.0, "points": POINTS_SEEN * (-1, 1, 1) / 0.3048},
        "multiply positions by 0.3048.*negate x.*divide t by 30",
    ),
    "sides swapped": ({"points": POINTS_SEEN[:, OPPOSITE]}, "mirrored"),
}
ODD = {
    "Unix time": {"t": T + 1_798_761_642},
    "a pause": {"t": T + 3600 * (FRAMES > 100)},
    "a clock set back": {"t": T - 2 * (FRAMES > 100)},
    "a clock reset": {"t": T + 1.8e9 * (FRAMES < 100)},
    "a clock that leaps and returns": {"t": T + 3600 * (abs(FRAMES - 100) < 20)},
    "repeated times": {"t": T[FRAMES // 2 * 2]},
    "2 frames a second": {"t": T * 15},
    "1,000 frames a second": {"t": FAST.t, "points": FAST.points},
    "pixels": {"points": POINTS_SEEN * (500, 500, np.nan) + 400},
    "a child": {"points": POINTS_SEEN * 0.55},
    "lying down for half of it": {
        "points": np.where((len(T) / 2 > FRAMES)[:, None, None], moved("x,-z,y"), POINTS_SEEN)
    },
    "a distant origin": {"points": POINTS_SEEN + 1500},
    "a left-hander": {"points": TAKE.mirrored().points},
    "a back turned for most of it": {
        "points": np.where((FRAMES < 190)[:, None, None], (-1, 1, -1), 1) * POINTS_SEEN
    },
    "one shoulder beyond the other": {
        "points": with_point_at("left_shoulder", POINTS_SEEN[:, ROW["right_shoulder"]] + (0.3, 0, 0))
    },
    "one point far away": {"points": with_point_at("left_wrist", 9999.0)},
    "nobody": {"points": only()},
}


@pytest.mark.parametrize("case", WRONG)
def test_an_implausible_recording_gets_its_likely_cause(stored, case):
    changes, cause = WRONG[case]
    with pytest.raises(InputError, match=f"take.csv.*{cause}"):
        read_recording(stored(**changes))


@pytest.mark.parametrize("case", ODD)
def test_an_odd_but_honest_recording_opens_in_silence(stored, caplog, case):
    expected = ODD[case].get("points", POINTS_SEEN)
    assert_allclose(read_recording(stored(**ODD[case])).points, expected, atol=1e-5)
    assert not caplog.messages


@given(st.integers(0, len(T) - 1), st.integers(0, len(T) - 1), st.integers(1, 40))
def test_rows_that_were_moved_are_noticed(stored, source, destination, count):
    moved = FRAMES[source : source + count]
    order = np.insert(np.delete(FRAMES, moved), min(destination, len(T) - len(moved)), moved)
    if (order != FRAMES).any():
        with pytest.raises(InputError, match=r"line \d+: .*out of order"):
            read_recording(stored(T[order], only("head")))


def test_two_swapped_rows_are_noticed_where_blocks_meet(stored):
    t, points = long_take(only("head"), blocks=2)
    t[[BLOCK_LINES - 1, BLOCK_LINES]] = t[[BLOCK_LINES, BLOCK_LINES - 1]]
    with pytest.raises(InputError, match=f"line {BLOCK_LINES + 2}: .*out of order"):
        read_recording(stored(t, points))


def test_no_frame_of_a_mirrored_stream_is_given_out(stored):
    pieces = stream_recording(stored(*long_take(POINTS_SEEN * (-1, 1, 1), blocks=3)))
    with pytest.raises(InputError, match="mirrored"):
        next(pieces)


def test_a_stream_that_opens_on_a_turned_back_is_cleared_when_the_person_turns_round(stored):
    t, points = long_take(only("left_shoulder", "right_shoulder"), blocks=3)
    points[: 2 * BLOCK_LINES] *= (-1, 1, -1)
    assert np.allclose(read_recording(stored(t, points)).t, t, rtol=0, atol=1e-5)


EVERY_AXES = [
    ",".join(map("".join, zip(signs, order, strict=True)))
    for order in permutations("xyz")
    for signs in product(("", "-"), repeat=3)
]


#: With x and z swapped, a point far to one side is like that of somebody who stands side-on, and is left so.
AHEAD = acted("point", [{"azimuth_deg": azimuth, "elevation_deg": 0} for azimuth in (-25, 25)]).recording


@pytest.mark.parametrize("axes", sorted({*EVERY_AXES} - {"x,y,z", "-x,y,z"}))
def test_any_axes_but_a_mirrors_are_read_rightly_and_that_is_said_once(stored, caplog, axes):
    assert_allclose(
        read_recording(stored(AHEAD.t, moved(axes, AHEAD.points))).points, AHEAD.points, atol=1e-5
    )
    (message,) = caplog.messages
    assert "it is read with axes" in message


@pytest.mark.parametrize(("unit", "metres"), [("ft", 0.3048), ("in", 0.0254), ("cm", 0.01), ("mm", 0.001)])
@pytest.mark.parametrize("size", [0.65, 1.2])
def test_the_unit_is_found_from_a_child_or_a_giant(stored, caplog, unit, metres, size):
    assert_allclose(
        read_recording(stored(points=POINTS_SEEN * size / metres)).points, POINTS_SEEN * size, atol=1e-5
    )
    assert f'unit = "{unit}"' in caplog.text


@pytest.mark.parametrize("per_second", [1e3, 1e6, 1e9])
def test_a_clock_in_fractions_of_a_second_is_read_in_seconds(stored, per_second):
    assert_allclose(read_recording(stored(t=(T + 1.8e9) * per_second)).t - 1.8e9, T, atol=1e-5)


@pytest.mark.parametrize("factors", [(500, -500, np.nan), (-500, -500, np.nan)])
def test_a_pictures_pixels_are_turned_upright(stored, factors):
    points = read_recording(stored(points=POINTS_SEEN * factors)).points
    assert_allclose(points, POINTS_SEEN * (500, 500, np.nan), atol=1e-5)


def test_a_placeholder_survives_a_correction(stored):
    points = moved("x,-z,y") * 100
    points[:, ROW["left_elbow"]] = -1
    assert (read_recording(stored(points=points)).points[:, ROW["left_elbow"]] == -1).all()


def test_the_settings_that_a_refusal_names_are_the_whole_change(tmp_path, caplog):
    path = tmp_path / "take.csv"
    write_recording(path, Recording(T / 60, POINTS_SEEN * (-1, 1, 1) / 0.3048))
    with pytest.raises(InputError) as refusal:
        read_recording(path)
    settings, name = re.search(r"put (.*) in (\S+toml)", str(refusal.value)).groups()
    (tmp_path / name).write_text(settings.replace(" and ", "\n"))
    recording = read_recording(path)
    assert_allclose(recording.points, POINTS_SEEN, atol=1e-5)
    assert_allclose(recording.t, T, atol=1e-4)
    assert not caplog.messages


def test_left_handed_axes_are_found_when_the_first_reach_comes_late(stored):
    t, points = long_take(POINTS_SEEN, blocks=3)
    points[: 2 * BLOCK_LINES] = only("head", "left_shoulder", "right_shoulder")[0]
    assert_allclose(read_recording(stored(t, points * (1, 1, -1))).points, points, atol=1e-5)


def test_a_back_turned_on_a_camera_is_read_as_it_is_with_a_warning(stored, caplog):
    points = POINTS_SEEN * (-1, 1, -1) + (0, -1.4, 2)
    assert_allclose(read_recording(stored(points=points)).points, points, atol=1e-5)
    assert "turned away from the screen" in caplog.text


@given(st.integers(0, 10_000))
@settings(max_examples=15)
def test_the_simulators_people_open_in_silence(stored, seed):
    recording, said = perform(seed, 6, gestures=[] if seed % 2 else ["wave", "size"]).recording, []
    read = read_recording(stored(recording.t, recording.points), lambda *remark: said.append(remark))
    assert_allclose(read.points, recording.points, atol=1e-5)
    assert not said


def test_every_real_recording_opens_in_silence(shared, caplog):
    readers = map(TakeReader, (shared / "data").glob("*/labels.csv"))
    tables = [reader for reader in readers if reader.paths[0].suffix == ".csv"]
    counts = [sum(1 for _ in reader.takes(read_recording)) for reader in tables]
    assert min(counts) > 0
    assert not caplog.messages
