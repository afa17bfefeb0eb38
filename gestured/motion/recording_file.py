"""Reading recordings from tables and motion capture exports, and writing them as our own CSV files."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Self

import numpy as np

from gestured.errors import InputError
from gestured.motion.body import BODY_POINTS, POINT_NAMES, POINTS, Frame, with_every_row
from gestured.motion.checks.file import checked
from gestured.motion.formats import bvh, c3d, landmark_table, landmarks, native, trc
from gestured.motion.formats.block import Block
from gestured.motion.formats.mapping import FileMapping, read_mapping
from gestured.motion.formats.mediapipe import landmark_names
from gestured.motion.formats.native import COORDINATES
from gestured.motion.formats.table import Table, open_table
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats
from gestured.support.storage import check_writable, explaining_write_errors, write_atomically

#: The most that is held in memory at once, which is about 1 GB either way. A stream has no limit.
MAX_FRAMES = 3_000_000
MAX_FRAMES_WITH_FINGERS = 1_000_000
MAX_FILE_BYTES = 5_000_000_000
#: The readers of motion capture exports, by suffix. Any other file is a table.
EXPORTS = {".bvh": bvh.read_blocks, ".c3d": c3d.read_blocks, ".trc": trc.read_blocks}

_EXPECTED = (
    "a recording starts with a row such as t,right_wrist.x,right_wrist.y,right_wrist.z "
    f"(the points are {POINT_NAMES})"
)
_SYNC_EVERY_S = 2.0
#: Times are written to a microsecond, and coordinates to 0.01 mm.
_TIME_DECIMALS, _COORDINATE_DECIMALS = 6, 5

#: A callback that is given a file, and what had to be assumed or changed to read it.
Say = Callable[[Path, str], None]

log = logging.getLogger(__name__)


def warn(path: Path, remark: str) -> None:
    log.warning("%s: %s", path, remark)


def stream_recording(
    path: Path | str, report: Callable[[float], None] | None = None, say: Say = warn
) -> Iterator[Recording]:
    """Read a file of any length in consecutive pieces, telling `report` the fraction that is read."""
    for piece, _, fraction, _ in _checked_blocks(Path(path), say):
        if report:
            report(fraction)
        yield Recording(piece.t, with_every_row(piece.points))


def read_recording(path: Path | str, say: Say = warn) -> Recording:
    """Read a whole file. One of over MAX_FRAMES_WITH_FINGERS frames has only the rows of BODY_POINTS."""
    too_long = InputError(
        f"{path} is over the limit of {MAX_FILE_BYTES // 10**6:,} MB, or of {MAX_FRAMES:,} frames "
        f"({MAX_FRAMES_WITH_FINGERS:,} with fingers); split it"
    )
    with suppress(OSError):  # Opening it will say why.
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise too_long
    pieces, frames, has_fingers = [], 0, False
    for block in _checked_blocks(Path(path), say):
        pieces.append(block.recording.compact())
        frames += len(block.recording)
        has_fingers |= pieces[-1].points.shape[1] == len(POINTS)
        if frames > (MAX_FRAMES_WITH_FINGERS if has_fingers else MAX_FRAMES):
            raise too_long
    t = np.concatenate([piece.t for piece in pieces])
    points = np.empty((frames, len(BODY_POINTS if frames > MAX_FRAMES_WITH_FINGERS else POINTS), 3))
    while pieces:  # Each is freed once it is copied.
        given = pieces.pop().points
        place = points[frames - len(given) : frames]
        place[:, : given.shape[1]], place[:, given.shape[1] :] = given, np.nan
        frames -= len(given)
    return Recording(t, points)


def _checked_blocks(path: Path, say: Say) -> Iterator[Block]:
    mapping = read_mapping(path)
    export = EXPORTS.get(path.suffix.lower())
    blocks = export(path, mapping) if export else _table_blocks(path, mapping, say)
    block = None
    for block in checked(path, blocks, mapping, lambda remark: say(path, remark)):
        yield block
    if block is None:
        raise InputError(f"{path}: no frames follow the header")


def open_recording_table(path: Path) -> AbstractContextManager[Table]:
    """Open a table of our own columns, or of another tracker's landmarks."""
    return open_table(path, lambda row: native.is_header(row) or landmark_table.is_header(row), _EXPECTED)


