"""Recordings that parse but cannot be right, and odd ones that are."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.motion.body import OPPOSITE, POINTS, ROW
from gestured.motion.labels_file import TakeReader
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording, stream_recording, write_recording
from gestured.motion.recording_rows import BLOCK_LINES
from gestured.simulation import Person, perform

TAKE = perform(3, 8, gestures=["point"], person=Person()).recording
T, POINTS_SEEN = TAKE.t, TAKE.points
FRAMES = np.arange(len(T))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "take.csv"

    def stored(t=T, points=POINTS_SEEN):
        write_recording(path, Recording(t, points), overwrite=True)
        return path

    return stored


def only(*names):
    return np.where(np.isin(POINTS, names)[:, None], POINTS_SEEN, np.nan)


def with_point_at(name, place):
    points = POINTS_SEEN.copy()
    points[:, ROW[name]] = place
    return points


def long_take(points, blocks):
    frames = np.arange(blocks * BLOCK_LINES)
    return frames / 30, points[frames % len(points)]


WRONG = {
    "millimetres": ({"points": POINTS_SEEN * 1000}, "millimetres"),
    "centimetres": ({"points": POINTS_SEEN * 100}, "centimetres"),
    "one point in millimetres": ({"points": only("right_wrist") * 1000}, "millimetres"),
    "one hand in millimetres": ({"points": only("right_wrist", "right_index") * 1000}, "millimetres"),
    "milliseconds": ({"t": T * 1000}, "in milliseconds"),
    "Unix milliseconds": ({"t": np.round(T * 1000) + 1.8e12}, "in milliseconds"),
    "microseconds": ({"t": T * 1e6}, "in microseconds"),
    "frame numbers": ({"t": FRAMES * 1.0}, "count frames"),
    "whole seconds": ({"t": np.round(T)}, "rounded"),
    "hours": ({"t": T / 3600}, "frames a second is over the limit"),
    "newest first": ({"t": T[::-1]}, "out of order"),
    "shuffled": ({"t": np.random.default_rng(0).permutation(T)}, "out of order"),
    "halves swapped": ({"t": np.roll(T, 100)}, "out of order"),
    "x negated": ({"points": POINTS_SEEN * (-1, 1, 1)}, "mirrored"),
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
    "1,000 frames a second": {"t": T * 0.03},
    "pixels": {"points": POINTS_SEEN * (500, -500, np.nan) + 400},
    "a distant origin": {"points": POINTS_SEEN + 1500},
    "a left-hander": {"points": TAKE.mirrored().points},
    "a back turned for most of it": {
        "points": np.where((FRAMES < 190)[:, None, None], (-1, 1, -1), 1) * POINTS_SEEN
    },
    "a back turned throughout": {"points": POINTS_SEEN * (-1, 1, -1)},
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
    assert len(read_recording(stored(**ODD[case]))) == len(T)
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


@pytest.mark.parametrize(("axes", "cause"), [((1, 1, -1), "negate z"), ((-500, 500, np.nan), "negate x")])
def test_a_mirror_that_cannot_be_proved_draws_a_warning(stored, caplog, axes, cause):
    read_recording(stored(points=POINTS_SEEN * axes))
    assert cause in caplog.text


def test_every_real_recording_opens_in_silence(shared, caplog):
    readers = map(TakeReader, (shared / "data").glob("*/labels.csv"))
    tables = [reader for reader in readers if reader.paths[0].suffix == ".csv"]
    counts = [sum(1 for _ in reader.takes(read_recording)) for reader in tables]
    assert min(counts) > 0
    assert not caplog.messages
