"""Our own table: `t`, and a column for each coordinate of each point."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

import numpy as np

from gestured.motion.body import BODY_POINTS, POINTS
from gestured.motion.formats.block import Block
from gestured.motion.formats.table import Table
from gestured.motion.formats.table_numbers import read_numbers
from gestured.motion.recording import Recording

#: Every coordinate's column, in the order of a flattened frame.
COORDINATES = tuple(f"{point}.{axis}" for point in POINTS for axis in "xyz")

_SLOT = {name: slot for slot, name in enumerate(COORDINATES)}
_AXIS_SUFFIX = re.compile(r"_*[._]_*([xyz])$")


def is_header(columns: list[str]) -> bool:
    return "t" in columns and any(_coordinate(name) in _SLOT for name in columns)


def read_blocks(table: Table) -> Iterator[Block]:
    table.columns = [_coordinate(name) for name in table.columns]
    names = _coordinates(table)
    slots = [_SLOT[name] for name in names]
    rows = len(BODY_POINTS if max(slots) < 3 * len(BODY_POINTS) else POINTS)
    for values, lines in read_numbers(table, [table.position(name) for name in ("t", *names)]):
        points = np.full((len(values), rows, 3), np.nan)
        points.reshape(len(values), -1)[:, slots] = values[:, 1:]
        if np.isnan(values).any():
            x, y, z = np.isnan(points).transpose(2, 0, 1)
            points[x | y if z.all() else x | y | z] = np.nan  # Part of a point is no point.
        yield Block(Recording(values[:, 0].copy(), points), lines, table.fraction_read)


def _coordinate(column: str) -> str:
    return _AXIS_SUFFIX.sub(r".\1", column)


def _coordinates(table: Table) -> list[str]:
    """The columns of every point that the header mentions. All need x and y, and all or none z."""
    columns = set(table.columns)
    for name in table.columns:
        if name not in _SLOT and name.endswith((".x", ".y", ".z")):
            for meant in get_close_matches(name[:40], COORDINATES, n=1, cutoff=0.91):
                if meant not in columns:
                    raise table.error(table.header_line, f"unknown column {name!r}; is it {meant!r}?")
    points = [point for point in POINTS if any(f"{point}.{axis}" in columns for axis in "xyz")]
    axes = "xyz" if any(f"{point}.z" in columns for point in points) else "xy"
    return [f"{point}.{axis}" for point in points for axis in axes]
