"""Recordings as CSV files."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from gestured.arrays import Floats
from gestured.errors import InputError
from gestured.motion.body import POINT_NAMES, Frame, with_every_row
from gestured.motion.body_check import BodyCheck
from gestured.motion.clock_check import ClockCheck
from gestured.motion.recording import Recording
from gestured.motion.recording_rows import COORDINATES, is_header, read_blocks
from gestured.motion.table import open_table
from gestured.storage import check_writable, explaining_write_errors, write_atomically

#: The most that is held in memory at once: over a day at 30 Hz. A stream has no limit.
MAX_FRAMES = 3_000_000
MAX_FILE_BYTES = 1_000_000_000

_EXPECTED = (
    "a recording starts with a row such as t,right_wrist.x,right_wrist.y,right_wrist.z "
    f"(the points are {POINT_NAMES})"
)
_MOST_HELD_PIECES = 32
_SYNC_EVERY_S = 2.0
#: Times are written to a microsecond, and coordinates to 0.01 mm.
_TIME_DECIMALS, _COORDINATE_DECIMALS = 6, 5

log = logging.getLogger(__name__)


def stream_recording(path: Path | str, report: Callable[[float], None] | None = None) -> Iterator[Recording]:
    """Read a file of any length in consecutive pieces, telling `report` the fraction that is read.

    Pieces that look wrong are held back until later ones clear them, so that nothing acts on a mirrored body.
    """
    with open_table(Path(path), is_header, _EXPECTED) as table:
        clock, body = ClockCheck(table), BodyCheck()
        held: list[Recording] = []
        for piece, lines in read_blocks(table):
            if not body.doubt():
                yield from held
                held = []
            elif len(held) == _MOST_HELD_PIECES:
                break
            clock.add(piece.t, lines)
            body.add(piece.points)
            held.append(piece)
            if report:
                report(table.fraction_read)
    if not held:
        raise table.error(table.header_line, "no frames follow the header")
    if doubt := body.doubt():
        raise InputError(f"{path}: {doubt}")
    if caution := body.caution():
        log.warning("%s: %s", path, caution)
    clock.finish()
    yield from held


def read_recording(path: Path | str) -> Recording:
    too_long = InputError(
        f"{path} is over the limit of {MAX_FILE_BYTES // 10**6:,} MB or {MAX_FRAMES:,} frames; split it"
    )
    with suppress(OSError):  # Opening it will say why.
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise too_long
    pieces, frames = [], 0
    for piece in stream_recording(path):
        pieces.append(piece)
        if (frames := frames + len(piece)) > MAX_FRAMES:
            raise too_long
    return Recording.joined(pieces)


def write_recording(path: Path | str, recording: Recording, *, overwrite: bool = False) -> None:
    """Write a whole recording atomically, with columns only for the points and axes that it has."""
    points = with_every_row(recording.points)
    seen = np.isfinite(points)
    kept = np.outer(seen.any(axis=(0, 2)), seen.any(axis=(0, 1))).ravel() | ~seen.any()
    coordinates = points.reshape(-1, len(COORDINATES))[:, kept]
    header = _header([name for name, keep in zip(COORDINATES, kept, strict=True) if keep])
    write_atomically(path, header + _rows(recording.t, coordinates), overwrite=overwrite)


def as_written(recording: Recording) -> Recording:
    """Rounded as it would be by writing it and reading it back."""
    return Recording(recording.t.round(_TIME_DECIMALS), recording.points.round(_COORDINATE_DECIMALS))


class RecordingWriter:
    """Writes frames as they come, so that a crash or a full disk keeps all that came before."""

    def __init__(self, path: Path | str, *, overwrite: bool = False) -> None:
        self._path = Path(path)
        check_writable(self._path, overwrite=overwrite)
        with explaining_write_errors(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("a" if overwrite else "x", encoding="utf-8", newline="")
        self._synced_at = time.monotonic()
        self._had_content = self._file.tell() > 0
        self.frames = 0

    def write(self, frame: Frame) -> None:
        with explaining_write_errors(self._path):
            if not self.frames:  # A file that is being replaced lasts until there is something to put in it.
                self._file.truncate(0)
                self._file.write(_header(COORDINATES))
            self._file.write(_rows(np.array([frame.t]), frame.points.reshape(1, -1)))
            self._file.flush()
            self.frames += 1
            if time.monotonic() - self._synced_at > _SYNC_EVERY_S:
                os.fsync(self._file.fileno())
                self._synced_at = time.monotonic()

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
    """Fixed decimals show where a row was cut."""
    row = f"%.{_TIME_DECIMALS}f" + f",%.{_COORDINATE_DECIMALS}f" * coordinates.shape[1] + "\n"
    values = np.column_stack([t, np.where(np.isfinite(coordinates), coordinates, np.nan)])
    return "".join(row % tuple(cells.tolist()) for cells in values).replace("nan", "")
