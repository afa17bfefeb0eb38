"""CSV files as people save them: any common separator, decimal commas, title rows and empty rows."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from gestured.errors import InputError
from gestured.motion.names import composed

#: Files of this format carry no mark. Any later one will open with a line such as "# gestured format 2".
FORMAT = 1
MAX_LINE_CHARACTERS = 100_000
MAX_TITLE_LINES = 100
MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-"})

_SEPARATORS = ",;\t|"
_FORMAT_MARK = re.compile(r"\W*gestured format (\d{1,9})\b", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_CLOCK_TIME = re.compile(r"((?P<h>\d{1,4}):)?(?P<m>\d\d?):(?P<s>\d\d([.,]\d{1,9})?)")
_GROUPED_NUMBER = re.compile(r"[+-]?\d{1,3}(?P<group>[.,'\s])\d{3}((?P=group)\d{3})*(?!(?P=group))[.,]\d+")


class Lines:
    """An open text file. `line` is the number of the last line read."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self.path = path
        self.line = 0
        self._file = file
        self.lines = self._read_lines(file)

    @property
    def fraction_read(self) -> float:
        size = os.fstat(self._file.fileno()).st_size
        return self._file.buffer.tell() / size if size and self._file.seekable() else 0.0

    def origin(self, line: int) -> str:
        return f"{self.path} line {line}"

    def error(self, line: int, message: str) -> InputError:
        return line_error(self.path, line, message)

    def _read_lines(self, file: TextIO) -> Iterator[str]:
        while text := file.readline(MAX_LINE_CHARACTERS):
            self.line += 1
            # A power loss can leave a run of zero bytes at the end of a file.
            text = text.rstrip("\0")
            if len(text) == MAX_LINE_CHARACTERS:
                raise self.error(
                    self.line, f"over {MAX_LINE_CHARACTERS:,} characters; is this the right file?"
                )
            if text:
                yield text


class Table(Lines):
    """An open CSV file, positioned after its header."""

    def __init__(self, path: Path, file: TextIO, is_header: Callable[[list[str]], bool], expected: str):
        super().__init__(path, file)
        #: The lines above the header.
        self.titles: list[str] = []
        self.separator, self.header = self._find_header(is_header, expected)
        self.header_line = self.line
        self.columns = [column_name(cell) for cell in self.header]
        #: "." or ",", once a number has shown which.
        self.decimal_mark = ""

    def position(self, column: str) -> int:
        if self.columns.count(column) != 1:
            fault = "appears twice; remove one" if column in self.columns else "is missing; add it"
            raise self.error(self.header_line, f"the column {column!r} {fault}")
        return self.columns.index(column)

    def title_rows(self) -> list[list[str]]:
        rows = (next(csv.reader([text], delimiter=self.separator)) for text in self.titles)
        return [cells for row in rows if any(cells := [cell.strip() for cell in row])]

    def rows(self, lines: Iterable[str], first_line: int) -> Iterator[tuple[int, list[str]]]:
        """The line number and trimmed cells of each row that holds something."""
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = first_line
        try:
            for row in reader:
                cells = list(map(str.strip, row))
                if first_line + reader.line_num > line + 1:
                    self._check_quotation(line, cells)
                if any(cells) and not self._is_remark(cells):
                    self._check_width(line, cells)
                    yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            raise self.error(line, f"{error}; look for a quotation mark that is not closed") from error

    def number(self, line: int, column: str, cell: str) -> float:
        """The value of a cell, or NaN where it says that there is none."""
        if cell.lower() in MISSING:
            return math.nan
        text = _plain_number(cell)
        if text is None or not math.isfinite(value := float(text.replace(",", "."))):
            raise self.error(line, f"{column} is {cell[:40]!r}; give a plain number, or leave the cell empty")
        mark = "," if "," in text else "." if "." in text else self.decimal_mark
        if self.decimal_mark not in ("", mark):
            raise self.error(
                line,
                f"{column} is {cell[:40]!r}, but earlier numbers have {self.decimal_mark!r} before their "
                "decimals; use one decimal mark throughout, and no thousands separator",
            )
        self.decimal_mark = mark
        return value

    def seconds(self, line: int, column: str, cell: str) -> float:
        """A number, or a time such as 00:01:02.5."""
        if clock := _CLOCK_TIME.fullmatch(cell):
            return 3600 * int(clock["h"] or 0) + 60 * int(clock["m"]) + plain_value(clock["s"])
        return self.number(line, column, cell)

    def _find_header(self, is_header: Callable[[list[str]], bool], expected: str) -> tuple[str, list[str]]:
        for _, text in zip(range(MAX_TITLE_LINES), self.lines, strict=False):
            if (mark := _FORMAT_MARK.match(text)) and int(mark[1]) > FORMAT:
                raise self.error(
                    self.line,
                    f"the file has format {mark[1]}, and this version reads {FORMAT}; upgrade gestured",
                )
            for separator in _SEPARATORS:
                row = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
                if is_header([column_name(cell) for cell in row]):
                    return separator, [cell.strip() for cell in row]
            self.titles.append(text)
        if not self.titles:
            raise self.error(1, f"the file is empty; {expected}")
        raise self.error(
            1, f"no header has the columns needed; {expected}, not {self.titles[0].strip()[:60]!r}"
        )

    def _is_remark(self, cells: list[str]) -> bool:
        """A comment, or the header again, as where two files were joined."""
        is_comment = cells[0].startswith(("# ", "```"))
        return is_comment or (cells[0].lstrip("\ufeff") == self.header[0] and cells[1:] == self.header[1:])

    def _check_quotation(self, line: int, cells: list[str]) -> None:
        """A note may span lines, but one that holds a whole row has swallowed it."""
        if any("\n" in cell and cell.count(self.separator) >= len(self.header) - 1 for cell in cells):
            raise self.error(line, "a quotation mark is not closed")

    def _check_width(self, line: int, cells: list[str]) -> None:
        if any(cells[len(self.header) :]):
            raise self.error(
                line,
                f"{len(cells)} cells under {len(self.header)} columns; "
                f"a cell that contains {self.separator!r} needs quotation marks",
            )


@contextmanager
def open_table(path: Path, is_header: Callable[[list[str]], bool], expected: str) -> Iterator[Table]:
    """The header is the first line whose column names pass `is_header`. `expected` describes it."""
    with explaining_read_errors(path), path.open(encoding="utf-8-sig") as file:
        yield Table(path, file, is_header, expected)


@contextmanager
def explaining_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 text; save it as "CSV UTF-8", or as UTF-8') from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error


def line_error(path: Path, line: int, message: str) -> InputError:
    return InputError(f"{path} line {line}: {message}")


def column_name(cell: str) -> str:
    return "_".join(composed(cell).lower().split())


def is_number(cell: str) -> bool:
    return _plain_number(cell) is not None


def is_time(cell: str) -> bool:
    return is_number(cell) or bool(_CLOCK_TIME.fullmatch(cell))


def plain_value(cell: str) -> float:
    """The value of a cell that `is_number`, whichever decimal mark it has."""
    return float((_plain_number(cell) or "nan").replace(",", "."))


def _plain_number(cell: str) -> str | None:
    """A number without its thousands separators, or None for anything else."""
    text = cell.removeprefix("'").replace("−", "-")
    if grouped := _GROUPED_NUMBER.fullmatch(text):
        text = text.replace(grouped["group"], "")
    return text if _NUMBER.fullmatch(text) else None
