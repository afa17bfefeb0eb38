"""The rows of one labels file, checked, before any recording is opened."""

import logging
import math
import re
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gestured.errors import InputError
from gestured.motion.formats import boris, elan
from gestured.motion.formats.annotations import Annotation, find_recording
from gestured.motion.formats.mapping import FileMapping, read_mapping
from gestured.motion.formats.point_names import words
from gestured.motion.formats.table import MISSING, Table, is_number, is_time, open_table, plain_value
from gestured.motion.names import check_name, composed, folded

FIXED_COLUMNS = ("file", "subject", "gesture", "start", "end")
MAX_ROWS = 200_000

_FORMULA_STARTS = ("=", "+", "-", "@")
_EXPECTED = (
    "a labels file starts with a row such as file,subject,gesture,start,end, or comes from ELAN or BORIS"
)
_COUNTED = (
    "trial|take|session|block|run|rep|repeat|repetition|attempt|participant|person|user|subject|subj|annotator|"
    "rater|coder|sample|clip|recording|video|annotation|observation|frame"
)
#: The words of a column's name, if its whole numbers only tell rows apart. A lone "#" has no words.
_IDENTIFIER = re.compile(
    rf"(.*_)?(id|uid|pid|idx)|index|no|nr|({_COUNTED})(_?(id|idx|index|no|nr|num|number))?|(start|end)_frame|"
)
_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)
_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]{1,3}$")
_NO_TEXT = MISSING - {"none", "null"}  # Those two are likely names for a class.

log = logging.getLogger(__name__)


class LabelRow(NamedTuple):
    """`gesture` is empty for other movement, and `span` is None for the whole file."""

    origin: str
    file: str
    path: Path
    subject: str
    gesture: str
    span: tuple[float, float] | None
    theta: dict[str, float]


def read_rows(path: Path) -> list[LabelRow]:
    """Read our own labels file, or one from ELAN or BORIS."""
    if path.suffix.lower() == ".eaf":
        mapping = read_mapping(path)
        return _exported(path, elan.read_document(path, mapping), mapping)
    with open_table(path, _is_any_header, _EXPECTED) as table:
        rows = [
            (line, cells + [""] * (len(table.columns) - len(cells)))
            for line, cells in islice(table.rows(table.lines, table.line + 1), MAX_ROWS + 1)
        ]
    if len(rows) > MAX_ROWS:
        raise table.error(rows[-1][0], f"over the limit of {MAX_ROWS:,} rows; split the file")
    rows = _without_totals(table, rows)
    if not rows and not elan.is_first_row(table.columns):
        raise table.error(table.header_line, "no rows follow the header")
    if not _is_header(table.columns):
        mapping = read_mapping(path)
        if boris.is_header(table.columns):
            return _exported(path, boris.read_annotations(table, rows, mapping), mapping)
        return _exported(path, elan.read_table(table, rows, mapping), mapping)
    fixed = {
        name: table.position(name) for name in FIXED_COLUMNS if name != "subject" or name in table.columns
    }
    parameters = _parameters(table, [cells for _, cells in rows])
    return [_row(table, line, cells, fixed, parameters) for line, cells in rows]


def as_cell(text: str) -> str:
    """Text as a labels file stores it. A spreadsheet would run a formula, so one gets an apostrophe."""
    return f"'{text}" if text.strip().startswith(_FORMULA_STARTS) else text


