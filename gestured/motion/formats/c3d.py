"""C3D: binary motion capture, read by the `c3d` package."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gestured.errors import InputError
from gestured.motion.checks.clock import MAX_RATE_HZ, MIN_RATE_HZ
from gestured.motion.checks.diagnosis import SourceTraits
from gestured.motion.conventions import metres_in
from gestured.motion.formats.block import BLOCK_LINES, MAX_COORDINATE, Block
from gestured.motion.formats.mapping import FileMapping
from gestured.motion.formats.point_names import find_points
from gestured.motion.formats.table import explaining_read_errors
from gestured.motion.recording import Recording

_LARGEST_COUNT = 0xFFFF


def read_blocks(path: Path, mapping: FileMapping) -> Iterator[Block]:
    with explaining_read_errors(path), path.open("rb") as file:
        with _explaining_damage(path):
            reader = _reader(file)
            # A parameter holds up to 255 names, and a file may have names for markers that it lacks.
            groups = [reader.get(f"POINT:LABELS{number}") for number in ("", *range(2, 10))]
            labels = [str(label).strip("\0 ") for group in groups if group for label in group.string_array]
            labels, rate_hz = labels[: reader.point_used], float(reader.point_rate)
            unit = reader.get("POINT:UNITS")
            traits = SourceTraits(metres_in(unit.string_value if unit else ""), in_studio=True)
            # The first frame is number 1, though some programs write 0.
            first = max(int(reader.first_frame), 1) - 1
        if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
            raise InputError(
                f"{path}: its rate of {rate_hz:g} Hz is outside {MIN_RATE_HZ} to {MAX_RATE_HZ:,.0f}"
            )
        names = find_points(path, labels, mapping)
        frames = (points[names.used] for _, points, _ in reader.read_frames(copy=False))
        done, size = 0, os.fstat(file.fileno()).st_size
        while True:
            with _explaining_damage(path):
                markers = np.array(list(islice(frames, BLOCK_LINES)), dtype=np.float64)
            if not len(markers):
                return
            positions, residuals = markers[..., :3], markers[..., 3]
            positions[(residuals < 0) | (np.abs(positions) > MAX_COORDINATE).any(axis=-1)] = np.nan
            numbers = first + done + np.arange(len(markers))
            done += len(markers)
            recording = Recording(numbers / rate_hz, names.gather(positions))
            yield Block(recording, numbers + 1, file.tell() / size, traits)


def _reader(file: BinaryIO) -> Any:
    import c3d

    class Reader(c3d.Reader):  # type: ignore[misc]
        @property
        def last_frame(self) -> int:
            """Some programs leave a count that has overflowed at its largest, and write frames to the end."""
            last = int(super().last_frame)
            return sys.maxsize - 1 if last == _LARGEST_COUNT and self.point_used else last

    return Reader(file)


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    """The package raises whatever a damaged file leads to, and warns of harmless gaps in its description."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise InputError(
            f"{path} is damaged, or is not a C3D file ({error!s:.100}); export it again"
        ) from error
