"""A labels file as text, in which one row can change while every other byte stays as it was."""

import csv
import io
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gestured.errors import InputError
from gestured.motion.formats.label_rows import FIXED_COLUMNS, LabelRow, read_rows
from gestured.motion.formats.table import column_name, is_number, open_table, plain_value

#: The cells of a row that hold something, by column. A row is known by these, and not by its place.
Cells = dict[str, str]

_NEEDED = {*FIXED_COLUMNS} - {"subject"}
_EXPECTED = (
    "labels are saved in a file that starts with a row such as file,subject,gesture,start,end; "
    "name another with --labels"
)
_BYTE_ORDER_MARK = "\ufeff"


class Line(NamedTuple):
    """A row, or else a comment or a blank. A new row has no `row` until the text has been read back."""

    text: str
    cells: Cells | None = None
    row: LabelRow | None = None


@dataclass(frozen=True)
class Sheet:
    title: str = ""
    header: str = ",".join(FIXED_COLUMNS) + "\n"
    #: A name for each column, with a number after any that is repeated.
    columns: tuple[str, ...] = FIXED_COLUMNS
    separator: str = ","
    decimal_mark: str = "."
    lines: list[Line] = field(default_factory=list)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        """`path` is a file that holds this text. It is read by the same code as training uses."""
        if not text.removeprefix(_BYTE_ORDER_MARK).strip():
            return cls()
        with open_table(path, _NEEDED.issubset, _EXPECTED) as table:
            found = [(first, table.line, cells) for first, cells in table.rows(table.lines, table.line + 1)]
        rows = {row.origin: row for row in read_rows(path)} if found else {}
        raw, columns = _whole_lines(text), _distinct(table.columns)
        lines, done = list[Line](), table.header_line
        for first, last, cells in found:
            if not (row := rows.get(table.origin(first))):
                continue  # A row of totals is kept as text.
            lines += map(Line, raw[done : first - 1])
            filled = {column: cell for column, cell in zip(columns, cells, strict=False) if cell}
            lines.append(Line("".join(raw[first - 1 : last]), filled, row))
            done = last
        lines += map(Line, raw[done:])
        *title, header = raw[: table.header_line]
        return cls("".join(title), header, columns, table.separator, _decimal_mark(lines), lines)

    @property
    def text(self) -> str:
        return self.title + self.header + "".join(line.text for line in self.lines)

    def number(self, value: float) -> str:
        return np.format_float_positional(value, trim="0").replace(".", self.decimal_mark)

    def with_column(self, name: str) -> Self:
        if column_name(name) in self.columns:
            return self

        def widened(line: Line) -> Line:
            if line.text.lstrip(_BYTE_ORDER_MARK) == self.header.lstrip(_BYTE_ORDER_MARK):
                return Line(_extended(line.text, self.separator + name))  # Two files were joined here.
            return line._replace(text=_extended(line.text, self.separator)) if line.cells else line

        return replace(
            self,
            header=_extended(self.header, self.separator + name),
            columns=(*self.columns, column_name(name)),
            lines=list(map(widened, self.lines)),
        )

    def place_for(self, cells: Cells) -> int:
        """Where a new row goes: in order of time among those of its recording, or else at the end."""
        own = [
            (at, x.cells) for at, x in enumerate(self.lines) if x.cells and x.cells["file"] == cells["file"]
        ]
        later = (at for at, other in own if _start(other) > _start(cells))
        return next(later, own[-1][0] + 1) if own else len(self.lines)

    def spliced(self, start: int, stop: int, cells: Mapping[str, str] | None) -> Self:
        """A copy with a row of these cells, or with none, in place of `lines[start:stop]`."""
        lines = []
        if cells is not None:
            if gone := [column for column in cells if column not in self.columns]:
                raise InputError(
                    f"the column {gone[0]!r} was removed in the meantime, so nothing was changed"
                )
            text = io.StringIO()
            writer = csv.writer(text, delimiter=self.separator, lineterminator="\r\n")
            writer.writerow(cells.get(column, "") for column in self.columns)
            lines.append(Line(text.getvalue().removesuffix("\r\n") + _ending(self.header), dict(cells)))
        return replace(self, lines=[*self.lines[:start], *lines, *self.lines[stop:]])


def _whole_lines(text: str) -> list[str]:
    """The lines with their endings. A last one that has none gets the first line's."""
    lines = io.StringIO(text.rstrip("\0"), newline="").readlines()
    if not _ending(lines[-1]):
        lines[-1] += _ending(lines[0]) or "\n"
    return lines


def _ending(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def _extended(text: str, more: str) -> str:
    return text.rstrip("\r\n") + more + _ending(text)


def _distinct(columns: list[str]) -> tuple[str, ...]:
    seen: Counter[str] = Counter()
    names = []
    for column in columns:
        names.append(f"{column} {seen[column]}" if seen[column] else column)
        seen[column] += 1
    return tuple(names)


def _decimal_mark(lines: list[Line]) -> str:
    for _, cells, row in lines:
        if cells and row:
            for column in ("start", "end", *map(column_name, row.theta)):
                if marks := [mark for mark in cells.get(column, "") if mark in ".,"]:
                    return marks[-1]
    return "."


def _start(cells: Cells) -> float:
    return plain_value(cell) if is_number(cell := cells.get("start", "")) else -math.inf