def _without_totals(table: Table, rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Leave out a spreadsheet's one row of sums. If several rows begin with "Total", that is a name."""
    totals = [(line, cells) for line, cells in rows if _TOTAL.fullmatch(cells[0])]
    if len(totals) != 1 or not all(is_time(cell) for cell in totals[0][1][1:] if cell):
        return rows
    log.warning("%s: the row of totals is left out", table.origin(totals[0][0]))
    return [row for row in rows if row != totals[0]]


def _is_header(columns: list[str]) -> bool:
    is_exported = boris.is_header(columns) or elan.is_header(columns)
    return len({*columns} & {*FIXED_COLUMNS}) >= (4 if is_exported else 2)


def _is_any_header(columns: list[str]) -> bool:
    # A row of our own file that has lost its header starts with a file's name, and not with a tier's.
    is_bare = elan.is_first_row(columns) and not _FILE_NAME.search(columns[0])
    return _is_header(columns) or boris.is_header(columns) or elan.is_header(columns) or is_bare


def _exported(path: Path, annotations: Iterable[Annotation], mapping: FileMapping) -> list[LabelRow]:
    recording_of = cache(lambda media: find_recording(path, media, mapping))
    rows = []
    for origin, media, subject, gesture, span, theta in annotations:
        _check_label(origin, gesture, span)
        for name, value in theta.items():
            _check_parameter(origin, name)
            if not math.isfinite(value):
                raise InputError(f"{origin}: {name} is out of range")
        recording = recording_of(media)
        file = recording.relative_to(path.parent) if recording.is_relative_to(path.parent) else recording
        rows.append(LabelRow(origin, str(file), recording, composed(subject), gesture, span, theta))
    return rows


def _check_label(origin: str, gesture: str, span: tuple[float, float] | None) -> None:
    if not gesture.isprintable():
        raise InputError(
            f"{origin}: gesture is {gesture[:40]!r}; remove the characters that cannot be printed"
        )
    if span and span[1] < span[0]:
        raise InputError(f"{origin}: end {span[1]} is before start {span[0]}")


def _check_parameter(origin: str, name: str) -> None:
    try:
        check_name(name)
    except InputError as error:
        raise InputError(f"{origin}: a column of numbers is a parameter, and {error}") from error


def _parameters(table: Table, rows: list[list[str]]) -> dict[str, int]:
    """Each further column that holds numbers, with its position. Columns of words are people's notes."""
    # Where the fixed columns have been put in capitals, so have the parameters.
    recased = any(cell not in FIXED_COLUMNS and cell.lower() in FIXED_COLUMNS for cell in table.header)
    parameters = {}
    for position, column in enumerate(table.columns):
        filled = [cells[position] for cells in rows if cells[position].lower() not in MISSING]
        if not column or column.startswith("unnamed:") or column in FIXED_COLUMNS or not filled:
            continue
        if 2 * sum(map(is_number, filled)) < len(filled):
            log.warning(
                "%s: the column %r is no parameter, as it holds %r", table.path, column, filled[0][:40]
            )
            continue
        if _IDENTIFIER.fullmatch("_".join(words(table.header[position]))) and all(
            plain_value(cell).is_integer() for cell in filled if is_number(cell)
        ):
            log.warning(
                "%s: the column %r is no parameter, as it is an identifier; rename it if it is one",
                table.path,
                table.header[position],
            )
            continue
        name = column if recased or " " in table.header[position] else table.header[position]
        _check_parameter(table.origin(table.header_line), name)
        parameters[composed(name)] = table.position(column)
    return parameters


def _row(
    table: Table, line: int, cells: list[str], fixed: dict[str, int], parameters: dict[str, int]
) -> LabelRow:
    file, subject, gesture = (
        _text(cells[fixed[name]]) if name in fixed else "" for name in FIXED_COLUMNS[:3]
    )
    subject, gesture = composed(subject), composed(gesture)  # A file's name must stay as it is.
    if not file or not file.isprintable():
        raise table.error(line, f"file is {file[:40]!r}; every row names its recording")
    start, end = (table.number(line, name, cells[fixed[name]]) for name in ("start", "end"))
    if math.isnan(start) != math.isnan(end):
        raise table.error(
            line, "give both start and end (the same for an instant), or neither for the whole file"
        )
    span = None if math.isnan(start) else (start, end)
    _check_label(table.origin(line), gesture, span)
    values = {name: table.number(line, name, cells[position]) for name, position in parameters.items()}
    theta = {name: value for name, value in values.items() if not math.isnan(value)}
    return LabelRow(table.origin(line), file, _locate(table.path.parent, file), subject, gesture, span, theta)


def _text(cell: str) -> str:
    if cell.lower() in _NO_TEXT:
        return ""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _locate(folder: Path, file: str) -> Path:
    """Find a file as Windows would: with either kind of slash, and in any letter case."""
    try:
        if (folder / file).exists():
            return folder / file
        path = folder / file.replace("\\", "/")
        matches = [entry for entry in path.parent.iterdir() if folded(entry.name) == folded(path.name)]
    except OSError:
        return folder / file  # Opening it will say why.
    return matches[0] if len(matches) == 1 else path
