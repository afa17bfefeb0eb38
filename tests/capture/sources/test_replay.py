from itertools import islice

import pytest

from gestured.capture.source import open_source
from gestured.capture.sources.replay import Settings
from gestured.errors import InputError


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "a:b.csv").write_text("t,head.x,head.y,head.z\n7,0,1.5,0\n7.25,,,\n7.5,0.1,1.5,0\n")
    return f"replay:{tmp_path}/a:b.csv"


def test_frames_keep_the_files_clock(spec):
    frames = list(open_source(spec).read())
    assert [frame.t for frame in frames] == [7, 7.25, 7.5]
    assert frames[2].points[0].tolist() == [0.1, 1.5, 0]


def test_loop_runs_the_clock_on_and_can_be_resumed(spec):
    source = open_source(spec, Settings(loop=True))
    source.request("resume", {"frames": 2})
    assert [frame.t for frame in islice(source.read(), 5)] == [7.5, 8.5, 8.75, 9, 10]


def test_missing_file_is_refused_on_opening(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        open_source(f"replay:{tmp_path}/absent.csv")


@pytest.mark.parametrize("frames", [-1, "2", None, 10**30])
def test_resuming_from_nowhere_is_refused(spec, frames):
    with pytest.raises(InputError):
        open_source(spec).request("resume", {"frames": frames})
