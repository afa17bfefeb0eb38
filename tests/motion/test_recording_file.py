import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gestured.errors import InputError
from gestured.motion import recording_file
from gestured.motion.body import ROW
from gestured.motion.formats.block import BLOCK_LINES
from gestured.motion.recording import Recording
from gestured.motion.recording_file import RecordingWriter, read_recording, stream_recording, write_recording
from gestured.simulation import perform
from tests.motion.spreadsheet import SAMPLES, SAVED_AS

SAMPLE = (SAMPLES / "recording.csv").read_text()
WRIST = "t,right_wrist.x,right_wrist.y,right_wrist.z\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("recordings") / "take.csv"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_recording(path)

    return read


def assert_same(actual, expected, atol=0.0):
    assert_allclose(actual.t, expected.t, rtol=0, atol=atol)
    assert_allclose(actual.points, expected.points, rtol=0, atol=atol)


def wrist_rows(count):
    return [f"{frame / 30:.4f},0.100,0.200,0.300\n" for frame in range(count)]


def test_the_sample_of_format_1_opens():
    recording = read_recording(SAMPLES / "recording.csv")
    assert recording.t.tolist() == [0, 0.033, 0.067, 0.1, 0.133, 0.167, 0.2, 0.233]
    assert recording.points[0, ROW["right_wrist"]].tolist() == [0.21, 0.84, -0.02]
    assert np.isnan(recording.points[3, ROW["right_wrist"]]).all()
    assert np.isnan(recording.points[:, ROW["left_wrist"]]).all()


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, form):
    assert_same(read(SAVED_AS[form](SAMPLE)), read(SAMPLE))


def test_thousands_separators_are_understood_where_they_are_unambiguous(read):
    assert read("t;head.x;head.y\n1.234,5;1;2\n1 234,6;1;2\n").t.tolist() == [1234.5, 1234.6]


def test_a_file_without_z_columns_is_in_2d(read):
    points = read("t,head.x,head.y\n0,320,240\n").points
    assert_array_equal(points[0, ROW["head"]], [320, 240, np.nan])


def test_part_of_a_point_is_no_point(read):
    points = read(WRIST + "0,1,2,3\n0.1,,2,3\n0.2,1,2,\n").points
    assert np.isnan(points[1:]).all()


def test_columns_of_other_joints_are_ignored(read):
    assert_same(read("t,head.x,head.y,left_hip.x,head.score\n0,1,2,3,4\n"), read("t,head.x,head.y\n0,1,2\n"))


def test_a_quoted_note_may_span_two_blocks(read):
    rows = wrist_rows(BLOCK_LINES + 5)
    rows[BLOCK_LINES - 1] = rows[BLOCK_LINES - 1].replace("\n", ',"two\nlines"\n')
    assert len(read(WRIST.replace("\n", ",note\n") + "".join(rows))) == len(rows)


