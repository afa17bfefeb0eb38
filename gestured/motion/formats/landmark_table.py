"""Tables of landmarks as people's scripts write them: a row for each frame, each hand or each landmark."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gestured.motion.formats.mapping import FileMapping, mapping_path
from gestured.motion.formats.table import MISSING, Table
from gestured.motion.formats.table_numbers import read_numbers
from gestured.support.arrays import Floats, Ints

MAX_LANDMARKS = 2000

_AXIS = r"(?P<axis>[xyz]|visibility|vis|v|confidence|conf|score)"
_AXIS_LAST = re.compile(rf"(?P<name>.*?)[\s_.:\[(-]*{_AXIS}[])]?", re.IGNORECASE)
_AXIS_FIRST = re.compile(rf"{_AXIS}[\s_.:-]*(?P<name>.*)", re.IGNORECASE)
_TIME_UNITS = "s|secs?|seconds|m(illi)?s(ec(ond)?s?)?|us|ns"
_TIME = re.compile(
    rf"((elapsed|frame|video)_?)?(t|time|time_?stamp|seconds|ms)(_?[(\[]?({_TIME_UNITS})[)\]]?)?"
)
_NUMBERED = r"(_?(id|idx|index|no|num|number|count|name|#))?"
_FRAME = re.compile(rf"frames?{_NUMBERED}")
_LANDMARK = re.compile(rf"(landmark|lm|key_?point|point|joint|marker){_NUMBERED}|name|id|idx|index")
_OWNER = re.compile(r"handedness|hand(_?(label|side|type))?|side|type|part")
_SIDE_OR_PART = re.compile(r"left|right|^[lr]h?$|hand|pose|face", re.IGNORECASE)


class Landmarks(NamedTuple):
    """`values` is (frames, len(names), 4): x, y, z and visibility, with NaN for what is absent."""

    t: Floats
    names: tuple[str, ...]
    values: Floats
    lines: Ints


def is_header(columns: list[str]) -> bool:
    found = _coordinates(columns)
    return bool(found.keys() - {""}) or ("" in found and any(map(_LANDMARK.fullmatch, columns)))


class LandmarkTable:
    def __init__(self, table: Table, mapping: FileMapping) -> None:
        self._table = table
        self._coordinates = _coordinates(table.header)
        landmark = self._column(_LANDMARK) if len(self._coordinates) == 1 else None
        if landmark is not None:
            self._coordinates = {"": next(iter(self._coordinates.values()))}
        #: For each text column that names a row's landmark or hand, the code of each word seen in it.
        self._words: dict[int, dict[str, int]] = {
            position: {} for position in (*self._columns(_OWNER), landmark) if position is not None
        }
        self._landmark = landmark
        self._time, self._frame = self._column(_TIME), self._column(_FRAME)
        self._rate = mapping.rate
        if self._time is None and not mapping.rate:
            raise table.error(
                table.header_line,
                "no column gives the time; add t in seconds, or put the frames a second, as in "
                f"rate = 30, in {mapping_path(table.path).name}",
            )
        if self._time is None and self._frame is None and landmark is not None:
            raise table.error(table.header_line, "no column says which frame a row belongs to; add `frame`")

    @property
    def names(self) -> list[str]:
        """The landmarks that the header names. A table with a row for each has one, with no name."""
        return list(self._coordinates)

    @property
    def has_a_row_a_frame(self) -> bool:
        return not self._words

    def read(self, wanted: Sequence[str]) -> Iterator[Landmarks]:
        """The frames, in blocks. Only the columns of `wanted`, which are among `names`, are parsed."""
        clocks = [position for position in (self._time, self._frame) if position is not None]
        clocks = clocks if self._words else clocks[:1]  # The frame's number serves only to group rows.
        cells = [
            (4 * n + axis, at)
            for n, name in enumerate(wanted)
            for axis, at in self._coordinates[name].items()
        ]
        slots, positions = (list(each) for each in zip(*cells, strict=True))
        codes = {position: _Coder(self._table, position, seen) for position, seen in self._words.items()}
        waiting, waiting_lines = np.empty((0, 2 + len(codes) + len(cells))), np.empty(0, np.int64)
        done = 0
        for values, lines in read_numbers(
            self._table, [*clocks, *codes, *positions], codes, has_clock=bool(clocks)
        ):
            counted = done + np.arange(len(values), dtype=np.float64)
            done += len(values)
            time, frame = (values[:, 0], values[:, len(clocks) - 1]) if clocks else (counted, counted)
            t = time / self._rate if self._time is None and self._rate else time
            rows = np.concatenate([waiting, np.column_stack([t, frame, values[:, len(clocks) :]])])
            lines = np.concatenate([waiting_lines, lines])
            # The last frame may go on in the next block.
            whole = np.flatnonzero(np.diff(rows[:, 1], prepend=np.inf))[-1] if codes else len(rows)
            if len(rows) - whole > 10 * MAX_LANDMARKS:
                raise self._table.error(lines[-1], f"one frame has over {10 * MAX_LANDMARKS:,} rows")
            if whole:
                yield self._frames(rows[:whole], lines[:whole], wanted, slots)
            waiting, waiting_lines = rows[whole:], lines[whole:]
        if len(waiting):
            yield self._frames(waiting, waiting_lines, wanted, slots)

    def _frames(self, rows: Floats, lines: Ints, wanted: Sequence[str], slots: list[int]) -> Landmarks:
        """Gather rows into frames. A row holds its time, its frame, its words' codes and then its cells."""
        values = np.full((len(rows), 4 * len(wanted)), np.nan)
        values[:, slots] = rows[:, 2 + len(self._words) :]
        if not self._words:
            return Landmarks(rows[:, 0].copy(), tuple(wanted), values.reshape(len(rows), -1, 4), lines)
        is_first = np.diff(rows[:, 1], prepend=np.inf) != 0
        has_several = self._landmark is not None and len(self._words[self._landmark]) > 1
        if has_several and is_first.sum() > 0.9 * len(rows) > 8:
            raise self._table.error(lines[0], "the rows seem to be in order of landmark; sort them by frame")
        owners, owner = np.unique(rows[:, 2 : 2 + len(self._words)].astype(int), axis=0, return_inverse=True)
        if len(owners) * len(wanted) > MAX_LANDMARKS:
            raise self._table.error(lines[0], f"over the limit of {MAX_LANDMARKS:,} landmarks")
        frames = np.full((is_first.sum(), len(owners), values.shape[1]), np.nan)
        # Of two rows for one landmark, as for a second person, the first is kept.
        cell, first = np.unique((np.cumsum(is_first) - 1) * len(owners) + owner.ravel(), return_index=True)
        frames.reshape(-1, values.shape[1])[cell] = values[first]
        listed = [list(seen) for seen in self._words.values()]
        starts = [[words[code] for words, code in zip(listed, codes, strict=True)] for codes in owners]
        names = tuple(" ".join([*start, name]).strip() for start in starts for name in wanted)
        return Landmarks(rows[is_first, 0], names, frames.reshape(len(frames), -1, 4), lines[is_first])

    def _columns(self, pattern: re.Pattern[str]) -> list[int]:
        return [position for position, column in enumerate(self._table.columns) if pattern.fullmatch(column)]

    def _column(self, pattern: re.Pattern[str]) -> int | None:
        """The matching column with the longest name, so that `landmark_name` wins over `id`."""
        return max(self._columns(pattern), key=lambda at: len(self._table.columns[at]), default=None)


