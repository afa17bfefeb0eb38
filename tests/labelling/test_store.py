"""Editing a labels file loses nothing that it held."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.labelling import store as store_module
from gestured.labelling.changes import Change, Fields
from gestured.labelling.files import open_files
from gestured.labelling.store import LabelStore
from gestured.motion.formats.label_rows import read_rows
from gestured.support.documents import parse_document

#: As a German spreadsheet saves it, with a title, a comment, notes and another recording's rows.
SAVED = (
    "\ufeffStudy 3\r\n"
    "File;Notes;Gesture;Start;End;size_m;;Notes\r\n"
    'a.csv;"slow;\nunsure";size;1,50;2,5;0,40;;x\r\n'
    "# checked\r\n"
    "\r\n"
    "a.csv; =odd ;wave;7;8\r\n"
    'b.csv;"as is";wave;1,0;2,00;;;\r\n'
)


@pytest.fixture
def labels(tmp_path):
    (tmp_path / "labels.csv").write_bytes(SAVED.encode())
    return tmp_path / "labels.csv"


def add(store, file="a.csv", **fields):
    return store.edit(store.path.with_name(file), [Change(fields=Fields(**fields))])


def cells(store, index, file="a.csv"):
    return store.read().entries[store.path.with_name(file)][index].cells


def text(path):
    return path.read_bytes().decode()


def test_a_new_row_is_written_in_the_files_own_style_and_no_other_byte_changes(labels):
    store = LabelStore(labels)
    undo = add(store, gesture="size", span=(4.25, 5), theta={"size_m": 0.5})
    assert text(labels) == SAVED.replace("a.csv; =odd", "a.csv;;size;4,25;5,0;0,5;;\r\na.csv; =odd")
    store.edit(labels.with_name("a.csv"), undo)
    assert text(labels) == SAVED
    assert [path.name for path in labels.parent.iterdir()] == ["labels.csv"]


def test_a_row_of_totals_is_kept_and_later_rows_can_be_edited(labels):
    labels.write_bytes((SAVED + "Total;;;9,5;12,5\r\n").encode())
    store = LabelStore(labels)
    add(store, "c.csv", gesture="nod", span=(1, 2))
    assert text(labels) == SAVED + "Total;;;9,5;12,5\r\nc.csv;;nod;1,0;2,0;;;\r\n"
    assert cells(store, 0, "c.csv")["gesture"] == "nod"


def test_a_row_keeps_its_notes_when_it_is_changed_or_deleted_and_brought_back(labels):
    store, recording = LabelStore(labels), labels.with_name("a.csv")
    store.edit(recording, [Change(old=cells(store, 0), fields=Fields(span=(1.25, 2.5)))])
    moved = SAVED.replace("1,50", "1,25")
    assert text(labels) == moved
    undo = store.edit(recording, [Change(old=cells(store, 0))])
    assert "unsure" not in text(labels)
    store.edit(recording, undo)
    assert sorted(text(labels).splitlines()) == sorted(moved.splitlines())


def test_new_columns_leave_the_other_rows_as_they_were_read(labels):
    before = [row[1:] for row in read_rows(labels)]
    add(LabelStore(labels), "=c.csv", gesture="push", span=(1, 2), subject="=ann", theta={"force_n": -1e-5})
    *others, new = read_rows(labels)
    assert [row[1:] for row in others] == before
    assert (new.path.name, new.subject, new.theta) == ("=c.csv", "=ann", {"force_n": -1e-5})
    assert text(labels).endswith("./=c.csv;;push;1,0;2,0;;;;-0,00001;'=ann\r\n")


@pytest.mark.parametrize("held", [None, "", "file,gesture,start,end", "file,gesture,start,end\nb.csv,,,"])
def test_a_file_that_is_missing_empty_or_unfinished_takes_a_first_label(tmp_path, held):
    labels = tmp_path / "labels.csv"
    if held is not None:
        labels.write_text(held)
    add(LabelStore(labels), gesture="wave", span=(1, 1))
    assert [(row.file, row.span) for row in read_rows(labels) if row.gesture] == [("a.csv", (1, 1))]


def test_an_edit_from_outside_is_kept_and_never_written_over(labels):
    store = LabelStore(labels)
    stale = cells(store, 1)
    labels.write_bytes(SAVED.replace("wave;7;8", "wave;7;9").encode())
    with pytest.raises(InputError, match="changed elsewhere"):
        store.edit(labels.with_name("a.csv"), [Change(old=stale)])
    add(store, gesture="wave", span=(20, 21))
    assert [row.span for row in read_rows(labels)] == [(1.5, 2.5), (7, 9), (20, 21), (1, 2)]
    labels.write_bytes(broken := SAVED.replace("wave;7;8", "wave;7;").encode())
    with pytest.raises(InputError, match=r"labels\.csv line 7: give both start and end"):
        add(store, gesture="wave", span=(30, 31))
    assert labels.read_bytes() == broken


def test_a_save_from_outside_in_the_middle_of_an_edit_is_kept(labels, monkeypatch):
    check = store_module._check_read_back

    def save_meanwhile(*arguments):
        labels.write_bytes(SAVED.replace("as is", "edited").encode())
        check(*arguments)

    monkeypatch.setattr(store_module, "_check_read_back", save_meanwhile)
    add(LabelStore(labels), gesture="bow", span=(20, 21))
    assert "edited" in text(labels)
    assert "bow" in text(labels)


def test_two_servers_on_one_file_keep_each_others_labels(labels):
    def work(name):
        store = LabelStore(labels)
        for t in range(12):
            add(store, gesture=name, span=(t, t))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, ["nod", "bow"]))
    assert len(read_rows(labels)) == 3 + 24


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ('{"gesture": "Wave", "span": [7, 8]}', "such a label already"),
        ('{"gesture": "NA", "span": [1, 2]}', "for an empty cell"),
        ('{"gesture": "=1+1", "span": [1, 2]}', "cannot be a name"),
        ('{"gesture": "bow", "span": [2, 1]}', "end before it starts"),
        ('{"gesture": "bow", "span": [1, 2], "theta": {"End": 1}}', "cannot be called End"),
        ('{"gesture": "bow", "span": [1, 2], "theta": {"notes": 1}}', "not read as a parameter"),
    ],
)
def test_a_label_that_training_would_misread_is_refused(labels, fields, message):
    with pytest.raises(InputError, match=message):
        add(LabelStore(labels), **dict(parse_document(fields, Fields)))
    assert text(labels) == SAVED


def test_the_readers_warnings_are_given_once(labels, caplog):
    store = LabelStore(labels)
    assert (said := len(caplog.messages))
    add(store, gesture="bow", span=(1, 2))
    assert len(caplog.messages) == said


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("adm"), st.integers(0, 9)), max_size=6))
def test_undoing_any_edits_gives_back_every_row(tmp_path_factory, steps):
    labels = tmp_path_factory.mktemp("undo") / "labels.csv"
    labels.write_bytes(SAVED.encode())
    store, recording, undos = LabelStore(labels), labels.with_name("a.csv"), []

    def rows():
        return sorted(sorted(line.cells.items()) for line in store.read().sheet.lines if line.cells)

    before = rows()
    for t, (kind, pick) in enumerate(steps):
        own = store.read().entries.get(recording)
        old = own[pick % len(own)].cells if own and kind != "a" else None
        fields = Fields(gesture="bow", span=(t, t + pick), theta={f"p{pick}": t / 3})
        undos.append(store.edit(recording, [Change(old=old, fields=None if old and kind == "d" else fields)]))
    for undo in reversed(undos):
        store.edit(recording, undo)
    assert rows() == before


def test_a_pattern_may_take_in_the_labels_and_a_recordings_own_video(labels):
    for name in ("a.csv", "a.mp4", "b.csv", "c.mp4"):
        labels.with_name(name).touch()
    files, store = open_files(sorted(labels.parent.iterdir()), None)
    assert store.path == labels
    assert [(file.name, file.video and file.video.name) for file in files] == [
        ("a.csv", "a.mp4"),
        ("b.csv", None),
        ("c.mp4", "c.mp4"),
    ]
    assert [file.name for file in open_files([], labels)[0]] == ["a.csv", "b.csv"]


def test_a_file_that_holds_something_else_is_not_taken_for_labels(tmp_path):
    (tmp_path / "take.csv").write_text("t,head.x,head.y\n0,1,2\n")
    with pytest.raises(InputError, match="name another with --labels"):
        LabelStore(tmp_path / "take.csv")
