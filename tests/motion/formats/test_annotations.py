import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pympi import Eaf

from gestured.errors import InputError
from gestured.motion.formats import elan
from gestured.motion.formats.label_rows import read_rows
from gestured.motion.labels_file import read_takes
from tests.motion.spreadsheet import SAMPLES, SAVED_AS

EXPECTED = [("swipe_left", (0.04, 0.2)), ("nod", (0.21, 0.21))]
EXPORTS = {
    "BORIS, aggregated": (
        "Observation id,Source,Time offset (s),Subject,Behavior,Behavior type,Start (s),Stop (s),"
        "Media file name\n"
        "o1,player #1:C:/v/clip.mp4,10.0,p1,swipe left,STATE,10.040,10.200,C:/v/clip.mp4\n"
        "o1,player #1:C:/v/clip.mp4,10.0,p1,nod,POINT,10.210,10.210,C:/v/clip.mp4\n"
    ),
    "BORIS, tabular": (
        "Observation id,Subject,Behavior,Behavior type,Time,Media file name\n"
        "o1,p1,swipe left,START,0.040,clip.mp4\no1,p1,swipe left,STOP,0.200,clip.mp4\n"
        "o1,p1,nod,POINT,0.210,clip.mp4\n"
    ),
    "BORIS 7, tabular": (
        "Observation id,o1,,,\n,,,,\nPlayer #1,clip.mp4,,,\nTime offset (s),0.0,,,\nvariable,value,,,\n"
        "Time,Media file path,Subject,Behavior,Status\n"
        "0.040,clip.mp4,p1,swipe left,START\n0.200,clip.mp4,p1,swipe left,STOP\n0.210,clip.mp4,p1,nod,POINT\n"
    ),
    "ELAN, by default": (
        "Gesture,p1,00:00:00.040,0.04,00:00:00.200,0.2,00:00:00.160,0.16,swipe left\n"
        "Gesture,p1,00:00:00.210,0.21,00:00:00.210,0.21,00:00:00.000,0.0,nod\n"
        "Speech,p1,00:00:00.000,0.0,00:00:00.100,0.1,00:00:00.100,0.1,and then it went away\n"
    ),
    "ELAN, in milliseconds": "arm,p1,40,200,swipe left\nnod,p1,210,210,\n",
    "ELAN, a column for each tier": (
        '"#file:///C:/v/clip.mp4 -- Tuesday"\n\n'
        "Begin Time - ss.msec,End Time - ss.msec,Duration - ss.msec,right hand,head\n"
        "0.04,0.2,0.16,swipe left,\n0.21,0.21,0.0,,nod\n"
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    shutil.copy(SAMPLES / "recording.csv", folder / "clip.csv")
    return folder


def written(folder, text, name="clip.txt"):
    (folder / name).write_bytes(text.encode())
    return folder / name


@pytest.mark.parametrize("form", ["tabs", "semicolons and decimal commas", "everything"])
@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_gives_the_labels_of_the_recording_beside_it(folder, export, form):
    (take,) = read_takes(written(folder, SAVED_AS[form](EXPORTS[export])))
    assert [(label.gesture, pytest.approx((label.start, label.end))) for label in take.labels] == EXPECTED
    assert (take.name, take.subject) == ("clip.csv", "" if "column" in export else "p1")


@pytest.mark.parametrize(
    ("export", "old", "new"),
    [
        ("ELAN, in milliseconds", "210,210,\n", "210,210,\nTotal,,250,410,\n"),
        ("BORIS, tabular", "0.210,clip.mp4\n", "0.210,clip.mp4\nTOTAL,,,,0.450,\n"),
        ("ELAN, by default", "Gesture,p1,00:00:00.040", "Ｇｅｓｔｕｒｅ,p1,00:00:00.040"),
        (
            "ELAN, a column for each tier",
            "head\n0.04,0.2,0.16,swipe left,",
            "head,Remarks\n0.04,0.2,0.16,swipe left,,ok",
        ),
    ],
)
def test_totals_wide_letters_and_a_tier_of_notes_change_no_label(folder, export, old, new):
    assert old in EXPORTS[export]
    (take,) = read_takes(written(folder, EXPORTS[export].replace(old, new)))
    assert [(label.gesture, pytest.approx((label.start, label.end))) for label in take.labels] == EXPECTED


@pytest.fixture
def document(tmp_path):
    eaf = Eaf()
    eaf.add_linked_file("file:///home/ann/sound.wav", mimetype="audio/x-wav")
    eaf.add_linked_file("file:///home/ann/my%20clip.mp4", mimetype="video/mp4", time_origin="10")
    eaf.add_linguistic_type("value", "Symbolic_Association", timealignable=False)
    eaf.add_tier("Gestures", part="p1")
    eaf.add_tier("size_m", "value", parent="Gestures")
    eaf.add_tier("Words")
    eaf.add_annotation("Gestures", 30, 190, "size")
    eaf.add_annotation("Gestures", 200, 220, "nod")
    eaf.add_ref_annotation("size_m", "Gestures", 100, "0,45")
    eaf.add_annotation("Words", 0, 100, "hello")
    eaf.to_file(tmp_path / "notes.eaf")
    (tmp_path / "my clip.mp4").touch()
    return tmp_path / "notes.eaf"


def test_a_document_gives_its_gestures_with_their_parameters(document, caplog):
    assert [row[1:] for row in read_rows(document)] == [
        ("my clip.mp4", document.parent / "my clip.mp4", "p1", "size", (0.04, 0.2), {"size_m": 0.45}),
        ("my clip.mp4", document.parent / "my clip.mp4", "p1", "nod", (0.21, 0.23), {}),
    ]
    assert "from the tiers ['Gestures']" in caplog.text


def test_a_mapping_chooses_the_tiers_and_the_recording(document):
    (document.parent / "my clip.mp4").unlink()
    with pytest.raises(InputError, match=r"cannot find 'my clip\.mp4'.*notes\.mapping\.toml"):
        read_rows(document)
    (document.parent / "notes.mapping.toml").write_text('tiers = ["Words"]\nrecording = "a.c3d"')
    assert [(row.file, row.gesture) for row in read_rows(document)] == [("a.c3d", "hello")]


def test_a_document_that_is_cut_short_or_huge_is_refused(document):
    document.write_bytes(document.read_bytes()[:500])
    with pytest.raises(InputError, match="not an ELAN file"):
        read_rows(document)
    with document.open("wb") as file:
        file.truncate(elan.MAX_DOCUMENT_BYTES + 1)
    with pytest.raises(InputError, match="limit of 50 MB"):
        read_rows(document)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("STOP", "POINT", "line 2: 'swipe_left' starts and has no STOP"),
        ("START", "POINT", "line 3: 'swipe_left' stops with no START"),
        ("0.210,clip", "0.210,next", "line 4: the observation runs through several videos"),
        ("0.210", "", "line 4: time is empty"),
    ],
)
def test_a_bad_observation_gets_its_line_and_cause(folder, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_rows(written(folder, EXPORTS["BORIS, tabular"].replace(old, new)))


def test_an_offset_that_is_no_number_is_refused(folder):
    with pytest.raises(InputError, match="line 2: the time offset is '10 s'"):
        read_rows(written(folder, EXPORTS["BORIS, aggregated"].replace(",10.0,", ",10 s,")))


@pytest.mark.parametrize(("columns", "between"), [("Modifiers", "|"), ("Modifier #1,Modifier #2", ",")])
def test_a_mapping_makes_parameters_of_modifiers(tmp_path, caplog, columns, between):
    rows = [
        f"Time,Behavior,Status,{columns}",
        f"1,size,START,both{between}0.4",
        "2,size,STOP",
        "3,nod,POINT,a",
    ]
    path = written(tmp_path, "\n".join(rows))
    (tmp_path / "clip.csv").touch()
    assert [row.theta for row in read_rows(path)] == [{}, {}]
    assert 'modifiers.size = ["NAME"] in clip.mapping.toml' in caplog.text
    (tmp_path / "clip.mapping.toml").write_text('modifiers.size = ["", "size_m"]')
    assert [row.theta for row in read_rows(path)] == [{"size_m": 0.4}, {}]


@pytest.mark.parametrize(("tier", "names"), [("Gesture", 1), ("arm", 10)])
def test_one_long_annotation_does_not_lose_its_tier(folder, tier, names):
    text = "".join(f"{tier},{n}.1,{n}.2,{'nod' if n else 'a nod or perhaps not'}\n" for n in range(names + 1))
    assert len(read_rows(written(folder, text))) == names + 1


def test_a_first_row_that_is_damaged_is_not_taken_for_a_title(folder):
    with pytest.raises(InputError, match="line 1: a row of ELAN's"):
        read_rows(written(folder, EXPORTS["ELAN, in milliseconds"].replace("40", "")))


@pytest.mark.parametrize("name", ["id", "ID", "trial", "Trial #", "trial_no", "targetId", "rep", "#"])
def test_an_identifier_is_no_parameter_and_that_is_said(folder, caplog, name):
    (row,) = read_rows(written(folder, f"file,gesture,start,end,{name},fingers\nclip.csv,count,,,7,3\n"))
    assert row.theta == {"fingers": 3}
    assert f"{name!r} is no parameter, as it is an identifier" in caplog.text


@pytest.mark.parametrize(("name", "value"), [("index", 0.5), ("grid", 2), ("row", 2), ("number", 4)])
def test_a_measurement_with_a_similar_name_is_a_parameter(folder, name, value):
    (row,) = read_rows(written(folder, f"file,gesture,start,end,{name}\nclip.csv,count,,,{value}\n"))
    assert row.theta == {name: value}


@settings(max_examples=300)
@given(
    st.sampled_from(list(EXPORTS)),
    st.integers(0, 260),
    st.integers(0, 30),
    st.sampled_from([*',;."\n\0 -:#', "", "nan", "1e999", "٣", "²", "9" * 400]),
)
def test_a_damaged_export_gives_sound_labels_or_a_message(folder, export, at, length, replacement):
    text = EXPORTS[export]
    try:
        rows = read_rows(written(folder, text[:at] + replacement + text[at + length :]))
    except InputError as error:
        assert "clip.txt" in str(error)
    else:
        assert all(row.span is None or abs(row.span[0]) < 1e300 > row.span[1] >= row.span[0] for row in rows)
