"""From the lines of a recording file to arrays, a block at a time."""

import io
import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.motion.body import POINTS
from gestured.motion.recording import Recording
from gestured.motion.table import Table, is_number

BLOCK_LINES = 2048
MAX_COORDINATE = 1e7
#: Every coordinate's column, in the order of a flattened frame.
COORDINATES = tuple(f"{point}.{axis}" for point in POINTS for axis in "xyz")

_SLOT = {name: slot for slot, name in enumerate(COORDINATES)}
_AXIS_SUFFIX = re.compile(r"_*[._]_*([xyz])$")


class Block(NamedTuple):
    """Some frames, and the line of the file that each came from."""

    recording: Recording
    lines: Ints


def is_header(columns: list[str]) -> bool:
    return "t" in columns and any(_coordinate(name) in _SLOT for name in columns)


def read_blocks(table: Table) -> Iterator[Block]:
    parser = _Parser(table)
    recent: list[str] = []
    while lines := list(islice(table.lines, BLOCK_LINES)):
        first_line = table.line - len(lines) + 1
        recent = recent[-50:] + lines[-50:]
        if not lines[-1].endswith("\n") and parser.is_cut_off(recent[-1], recent[:-1]):
            lines.pop()
        if len((block := parser.parse(lines, first_line)).lines):
            yield block


def _coordinate(column: str) -> str:
    return _AXIS_SUFFIX.sub(r".\1", column)


class _Parser:
    def __init__(self, table: Table) -> None:
        self.table = table
        table.columns = [_coordinate(name) for name in table.columns]
        self.names = ["t", *self._coordinates()]
        self.positions = [table.position(name) for name in self.names]
        self.slots = [_SLOT[name] for name in self.names[1:]]

    def parse(self, lines: list[str], first_line: int) -> Block:
        plain = self._parse_plain("".join(lines), self.table.separator, (len(lines), len(self.table.columns)))
        if plain is None:
            numbers, values = self._parse_rows(lines, first_line)
        else:
            numbers, values = np.arange(first_line, first_line + len(lines)), plain[:, self.positions]
        self._check_range(values, numbers)
        points = np.full((len(values), len(POINTS), 3), np.nan)
        points.reshape(-1, len(COORDINATES))[:, self.slots] = values[:, 1:]
        missing = np.isnan(points)
        axes = 2 if missing[..., 2].all() else 3
        points[missing[..., :axes].any(axis=-1)] = np.nan  # Part of a point is no point.
        return Block(Recording(values[:, 0].copy(), points), numbers)

    def is_cut_off(self, line: str, before: list[str]) -> bool:
        """Whether a last line with no line end lacks cells, or digits that the rows before it all have."""
        *others, cells = (text.strip().split(self.table.separator) for text in (*before, line))
        last = max(self.positions)
        if len(cells) != last + 1:
            return len(cells) <= last
        if not any(cells[-2:]):
            return False
        usual = [_decimals(row[last]) for row in others if len(row) > last and is_number(row[last])]
        return cells[last] in ("-", "+") or _decimals(cells[last]) < min(usual, default=-1)

    def _coordinates(self) -> list[str]:
        """The columns of every point that the header mentions. All need x and y, and all or none z."""
        columns = self.table.columns
        for name in columns:
            if name not in _SLOT and name.endswith((".x", ".y", ".z")):
                self._refuse_misspelling(name)
        points = [point for point in POINTS if any(f"{point}.{axis}" in columns for axis in "xyz")]
        axes = "xyz" if any(f"{point}.z" in columns for point in points) else "xy"
        return [f"{point}.{axis}" for point in points for axis in axes]

    def _refuse_misspelling(self, name: str) -> None:
        for meant in get_close_matches(name[:40], COORDINATES, n=1, cutoff=0.91):
            if meant not in self.table.columns:
                raise self.table.error(self.table.header_line, f"unknown column {name!r}; is it {meant!r}?")

    def _parse_plain(self, text: str, separator: str, shape: tuple[int, int]) -> Floats | None:
        """A grid of nothing but numbers and empty cells, at C speed. None for anything else."""
        mark = "," if separator != "," and "," in text else "."
        if not text.strip() or self.table.decimal_mark not in ("", mark) or (mark == "," and "." in text):
            return None
        gap, filled = separator * 2, f"{separator}nan{separator}"
        dense = text.replace(gap, filled).replace(gap, filled).replace(f"{separator}\n", f"{separator}nan\n")
        try:
            values = np.loadtxt(
                io.StringIO(dense.replace(mark, ".")), delimiter=separator, comments=None, ndmin=2
            )
        except ValueError:
            return None
        if values.shape != shape:
            return None
        if mark in text:
            self.table.decimal_mark = mark
        return values

    def _parse_rows(self, lines: list[str], first_line: int) -> tuple[Ints, Floats]:
        """Rows with notes, quotation marks or gaps between them. A quoted cell may run on past the block."""
        rows = self.table.rows(chain(lines, self._rest_of_quotation(lines)), first_line)
        wanted = {line: self._wanted_cells(line, cells) for line, cells in rows}
        shape = len(wanted), len(self.names)
        values = self._parse_plain("".join("\t".join(cells) + "\n" for cells in wanted.values()), "\t", shape)
        if values is None:
            each = [
                list(map(self.table.number, repeat(line), self.names, cells))
                for line, cells in wanted.items()
            ]
            values = np.array(each).reshape(shape)
        return np.array(list(wanted), dtype=np.int64), values

    def _rest_of_quotation(self, lines: list[str]) -> Iterator[str]:
        marks = sum(line.count('"') for line in lines)
        for _ in range(BLOCK_LINES):
            if marks % 2 == 0 or not (line := next(self.table.lines, "")):
                return
            marks += line.count('"')
            yield line

    def _wanted_cells(self, line: int, cells: list[str]) -> list[str]:
        width = len(self.table.columns)
        # Spreadsheets leave out the empty cells that end a row, but those never begin inside a point.
        if len(cells) < width and cells[-1] and self._splits_a_point(len(cells)):
            raise self.table.error(line, f"{len(cells)} cells under {width} columns; one is missing")
        cells += [""] * (width - len(cells))
        return [cells[position] for position in self.positions]

    def _splits_a_point(self, width: int) -> bool:
        kept, lost = self.table.columns[width - 1 : width + 1]
        return kept in _SLOT and kept[:-1] == lost[:-1]

    def _check_range(self, values: Floats, lines: Ints) -> None:
        wrong = np.abs(values) > MAX_COORDINATE
        wrong[:, 0] = ~(np.abs(values[:, 0]) < 1e20)
        if wrong.any():
            row, column = np.argwhere(wrong)[0]
            value = values[row, column]
            fault = "is empty; every row needs its time" if np.isnan(value) else f"is {value:g}, out of range"
            raise self.table.error(lines[row], f"{self.names[column]} {fault}")


def _decimals(cell: str) -> int:
    """Digits after the decimal mark, or -1 for an empty cell. Words such as NaN count as complete."""
    if not is_number(cell):
        return 99 if cell.strip('"') else -1
    return len(cell.replace(",", ".").partition(".")[2])
