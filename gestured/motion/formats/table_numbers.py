"""From the lines of a table to arrays of numbers, a block at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice

import numpy as np

from gestured.motion.formats.block import BLOCK_LINES, MAX_COORDINATE
from gestured.motion.formats.table import Table, is_number
from gestured.support.arrays import Floats, Ints

#: For the position of each column of words, what turns a word into a number.
Codes = Mapping[int, Callable[[str], float]]


def read_numbers(
    table: Table, positions: Sequence[int], codes: Codes | None = None, *, has_clock: bool = True
) -> Iterator[tuple[Floats, Ints]]:
    """The columns at these positions, with NaN for an empty cell, and each row's line."""
    parser = _Parser(table, positions, codes or {})
    recent: list[str] = []
    while lines := list(islice(table.lines, BLOCK_LINES)):
        first_line = table.line - len(lines) + 1
        recent = recent[-50:] + lines[-50:]
        if not lines[-1].endswith("\n") and parser.is_cut_off(recent[-1], recent[:-1]):
            lines.pop()
        if not has_clock:  # Time is counted in rows, so an empty one is a frame in which nothing was tracked.
            lines = [f"nan{line}" if line == parser.empty_row else line for line in lines]
        values, numbers = parser.parse(lines, first_line)
        parser.check_range(values, numbers, has_clock)
        if len(numbers):
            yield values, numbers


class _Parser:
    def __init__(self, table: Table, positions: Sequence[int], codes: Codes) -> None:
        self.table, self.positions, self.codes = table, positions, codes
        self.names = [table.columns[position] for position in positions]
        self.empty_row = table.separator * (len(table.columns) - 1) + "\n"

    def parse(self, lines: list[str], first_line: int) -> tuple[Floats, Ints]:
        values, numbers = None, np.arange(first_line, first_line + len(lines))
        if self._is_grid(lines, text := "".join(lines)):
            values = self._parse_plain(text, self.table.separator, self.positions)
        if values is None or len(values) != len(lines):
            numbers, values = self._parse_rows(lines, first_line)
        return values, numbers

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

    def _is_grid(self, lines: list[str], text: str) -> bool:
        """Whether each line has a cell for every column, and none is empty, quoted or a remark."""
        separator, width = self.table.separator, len(self.table.columns)
        if '"' in text or "#" in text or self.empty_row in lines:
            return False
        counts = {line.count(separator) for line in lines}
        return counts == {width - 1} or (counts == {width} and text.count(f"{separator}\n") == len(lines))

    def _parse_plain(self, text: str, separator: str, columns: Sequence[int]) -> Floats | None:
        """Columns of nothing but numbers and empty cells, at C speed. None for anything else."""
        mark = "," if separator != "," and "," in text else "."
        if not text.strip() or self.table.decimal_mark not in ("", mark) or (mark == "," and "." in text):
            return None
        gap, filled = separator * 2, f"{separator}nan{separator}"
        dense = text.replace(gap, filled).replace(gap, filled).replace(f"{separator}\n", f"{separator}nan\n")
        codes: dict[int | str, Callable[[str], float]] = {
            column: self.codes[position]
            for column, position in zip(columns, self.positions, strict=True)
            if position in self.codes
        }
        try:
            values = np.loadtxt(
                dense.replace(mark, ".").split("\n"),
                delimiter=separator,
                comments=None,
                ndmin=2,
                usecols=columns,
                converters=codes,
            )
        except ValueError:
            return None
        if mark in text:
            self.table.decimal_mark = mark
        return values

    def _parse_rows(self, lines: list[str], first_line: int) -> tuple[Ints, Floats]:
        """Rows with notes, quotation marks or gaps between them. A quoted cell may run on past the block."""
        rows = self.table.rows(chain(lines, self._rest_of_quotation(lines)), first_line)
        wanted = {line: self._wanted_cells(line, cells) for line, cells in rows}
        width = len(self.positions)
        text = "".join("\t".join(cells) + "\n" for cells in wanted.values())
        is_grid = text.count("\t") + text.count("\n") == len(wanted) * width
        values = self._parse_plain(text, "\t", range(width)) if is_grid else None
        if values is None or len(values) != len(wanted):
            values = np.array([self._numbers(line, cells) for line, cells in wanted.items()])
        return np.array(list(wanted), dtype=np.int64), values.reshape(-1, width)

    def _numbers(self, line: int, cells: list[str]) -> list[float]:
        return [
            self.codes[position](cell) if position in self.codes else self.table.number(line, name, cell)
            for position, name, cell in zip(self.positions, self.names, cells, strict=True)
        ]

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
        return kept.endswith((".x", ".y", ".z")) and kept[:-1] == lost[:-1]

    def check_range(self, values: Floats, lines: Ints, has_clock: bool) -> None:
        wrong = np.abs(values) > MAX_COORDINATE
        if has_clock:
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
