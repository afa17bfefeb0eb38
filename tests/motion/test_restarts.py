"""Labels on a recording whose clock starts again."""

import subprocess

import numpy as np
import pytest

from gestured.errors import InputError
from gestured.motion.labels import Label, Take
from gestured.motion.labels_file import read_takes
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.simulation import perform
from tests.commands import GESTURED

POINTS = perform(1, 30).recording.points


def pasted(*spans):
    t = np.concatenate([np.arange(10 * start, 10 * end) / 10 for start, end in spans])
    return Recording(t, POINTS[: len(t)])


@pytest.mark.parametrize(("start", "end"), [(2, 3), (2, 2), (4, 8), (0, 9.9)])
def test_a_take_refuses_a_label_that_fits_two_runs_of_the_clock(start, end):
    with pytest.raises(InputError, match=r"clock of both starts again at frame 101, .* 9\.9 back to 0\.0"):
        Take("both", pasted((0, 10), (0, 5)), (Label("wave", start, end),))


def test_the_restart_that_is_named_is_the_one_that_repeats_the_label():
    with pytest.raises(InputError, match="at frame 151,"):
        Take("three", pasted((0, 10), (0, 5), (0, 10)), (Label("wave", 7, 8),))


@pytest.mark.parametrize("spans", [[(0, 10), (0, 5)], [(20, 30), (0, 10)], [(0, 10), (20, 30)]])
def test_a_label_whose_times_come_once_is_accepted(spans):
    Take("take", pasted(*spans), (Label("wave", 7, 8),))


def test_a_file_of_other_movement_may_restart(tmp_path):
    write_recording(tmp_path / "both.csv", pasted((0, 10), (0, 10)))
    (tmp_path / "labels.csv").write_text("file,gesture,start,end\nboth.csv,,,\n")
    assert len(read_takes(tmp_path / "labels.csv")[0].recording) == 200


@pytest.mark.parametrize("command", [["train", "--out", "models"], ["evaluate"], ["classify"]])
def test_commands_name_the_file_the_place_and_the_fix(tmp_path, command):
    write_recording(tmp_path / "both.csv", pasted((0, 10), (0, 10)))
    (tmp_path / "labels.csv").write_text("file,gesture,start,end\nboth.csv,wave,2,3\n")
    done = subprocess.run([*GESTURED, *command, "labels.csv"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "labels.csv line 2: the clock of both.csv starts again at frame 101" in done.stderr
    assert "split the recording" in done.stderr
