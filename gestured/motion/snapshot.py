"""A daemon's last seconds as a recording, with the sensitivity and the disabled gestures at each frame.

These settings are further columns, so the file is still a plain recording. One at its default has no column.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gestured.motion.formats import native
from gestured.motion.formats.table import Table
from gestured.motion.named_points import recording_of
from gestured.motion.recording import Recording
from gestured.motion.recording_file import open_recording_table, write_recording

_SENSITIVITY, _ENABLED = "sensitivity", ".enabled"


class Tuning(NamedTuple):
    sensitivity: float = 0.5
    disabled: tuple[str, ...] = ()


def write_snapshot(path: Path, frames: Sequence[Mapping[str, Any]], *, overwrite: bool = False) -> None:
    """Each frame has `t`, `points` and the fields of a `Tuning`."""
    columns = {
        name + _ENABLED: [float(name not in frame["disabled"]) for frame in frames]
        for name in sorted({name for frame in frames for name in frame["disabled"]})
    }
    if any(frame[_SENSITIVITY] != Tuning().sensitivity for frame in frames):
        columns[_SENSITIVITY] = [frame[_SENSITIVITY] for frame in frames]
    write_recording(path, recording_of(frames), overwrite=overwrite, columns=columns)


def as_tuned(path: Path, pieces: Iterable[Recording], tune: Callable[[Tuning], None]) -> Iterator[Recording]:
    """The pieces of any file, cut where its tuning changes. `tune` is called before each such stretch."""
    tune(Tuning())
    changes = None
    for piece in pieces:
        if changes is None:  # After the first piece, so that the recording's reader reports a bad file.
            changes = _read_changes(path)
        while changes and changes[0][0] <= piece.t[-1]:
            t, tuning = changes.pop(0)
            if at := int(np.searchsorted(piece.t, t)):
                yield Recording(piece.t[:at], piece.points[:at])
            piece = Recording(piece.t[at:], piece.points[at:])
            tune(tuning)
        yield piece


def _read_changes(path: Path) -> list[tuple[float, Tuning]]:
    if path.suffix.lower() != ".csv" or not path.is_file():
        return []
    with open_recording_table(path) as table:
        settings = [name for name in table.columns if name == _SENSITIVITY or name.endswith(_ENABLED)]
        return list(_changes(table, settings)) if settings and native.is_header(table.columns) else []


def _changes(table: Table, settings: list[str]) -> Iterator[tuple[float, Tuning]]:
    """Each time at which the tuning changes, and the new tuning. An empty cell is the default."""
    positions, last = {name: table.position(name) for name in ("t", *settings)}, Tuning()
    for line, cells in table.rows(table.lines, table.line + 1):
        given = {name: cells[at] for name, at in positions.items() if at < len(cells) and cells[at]}
        t = table.seconds(line, "t", given.pop("t", ""))
        values = {name: table.number(line, name, cell) for name, cell in given.items()}
        for name, value in values.items():
            if not 0 <= value <= 1:
                raise table.error(line, f"{name} is {given[name][:40]!r}; give a number from 0 to 1")
        sensitivity = values.pop(_SENSITIVITY, Tuning().sensitivity)
        off = tuple(name.removesuffix(_ENABLED) for name, value in values.items() if not value)
        if (tuning := Tuning(sensitivity, off)) != last and not np.isnan(t):
            yield t, (last := tuning)
