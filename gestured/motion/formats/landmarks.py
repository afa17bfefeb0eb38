"""Reading a table of another tracker's landmarks as our points."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from gestured.motion.body import with_every_row
from gestured.motion.formats import mediapipe
from gestured.motion.formats.block import BLOCK_LINES, Block
from gestured.motion.formats.landmark_table import LandmarkTable
from gestured.motion.formats.mapping import FileMapping
from gestured.motion.formats.point_names import PointNames, find_points
from gestured.motion.formats.table import Table
from gestured.motion.recording import Recording


def read_blocks(table: Table, mapping: FileMapping, say: Callable[[str], None]) -> Iterator[Block]:
    reader = _Reader(table, mapping)
    conversion = None
    for block in _joined(reader.blocks()):
        if reader.is_mediapipe:
            points = block.recording.points
            if conversion is None:
                conversion = mediapipe.find_conversion(points, mapping.picture)
                if conversion and conversion.remark:
                    say(conversion.remark + "; a hand with no side is the right" * reader.side_is_assumed)
            points = conversion.convert(points) if conversion else np.full_like(points, np.nan)
            block = block._replace(recording=Recording(block.recording.t, points))
        yield block


class _Reader:
    def __init__(self, table: Table, mapping: FileMapping) -> None:
        self._table, self._mapping = table, mapping
        self._names = lru_cache(maxsize=16)(self._find_names)
        self.is_mediapipe = self.side_is_assumed = False

    def blocks(self) -> Iterator[Block]:
        landmarks = LandmarkTable(self._table, self._mapping)
        header = tuple(landmarks.names)
        # Where the header names every landmark, the columns of the others need not be parsed.
        fixed = self._names(header) if landmarks.has_a_row_a_frame else None
        if fixed:
            self._require_wrist(header)
        seen: dict[str, None] = {}
        is_found = bool(fixed)
        for t, names, values, lines in landmarks.read([header[at] for at in fixed.used] if fixed else header):
            found = fixed or self._names(names)
            values = values if fixed else values[:, found.used]
            is_found |= bool(found.used)
            if not is_found and len(seen) <= 100:  # The names are kept only to explain a refusal.
                seen |= dict.fromkeys(names)
            visibility = values[..., 3]
            # MediaPipe gives hands a visibility of 0.
            values[(visibility < mediapipe.VISIBLE) & (visibility > 0) & self.is_mediapipe] = np.nan
            yield Block(Recording(t, found.gather(values[..., :3])), lines, self._table.fraction_read)
        if seen and not is_found:
            self._require_wrist(tuple(seen))

    def _find_names(self, names: tuple[str, ...]) -> PointNames:
        renamed, is_mediapipe = mediapipe.landmark_names(names)
        found = PointNames(self._table.path, renamed, self._mapping, spelt=names)
        self.is_mediapipe |= is_mediapipe
        self.side_is_assumed |= found.side_is_assumed
        return found

    def _require_wrist(self, names: tuple[str, ...]) -> None:
        find_points(self._table.path, mediapipe.landmark_names(names)[0], self._mapping, spelt=names)


def _joined(blocks: Iterator[Block]) -> Iterator[Block]:
    """Regroup into blocks of the usual number of frames, since a frame may take many rows."""
    waiting: list[Block] = []
    for block in blocks:
        waiting.append(block)
        if sum(len(each.lines) for each in waiting) >= BLOCK_LINES:
            yield _as_one(waiting)
            waiting = []
    if waiting:
        yield _as_one(waiting)


def _as_one(blocks: list[Block]) -> Block:
    whole = Recording.joined(Recording(each.t, with_every_row(each.points)) for each, *_ in blocks)
    return Block(whole.compact(), np.concatenate([block.lines for block in blocks]), blocks[-1].fraction)
