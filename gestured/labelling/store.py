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
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from gestured.errors import InputError
from gestured.labelling.changes import Change, apply_change
from gestured.labelling.sheet import Cells, Sheet
from gestured.motion.formats.label_rows import LabelRow, read_rows
from gestured.motion.formats.table import explaining_read_errors
from gestured.motion.names import folded
from gestured.support.storage import explaining_write_errors, write_atomically

MAX_BYTES = 32 * 2**20
_LOCK_S = 10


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
        self._lock = threading.RLock()
        self._contents = self._parse("", path)
        self._load()  # Only this first reading shows the reader's warnings.

    def read(self) -> Contents:
        with self._lock, _no_warnings():
            return self._load()

    def edit(self, recording: Path, changes: Sequence[Change]) -> list[Change]:
        """Make all of the changes to a recording's rows, or none. Returns the changes that undo them."""
        with self._lock, self._file_lock(), _no_warnings():
            while True:
                before = self._load()
                sheet, undo = before.sheet, list[Change]()
                known = before.entries.get(recording.resolve(), [])
                for change in changes:
                    sheet, made = apply_change(sheet, change, self._first_cells(recording, known))
                    undo.insert(0, Change(old=made, new=change.old))
                after = self._parse_unsaved(sheet.text)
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
        # "./" keeps a spreadsheet from taking the name for a formula, and the reader from taking it for a
        # comment.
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

    def _parse_unsaved(self, text: str) -> Contents:
        """Parse text from a temporary copy. That is beside the file, since rows hold relative paths."""
        copy = self.path.with_name(f".{secrets.token_hex(8)}.csv")
        try:
            with explaining_write_errors(self.path):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(text.encode())
            return self._parse(text, copy)
        except InputError as error:
            raise InputError(str(error).replace(copy.name, self.path.name)) from None
        finally:
            with suppress(OSError):
                copy.unlink()

    def _parse(self, text: str, holder: Path) -> Contents:
        sheet, resolved = Sheet.parse(text, holder), cache(Path.resolve)
        entries = defaultdict(list)
        for _, cells, row in sheet.lines:
            if cells and row:
                entries[resolved(row.path)].append(Entry(cells, row))
        return Contents(_version(text), sheet, dict(entries))

    @contextmanager
    def _file_lock(self) -> Iterator[None]:
        """Keep out any other `gestured label`, which may have the same file open."""
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise InputError(f"{self.path} is read-only")
        lock = user_cache_path("gestured") / "labels.lock"
        with explaining_write_errors(lock), FileLock(lock, _LOCK_S):
            yield


@contextmanager
def _no_warnings() -> Iterator[None]:
    """Silence the reader, which would repeat its warnings at every edit."""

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