@pytest.mark.parametrize("padding", ["", "\0" * 300])
def test_a_file_cut_anywhere_opens_up_to_its_last_whole_row(read, padding):
    whole = read(SAMPLE)
    for length in range(SAMPLE.index("\n0.033") + 1, len(SAMPLE)):
        rows = SAMPLE[: length + 1].count("\n") - 1
        assert_same(read(SAMPLE[:length] + padding), Recording(whole.t[:rows], whole.points[:rows]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the file is empty"),
        (WRIST, "no frames follow the header"),
        ("0,1,2,3\n", "line 1: no header has the columns needed; a recording starts with"),
        ("# gestured format 2\n" + SAMPLE, "line 1: the file has format 2.*upgrade"),
        ("t,head.x,head.z\n0,1,2\n", "line 1: the column 'head.y' is missing"),
        ("t,head.x,head.y,HEAD.X\n0,1,2,3\n", "line 1: the column 'head.x' appears twice"),
        ("t,head.x,head.y,rigth_wrist.x\n0,1,2,3\n", "line 1: unknown column.*is it 'right_wrist.x'"),
        (WRIST + "0,1,2,3\n\n0.1,1,two,3\n", "line 4: right_wrist.y is 'two'"),
        (WRIST + "0,1,2,3\n,1,2,3\n", "line 3: t is empty"),
        (WRIST + "0,1,inf,3\n", "line 2: right_wrist.y is inf"),
        (WRIST + "0,1,2,3\n0.1,1,2\n0.2,1,2,3\n", "line 3: 3 cells under 4 columns"),
        (WRIST + "0,0,1,5,2,5,3,5\n", "line 2: 8 cells under 4 columns"),
        ("t;head.x;head.y\n0,5;1.234;2\n", "line 2: head.x is '1.234'.*one decimal mark"),
        ('t,head.x,head.y,note\n0,1,2,"a\n0.1,1,2,b\n0.2,1,2,c\n', "line 2: a quotation mark is not closed"),
        (SAMPLE.encode("utf-16"), "not UTF-8"),
        (WRIST + "1" * 200_000, "line 2: over 100,000 characters"),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_bad_file_gets_its_name_line_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"take.csv.*{message}"):
        read(content)


def test_line_numbers_hold_beyond_the_first_block(read):
    rows = wrist_rows(3000)
    rows[2500] = "oops,1,2,3\n"
    with pytest.raises(InputError, match="line 2502: t is 'oops'"):
        read(WRIST + "".join(rows))


def test_a_missing_file_and_a_folder_are_explained(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            read_recording(path)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(recording_file.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 5,000 MB"):
        read_recording(tmp_path / "huge.csv")


def test_streaming_takes_no_more_memory_for_a_longer_file(tmp_path):
    def peak_bytes(frames):
        path = tmp_path / f"{frames}.csv"
        path.write_text(WRIST + "".join(wrist_rows(frames)))
        tracemalloc.start()
        assert sum(map(len, stream_recording(path))) == frames
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(60_000) < 1.2 * peak_bytes(10_000)


@pytest.mark.parametrize("axes", [2, 3])
def test_what_is_written_reads_back(tmp_path, axes):
    recording = perform(1, 3).recording
    recording.points[..., axes:] = np.nan
    recording.points[5] = recording.points[:, ROW["head"]] = np.nan
    recording = Recording(recording.t + 1_798_761_642, recording.points)
    write_recording(tmp_path / "whole.csv", recording)
    with RecordingWriter(tmp_path / "streamed.csv") as writer:
        for frame in recording:
            writer.write(frame)
    assert_same(read_recording(tmp_path / "whole.csv"), recording, atol=1e-5)
    assert_same(read_recording(tmp_path / "streamed.csv"), recording, atol=1e-5)
    header = (tmp_path / "whole.csv").read_text().partition("\n")[0]
    assert ("head" in header, ".z" in header) == (False, axes == 3)


def test_each_frame_reaches_the_file_before_it_is_closed(tmp_path):
    with RecordingWriter(tmp_path / "take.csv") as writer:
        writer.write(next(iter(read_recording(SAMPLES / "recording.csv"))))
        assert len(read_recording(tmp_path / "take.csv")) == 1


def test_a_writer_replaces_a_file_only_when_asked_and_only_with_frames(tmp_path):
    path = tmp_path / "take.csv"
    path.write_text(SAMPLE)
    with pytest.raises(InputError, match="already exists"):
        RecordingWriter(path)
    with RecordingWriter(path, overwrite=True), RecordingWriter(tmp_path / "unused.csv"):
        pass
    assert [(p, p.read_text()) for p in tmp_path.iterdir()] == [(path, SAMPLE)]
    with RecordingWriter(path, overwrite=True) as writer:
        writer.write(next(iter(read_recording(SAMPLES / "recording.csv"))))
    assert len(read_recording(path)) == 1


DAMAGE = st.lists(
    st.tuples(
        st.integers(0, len(SAMPLE)),
        st.integers(0, 20),
        st.sampled_from([*',;."\n\r\0\t -e#', "", "nan", "inf", "1e999", "1e300", "t", "٣"])
        | st.text(max_size=3),
    ),
    min_size=1,
    max_size=4,
)


@settings(max_examples=300)
@given(DAMAGE, st.sampled_from(list(SAVED_AS)))
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_sound_frames_or_a_message(read, damage, form):
    text = SAVED_AS[form](SAMPLE)
    for at, length, replacement in damage:
        text = text[:at] + replacement + text[at + length :]
    try:
        recording = read(text)
    except InputError as error:
        assert "take.csv" in str(error)
    else:
        assert np.isfinite(recording.t).all()
        assert not np.isinf(recording.points).any()


def test_a_writer_has_columns_for_fingers_only_from_the_first_that_it_is_given(tmp_path):
    path, recording = tmp_path / "take.csv", read_recording(SAMPLES / "recording.csv")
    recording.points[5, ROW["left_ring2"]] = 0.1, 1.2, 0.3
    widths = []
    with RecordingWriter(path) as writer:
        for frame in recording:
            writer.write(frame)
            widths.append({line.count(",") for line in path.read_text().splitlines()})
    assert widths == [{33}] * 5 + [{141}] * 3
    assert_same(read_recording(path), recording)
    assert list(tmp_path.iterdir()) == [path]


def test_a_recording_too_long_for_rows_of_fingers_is_compact_or_refused(read, monkeypatch):
    monkeypatch.setattr(recording_file, "MAX_FRAMES_WITH_FINGERS", 10)
    rows = "".join(wrist_rows(11))
    assert read(WRIST + rows).points.shape == (11, 11, 3)
    with pytest.raises(InputError, match="10 with fingers"):
        read(WRIST.replace("wrist", "ring") + rows)
