"""The rows of one labels file, checked, before any recording is opened."""

import logging
import math
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gestured.errors import InputError
from gestured.motion.names import check_name
from gestured.motion.table import MISSING, Table, is_number, open_table

FIXED_COLUMNS = ("file", "subject", "gesture", "start", "end")
MAX_ROWS = 200_000
#: A spreadsheet would run a cell that starts with one of these, so it is stored behind an apostrophe.
FORMULA_STARTS = ("=", "+", "-", "@")

_EXPECTED = "a labels file starts with a row such as file,subject,gesture,start,end"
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
    with open_table(path, lambda columns: len({*columns} & {*FIXED_COLUMNS}) >= 2, _EXPECTED) as table:
        fixed = {
            name: table.position(name) for name in FIXED_COLUMNS if name != "subject" or name in table.columns
        }
        rows = [
            (line, cells + [""] * (len(table.columns) - len(cells)))
            for line, cells in islice(table.rows(table.lines, table.line + 1), MAX_ROWS + 1)
        ]
    if not rows:
        raise table.error(table.header_line, "no rows follow the header")
    if len(rows) > MAX_ROWS:
        raise table.error(rows[-1][0], f"over the limit of {MAX_ROWS:,} rows; split the file")
    parameters = _parameters(table, [cells for _, cells in rows])
    return [_row(table, line, cells, fixed, parameters) for line, cells in rows]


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
        name = column if recased or " " in table.header[position] else table.header[position]
        try:
            check_name(name)
        except InputError as error:
            raise table.error(
                table.header_line, f"a column of numbers is a parameter, and {error}"
            ) from error
        parameters[name] = table.position(column)
    return parameters


def _row(
    table: Table, line: int, cells: list[str], fixed: dict[str, int], parameters: dict[str, int]
) -> LabelRow:
    file, subject, gesture = (
        _text(cells[fixed[name]]) if name in fixed else "" for name in FIXED_COLUMNS[:3]
    )
    if not file or not file.isprintable():
        raise table.error(line, f"file is {file[:40]!r}; every row names its recording")
    if not gesture.isprintable():
        raise table.error(line, f"gesture is {gesture[:40]!r}; remove the characters that cannot be printed")
    start, end = (table.number(line, name, cells[fixed[name]]) for name in ("start", "end"))
    if math.isnan(start) != math.isnan(end):
        raise table.error(
            line, "give both start and end (the same for an instant), or neither for the whole file"
        )
    if end < start:
        raise table.error(line, f"end {end} is before start {start}")
    values = {name: table.number(line, name, cells[position]) for name, position in parameters.items()}
    theta = {name: value for name, value in values.items() if not math.isnan(value)}
    span = None if math.isnan(start) else (start, end)
    origin = f"{table.path} line {line}"
    return LabelRow(origin, file, _locate(table.path.parent, file), subject, gesture, span, theta)


def _text(cell: str) -> str:
    if cell.lower() in _NO_TEXT:
        return ""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _locate(folder: Path, file: str) -> Path:
    """Find a file as Windows would: with either kind of slash, and in any letter case."""
    try:
        if (folder / file).exists():
            return folder / file
        path = folder / file.replace("\\", "/")
        matches = [entry for entry in path.parent.iterdir() if entry.name.lower() == path.name.lower()]
    except OSError:
        return folder / file  # Opening it will say why.
    return matches[0] if len(matches) == 1 else path
