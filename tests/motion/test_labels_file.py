import csv
import math
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.motion.labels import Label
from gestured.motion.labels_file import TakeReader, read_takes, write_labels
from gestured.motion.recording_file import read_recording
from tests.motion.spreadsheet import SAMPLES, SAVED_AS

SAMPLE = (SAMPLES / "labels.csv").read_text()
HEADER = "file,gesture,start,end\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    (folder / "more").mkdir()
    for name in ("recording.csv", "a.csv", "b.csv", "more/a.csv", "=a.csv"):
        shutil.copy(SAMPLES / "recording.csv", folder / name)
    return folder


def saved(folder, text, name="labels.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def summary(takes):
    return [(take.name, take.subject, [replace(label, origin="") for label in take.labels]) for take in takes]


def test_the_sample_of_format_1_opens():
    takes = read_takes(SAMPLES / "labels.csv")
    point = Label("point", 0.033, 0.2, {"azimuth_deg": 10.5, "elevation_deg": -1.25})
    assert summary(takes) == [("recording.csv", "p01", [point, Label("nod", 0.233, 0.233)])]
    assert takes[0].labels[1].origin.endswith("labels.csv line 3")


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(folder, form):
    takes = read_takes(saved(folder, SAVED_AS[form](SAMPLE)))
    assert summary(takes) == summary(read_takes(SAMPLES / "labels.csv"))


def test_no_times_mean_the_whole_file_and_no_gesture_means_other_movement(folder):
    takes = read_takes(saved(folder, HEADER + "a.csv,wave,,\nb.csv,,,\n"))
    assert summary(takes) == [("a.csv", "", [Label("wave", 0.0, 0.233)]), ("b.csv", "", [])]


def test_files_are_found_by_absolute_path_and_as_windows_would(folder):
    takes = read_takes(saved(folder, f"{HEADER}{folder}/b.csv,,,\nmore\\A.CSV,,,\n"))
    assert [len(take.recording) for take in takes] == [8, 8]


def test_several_files_merge_by_recording_and_names_stay_unique(folder):
    first = saved(folder, HEADER + "a.csv,wave,0.1,0.2\nb.csv,wave,0.1,0.2\n")
    second = saved(folder, HEADER + "a.csv,nod,0,0\n../b.csv,nod,0,0\n", "more/labels.csv")
    found = {take.name: [label.gesture for label in take.labels] for take in read_takes(first, second, first)}
    assert found == {
        str(folder / "a.csv"): ["wave"],
        "b.csv": ["nod", "wave"],
        str(folder / "more/a.csv"): ["nod"],
    }


def test_names_that_differ_only_in_case_are_one_name(folder):
    text = "file,gesture,start,end,force_N\na.csv,WAVE,0,0,1\na.csv,wave,0.1,0.1,2\na.csv,Nod,0.2,0.2,\n"
    (take,) = read_takes(saved(folder, text))
    assert [(label.gesture, *label.theta) for label in take.labels] == [("wave", "force_N")] * 2 + [("Nod",)]


def test_names_that_differ_only_in_width_or_the_coding_of_accents_are_one_name(folder):
    shutil.copy(SAMPLES / "recording.csv", folder / "e\u0301.csv")
    names = ["ｎｏｄ", "nod", "ole\u0301", "ol\xe9"]
    text = HEADER + "".join(f"\xe9.csv,{name},0.0{n},0.1\n" for n, name in enumerate(names))
    (take,) = read_takes(saved(folder, text))
    assert [label.gesture for label in take.labels] == ["nod", "nod", "ol\xe9", "ol\xe9"]


def test_a_row_of_totals_is_left_out_and_that_is_said(folder, caplog):
    takes = read_takes(saved(folder, SAMPLE + "Total,,,0.266,0.433,10.5,-1.25\n"))
    assert summary(takes) == summary(read_takes(SAMPLES / "labels.csv"))
    assert "line 4: the row of totals is left out" in caplog.text


def test_segments_keep_the_order_and_the_repeats_of_the_rows(folder):
    text = HEADER + "b.csv,?,0.1,0.2\na.csv,y,,\na.csv,,,\nb.csv,z,0,0.1\nb.csv,z,0,0.1\n"
    found = [
        (file, label.gesture) for file, _, label in TakeReader(saved(folder, text)).segments(read_recording)
    ]
    assert found == [("b.csv", "?"), ("a.csv", "y"), ("b.csv", "z"), ("b.csv", "z")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file is empty"),
        (HEADER, "line 1: no rows"),
        ("# gestured format 7\n" + SAMPLE, "line 1: the file has format 7"),
        ("file,gesture,start\na.csv,wave,0\n", "line 1: the column 'end' is missing"),
        (HEADER + "\na.csv,wave,0.2,0.1\n", "line 3: end 0.1 is before start 0.2"),
        (HEADER + "a.csv,wave,0.2,\n", "line 2: give both start and end"),
        (HEADER + "a.csv,wave,0:01,0:02\n", "line 2: start is '0:01'"),
        (HEADER + "a.csv,wave,0,200\n", "line 2: .*outside a.csv.*milliseconds"),
        (HEADER + ",wave,0,0.2\n", "line 2: file is ''"),
        (HEADER + "gone.csv,wave,,\n", "line 2: cannot read .*gone.csv"),
        (HEADER + "a.csv,\x1b[2J,,\n", "line 2: gesture is .*cannot be printed"),
        ("file,gesture,start,end,m\na.csv,w,,,1\nb.csv,w,,,1O\n", "line 3: m is '1O'"),
        ("file,gesture,start,end,m\na.csv,w,,,1\na.csv,w,,,2\n", "line 3: the same gesture as .*line 2"),
        ("file,gesture,start,end,a/b\na.csv,w,,,1\n", "line 1: .*'a/b' cannot be a name"),
    ],
)
def test_a_bad_file_gets_its_name_line_and_cause(folder, text, message):
    with pytest.raises(InputError, match=f"labels.csv {message}"):
        read_takes(saved(folder, text))


def test_written_labels_read_back_and_no_cell_is_a_formula(folder):
    (sample,) = read_takes(SAMPLES / "labels.csv")
    takes = [replace(sample, name="=a.csv", subject='@x, "y"'), replace(sample, name="b.csv", labels=())]
    write_labels(folder / "written.csv", takes)
    assert summary(read_takes(folder / "written.csv")) == summary(takes)
    with (folder / "written.csv").open() as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "@"))]


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.integers(0, len(SAMPLE)),
            st.integers(0, 12),
            st.sampled_from([*',;."\n\r\0\t -/\\', "", "nan", "1e999", "x" * 300]) | st.text(max_size=3),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_a_damaged_file_gives_sound_labels_or_a_message(folder, damage):
    text = SAMPLE
    for at, length, replacement in damage:
        text = text[:at] + replacement + text[at + length :]
    try:
        takes = read_takes(saved(folder, text))
    except InputError as error:
        assert "labels.csv" in str(error)
    else:
        for label in (label for take in takes for label in take.labels):
            assert label.start <= label.end
            assert all(map(math.isfinite, [label.start, label.end, *label.theta.values()]))