class _Coder:
    """Numbers the words of a column in the order in which they come."""

    def __init__(self, table: Table, position: int, seen: dict[str, int]) -> None:
        self._table, self._seen = table, seen
        self._is_landmark = not _OWNER.fullmatch(table.columns[position])

    def __call__(self, cell: str) -> float:
        word = cell.strip().removesuffix(".0")[:100]
        if word.lower() in MISSING or not (self._is_landmark or _SIDE_OR_PART.search(word)):
            word = ""
        if len(self._seen) > MAX_LANDMARKS:
            raise self._table.error(self._table.line, f"over the limit of {MAX_LANDMARKS:,} landmarks")
        return self._seen.setdefault(word, len(self._seen))


def _coordinates(header: list[str]) -> dict[str, dict[int, int]]:
    """For each name with an x and a y, the positions of its x, y, z and visibility, under 0 to 3."""
    layouts = []
    for pattern in (_AXIS_LAST, _AXIS_FIRST):
        found: dict[str, dict[int, int]] = defaultdict(dict)
        for position, cell in enumerate(header):
            if len(cell) < 100 and (match := pattern.fullmatch(cell)):
                found[match["name"]].setdefault("xyz".find(match["axis"].lower()) % 4, position)
        layouts.append({name: axes for name, axes in found.items() if axes.keys() >= {0, 1}})
    return max(layouts, key=len)
