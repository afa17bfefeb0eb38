import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.motion.recording_file import stream_recording
from gestured.motion.snapshot import Tuning, as_tuned, write_snapshot

TUNINGS = st.builds(
    Tuning, st.sampled_from([0.0, 0.5, 0.85]), st.sampled_from([(), ("box",), ("box", "नमस्ते")])
)


def save(path, tunings):
    points = {"right_wrist": [0.2, 1.0, -0.3]}
    frames = [{"t": at / 30, "points": points, **tuning._asdict()} for at, tuning in enumerate(tunings)]
    write_snapshot(path, frames, overwrite=True)


def tunings_met(path):
    told = []
    return [told[-1] for piece in as_tuned(path, stream_recording(path), told.append) for _ in piece]


@given(st.lists(TUNINGS, min_size=2, max_size=12), st.booleans())
def test_each_frame_meets_its_own_tuning_again_even_from_a_spreadsheet(tmp_path_factory, tunings, resaved):
    save(path := tmp_path_factory.getbasetemp() / "snapshot.csv", tunings)
    if resaved:
        text = path.read_text("utf-8").replace(",", ";").replace("0.", "0,").replace("1.", "1,")
        path.write_text(text, "utf-8-sig", newline="\r\n")
    assert tunings_met(path) == tunings


def test_default_settings_add_no_column_and_a_bad_one_is_refused_by_its_line(tmp_path):
    save(path := tmp_path / "snapshot.csv", [Tuning()] * 2)
    assert np.loadtxt(path, delimiter=",", skiprows=1).shape == (2, 4)
    save(path, [Tuning(), Tuning(7)])
    with pytest.raises(InputError, match="line 3: sensitivity is '7"):
        tunings_met(path)
