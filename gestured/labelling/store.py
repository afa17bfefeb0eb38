"""The labels file on disk. Each edit is made to what it holds now, and is saved at once."""

import hashlib
import logging
import os
import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from filelock import FileLock
from platformdirs import user_cache_path
from pydantic import AfterValidator, Field, model_validator

from gestured.errors import InputError
from gestured.labelling.sheet import Cells, Sheet
from gestured.motion.formats.label_rows import FIXED_COLUMNS, LabelRow, as_cell, read_rows
from gestured.motion.formats.table import column_name, explaining_read_errors
from gestured.motion.names import check_name, folded
from gestured.support.documents import Checked
from gestured.support.storage import explaining_write_errors, write_atomically

MAX_BYTES = 32 * 2**20
_LOCK_S = 10

Name = Annotated[str, AfterValidator(check_name)]


class Fields(Checked):
    """What to write in a row. None leaves a field as it is, and in `theta` it empties the cell."""

    gesture: Annotated[str, AfterValidator(lambda name: name and check_name(name))] | None = None
    span: tuple[float, float] | None = None
    subject: Annotated[str, AfterValidator(str.strip), Field(max_length=200)] | None = None
    theta: dict[Name, float | None] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.span and self.span[1] < self.span[0]:
            raise InputError("a label cannot end before it starts")
        if self.subject and not self.subject.isprintable():
            raise InputError("a subject cannot hold characters that cannot be printed")
        if taken := [name for name in self.theta if name.lower() in FIXED_COLUMNS]:
            raise InputError(f"a parameter cannot be called {taken[0]}")
        return self


class Change(Checked):
    """The row `old`, if any, gives way to `new`, or to itself with `fields` written in, or to nothing."""

    old: Cells | None = None
    new: Cells | None = None
    fields: Fields | None = None


class Entry(NamedTuple):
    cells: Cells
    row: LabelRow


class Contents(NamedTuple):
    version: str
    sheet: Sheet
    #: By each recording's resolved path.
    entries: dict[Path, list[Entry]]


class LabelStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._turn = threading.RLock()
        self._contents = self._parse("", path)
        self._load()  # With the reader's warnings, this once.

    def read(self) -> Contents:
        with self._turn, _no_warnings():
            return self._load()

    def edit(self, recording: Path, changes: Sequence[Change]) -> list[Change]:
        """Make all of the changes to a recording's rows, or none. Returns the changes that undo them."""
        with self._turn, self._locked(), _no_warnings():
            while True:
                before = self._load()
                sheet, undo = before.sheet, list[Change]()
                known = before.entries.get(recording.resolve(), [])
                for change in changes:
                    sheet, made = _changed(sheet, change, self._first_cells(recording, known))
                    undo.insert(0, Change(old=made, new=change.old))
                after = self._try_out(sheet.text)
                for change, reverse in zip(changes, reversed(undo), strict=True):
                    if reverse.old is not None:
                        _check_read_back(after.entries.get(recording.resolve(), []), reverse.old, change)
                # An editor takes no lock, and may have saved while this was being worked out.
                if _version(self._text()) == before.version:
                    write_atomically(self.path, sheet.text, overwrite=True)
                    self._contents = after
                    return undo

    def _first_cells(self, recording: Path, known: Sequence[Entry]) -> Cells:
        """A new row names its recording and subject as the others of that recording do."""
        if known:
            subjects = [entry.cells["subject"] for entry in known if entry.row.subject]
            return {"file": known[0].cells["file"]} | ({"subject": subjects[0]} if subjects else {})
        path = recording.parent.resolve() / recording.name
        try:
            file = Path(os.path.relpath(path, self.path.parent.resolve())).as_posix()
        except ValueError:  # Windows has no relative path to another drive.
            file = path.as_posix()
        # A spreadsheet would run some other beginnings, and the reader would take # for a comment.
        return {"file": file if file[0].isalnum() or file[0] in "._" else f"./{file}"}

    def _text(self) -> str:
        with explaining_read_errors(self.path), suppress(FileNotFoundError), self.path.open("rb") as file:
            if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise InputError(f"{self.path} is over {MAX_BYTES >> 20} MB; give a smaller labels file")
            return data.decode()
        return ""

    def _load(self) -> Contents:
        """A file that changes while it is parsed is parsed again."""
        while _version(text := self._text()) != self._contents.version:
            contents = self._parse(text, self.path)
            if self._text() == text:
                self._contents = contents
        return self._contents

    def _try_out(self, text: str) -> Contents:
        """What this text would be read as. The draft is beside the file, since rows hold relative paths."""
        draft = self.path.with_name(f".{secrets.token_hex(8)}.csv")
        try:
            with explaining_write_errors(self.path):
                draft.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(text.encode())
            return self._parse(text, draft)
        except InputError as error:
            raise InputError(str(error).replace(draft.name, self.path.name)) from None
        finally:
            with suppress(OSError):
                draft.unlink()

    def _parse(self, text: str, holder: Path) -> Contents:
        sheet, resolved = Sheet.parse(text, holder), cache(Path.resolve)
        entries = defaultdict(list)
        for _, cells, row in sheet.lines:
            if cells and row:
                entries[resolved(row.path)].append(Entry(cells, row))
        return Contents(_version(text), sheet, dict(entries))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Against another `gestured label`, which may have the same file."""
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise InputError(f"{self.path} is read-only")
        lock = user_cache_path("gestured") / "labels.lock"
        with explaining_write_errors(lock), FileLock(lock, _LOCK_S):
            yield


@contextmanager
def _no_warnings() -> Iterator[None]:
    """The reader would repeat what it says of the columns at every edit."""

    def drop(_: logging.LogRecord) -> bool:
        return False

    log = logging.getLogger(read_rows.__module__)
    log.addFilter(drop)
    try:
        yield
    finally:
        log.removeFilter(drop)


def _version(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _changed(sheet: Sheet, change: Change, first_cells: Cells) -> tuple[Sheet, Cells | None]:
    """The sheet after one change, and the row that it made."""
    made = change.new
    if change.fields:
        written = _written(sheet, change.fields)
        for name in [name for name, cell in written.items() if cell]:
            sheet = sheet.with_column(name)
        merged = (change.old or first_cells) | {column_name(name): cell for name, cell in written.items()}
        made = {column: cell for column, cell in merged.items() if cell}
    if made is not None and "file" not in made:
        raise InputError("every row names its recording")
    if change.old is not None:
        rows = [line.cells for line in sheet.lines]
        if change.old not in rows:
            raise InputError("that label was changed elsewhere in the meantime, and is left as it is now")
        at = rows.index(change.old)
        return sheet.spliced(at, at + 1, made), made
    at = sheet.place_for(made) if made else 0
    return sheet.spliced(at, at, made), made


def _written(sheet: Sheet, fields: Fields) -> dict[str, str]:
    cells = {name: "" if value is None else sheet.number(value) for name, value in fields.theta.items()}
    if fields.gesture is not None:
        cells["gesture"] = fields.gesture
    if fields.span is not None:
        cells["start"], cells["end"] = map(sheet.number, fields.span)
    if fields.subject is not None:
        cells["subject"] = as_cell(fields.subject)
    return cells


def _check_read_back(entries: Sequence[Entry], made: Cells, change: Change) -> None:
    """Refuse a row that training would not read as it was meant."""
    row = next((entry.row for entry in entries if entry.cells == made), None)
    if row is None:
        raise InputError("the labels file cannot name this recording; rename it")
    if (fields := change.fields) is None:
        return
    for meant, read in ((fields.gesture, row.gesture), (fields.subject, row.subject)):
        if meant is not None and folded(meant) != folded(read):
            raise InputError(f"a labels file takes {meant!r} for an empty cell; choose another name")
    for name, value in fields.theta.items():
        if value is not None and folded(name) not in map(folded, row.theta):
            raise InputError(f"the column {name!r} is not read as a parameter; choose another name")
    alike = [x for _, x in entries if (folded(x.gesture), x.span) == (folded(row.gesture), row.span)]
    if len(alike) > 1 and (fields.gesture is not None or fields.span):
        raise InputError("there is such a label already")