def _table_blocks(path: Path, mapping: FileMapping, say: Say) -> Iterator[Block]:
    with open_recording_table(path) as table:
        others = [name[:-1] for name in table.columns if name.endswith("x") and name not in COORDINATES]
        if native.is_header(table.columns) and not mapping.points and not landmark_names(others)[1]:
            yield from native.read_blocks(table)
        else:
            yield from landmarks.read_blocks(table, mapping, lambda remark: say(path, remark))


def write_recording(
    path: Path | str,
    recording: Recording,
    *,
    overwrite: bool = False,
    columns: Mapping[str, Sequence[float]] | None = None,
) -> None:
    """Write a whole recording atomically: the points and axes that it has, and then any other `columns`."""
    columns = columns or {}
    points = with_every_row(recording.points)
    seen = np.isfinite(points)
    kept = np.outer(seen.any(axis=(0, 2)), seen.any(axis=(0, 1))).ravel() | ~seen.any()
    values = np.column_stack([points.reshape(-1, len(COORDINATES))[:, kept], *columns.values()])
    header = _header([name for name, keep in zip(COORDINATES, kept, strict=True) if keep] + [*columns])
    write_atomically(path, header + _rows(recording.t, values), overwrite=overwrite)


def as_written(recording: Recording) -> Recording:
    """Rounded as it would be by writing it and reading it back."""
    return Recording(recording.t.round(_TIME_DECIMALS), recording.points.round(_COORDINATE_DECIMALS))


class RecordingWriter:
    """Writes frames as they come, so that a crash or a full disk keeps all that came before.

    The file has the columns of the body alone, until a frame shows any other point.
    """

    def __init__(self, path: Path | str, *, overwrite: bool = False) -> None:
        self._path = Path(path)
        # Windows refuses other unfit names itself, but would hide this data inside another file.
        if os.name == "nt" and ":" in self._path.name:
            raise InputError(f"cannot write {path}: Windows allows no colon in a file's name")
        check_writable(self._path, overwrite=overwrite)
        with explaining_write_errors(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("a" if overwrite else "x", encoding="utf-8", newline="")
        self._synced_at = time.monotonic()
        self._had_content = self._file.tell() > 0
        self._rows = len(BODY_POINTS)
        self.frames = 0

    def write(self, frame: Frame) -> None:
        with explaining_write_errors(self._path):
            if not self.frames:  # A file that is being replaced lasts until there is something to put in it.
                self._file.truncate(0)
                self._file.write(_header(COORDINATES[: 3 * self._rows]))
            if np.isfinite(frame.points[self._rows :]).any():
                self._add_fingers()
            self._file.write(_rows(np.array([frame.t]), frame.points[: self._rows].reshape(1, -1)))
            self._file.flush()
            self.frames += 1
            if time.monotonic() - self._synced_at > _SYNC_EVERY_S:
                os.fsync(self._file.fileno())
                self._synced_at = time.monotonic()

    def _add_fingers(self) -> None:
        """Replace the file with one that has every column. A crash leaves one or the other."""
        self._file.close()
        try:
            rows = self._path.read_bytes().partition(b"\n")[2]
            ending = b"," * (len(COORDINATES) - 3 * self._rows) + b"\n"
            wider = _header(COORDINATES).encode() + rows.replace(b"\n", ending)
            write_atomically(self._path, wider, overwrite=True)
            self._rows = len(POINTS)
        finally:
            self._file = self._path.open("a", encoding="utf-8", newline="")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with explaining_write_errors(self._path):
            with self._file:
                os.fsync(self._file.fileno())
            if not self.frames and not self._had_content:
                self._path.unlink(missing_ok=True)


def _header(coordinates: Sequence[str]) -> str:
    return ",".join(["t", *coordinates]) + "\n"


def _rows(t: Floats, coordinates: Floats) -> str:
    """CSV lines. Their fixed number of decimals lets the reader notice a last row that was cut short."""
    row = f"%.{_TIME_DECIMALS}f" + f",%.{_COORDINATE_DECIMALS}f" * coordinates.shape[1] + "\n"
    values = np.column_stack([t, np.where(np.isfinite(coordinates), coordinates, np.nan)])
    return "".join(row % tuple(cells.tolist()) for cells in values).replace("nan", "")
