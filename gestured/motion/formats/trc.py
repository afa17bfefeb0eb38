"""TRC: a table of marker positions under five lines of heading.

It is read as any other table is. The packages for it split rows at white space, and so move every marker that
follows a gap into the wrong column.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from gestured.motion.checks.diagnosis import SourceTraits
from gestured.motion.conventions import metres_in
from gestured.motion.formats.block import Block
from gestured.motion.formats.mapping import FileMapping
from gestured.motion.formats.point_names import find_points
from gestured.motion.formats.table import Table, is_number, open_table
from gestured.motion.formats.table_numbers import read_numbers
from gestured.motion.recording import Recording

_EXPECTED = "a TRC file has a row of Frame#, Time and the markers' names, with tabs between them"


def read_blocks(path: Path, mapping: FileMapping) -> Iterator[Block]:
    with open_table(path, _is_header, _EXPECTED) as table:
        markers = [name for name in table.header[2:] if name]
        names = find_points(path, markers, mapping)
        table.columns = ["frame", "time", *(f"{marker}.{axis}" for marker in markers for axis in "xyz")]
        table.header = table.header[:2] + table.columns[2:]
        _skip_axes(table)
        traits = SourceTraits(metres_in(_stated_unit(table)), in_studio=True)
        positions = [1, *(2 + 3 * marker + axis for marker in names.used for axis in range(3))]
        for values, lines in read_numbers(table, positions):
            points = names.gather(values[:, 1:].reshape(len(values), -1, 3))
            yield Block(Recording(values[:, 0].copy(), points), lines, table.fraction_read, traits)


def _is_header(columns: list[str]) -> bool:
    return len(columns) > 2 and columns[0].startswith("frame") and columns[1].startswith("time")


def _skip_axes(table: Table) -> None:
    """The row of X1, Y1, Z1 and so on."""
    for line, cells in table.rows(table.lines, table.line + 1):
        if is_number(cells[0]):
            raise table.error(line, "a row of X1, Y1, Z1 and so on must follow the markers' names")
        return


def _stated_unit(table: Table) -> str:
    for keys, values in pairwise(table.title_rows()):
        if unit := dict(zip(map(str.lower, keys), values, strict=False)).get("units"):
            return unit
    return ""
