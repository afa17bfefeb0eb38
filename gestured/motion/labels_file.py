"""Labels files, and the takes that they describe."""

import csv
import io
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gestured.errors import InputError
from gestured.motion.formats.label_rows import FIXED_COLUMNS, LabelRow, as_cell, read_rows
from gestured.motion.labels import Label, Take, check_unambiguous
from gestured.motion.names import folded
from gestured.motion.recording import Recording
from gestured.motion.recording_file import read_recording
from gestured.support.storage import write_atomically

#: How far outside its recording a label may lie, as when it was rounded or the last frames were dropped.
_SLACK_S = 1.0

ReadRecording = Callable[[Path], Recording]


def read_takes(*labels_paths: Path | str) -> list[Take]:
    """One take for each CSV recording that the files mention. `gestured.read_takes` takes footage too."""
    return list(TakeReader(*labels_paths).takes(read_recording))


class TakeReader:
    """The rows of labels files. Each recording is read only when its turn comes, by the function given."""

    def __init__(self, *labels_paths: Path | str) -> None:
        self.rows = _with_one_spelling([row for path in labels_paths for row in read_rows(Path(path))])
        self._by_file: dict[str, list[LabelRow]] = defaultdict(list)
        for row in self.rows:
            self._by_file[os.path.realpath(row.path)].append(row)

    def __len__(self) -> int:
        return len(self._by_file)

    @property
    def paths(self) -> list[Path]:
        return [row.path for row in self.rows]

    def takes(self, read: ReadRecording) -> Iterator[Take]:
        """One take for each recording, with its labels in order of time."""
        uses = Counter(rows[0].file for rows in self._by_file.values())
        for rows in self._by_file.values():
            first = rows[0]
            yield _take(first.file if uses[first.file] == 1 else str(first.path), rows, read)

    def segments(self, read: ReadRecording) -> Iterator[tuple[str, Recording, Label]]:
        """Each row that names a gesture, in the file's order, with its file as written and its recording."""
        rows = [row for row in self.rows if row.gesture]
        remaining = Counter(row.path for row in rows)
        recordings: dict[Path, Recording] = {}
        for row in rows:
            if row.path not in recordings:
                recordings[row.path] = _recording(row, read)
            yield row.file, recordings[row.path], _label(row, recordings[row.path])
            remaining[row.path] -= 1
            if not remaining[row.path]:
                del recordings[row.path]


def write_labels(path: Path | str, takes: Iterable[Take], *, overwrite: bool = False) -> None:
    """Write each take's name as its `file`. The recordings themselves are not written."""
    takes = list(takes)
    parameters = list(dict.fromkeys(name for take in takes for label in take.labels for name in label.theta))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*FIXED_COLUMNS, *map(as_cell, parameters)])
    for take in takes:
        owner = [as_cell(take.name), as_cell(take.subject)]
        for label in take.labels:
            theta = [label.theta.get(name, "") for name in parameters]
            writer.writerow([*owner, as_cell(label.gesture), label.start, label.end, *theta])
        if not take.labels:
            writer.writerow([*owner, *[""] * (3 + len(parameters))])
    write_atomically(path, text.getvalue(), overwrite=overwrite)


def _with_one_spelling(rows: list[LabelRow]) -> list[LabelRow]:
    """Names that differ only in case or width are one name. Narrow and then small letters win."""

    def spellings(names: set[str]) -> dict[str, str]:
        return {folded(name): name for name in sorted(names, key=lambda n: (folded(n) == n.lower(), n))}

    gestures, subjects = spellings({row.gesture for row in rows}), spellings({row.subject for row in rows})
    return [
        row._replace(gesture=gestures[folded(row.gesture)], subject=subjects[folded(row.subject)])
        for row in rows
    ]


def _take(name: str, rows: list[LabelRow], read: ReadRecording) -> Take:
    recording = _recording(rows[0], read)
    labels = [_label(row, recording) for row in rows if row.gesture]
    distinct: dict[tuple[float, float, str], Label] = {}
    for label in labels:
        twin = distinct.setdefault((label.start, label.end, label.gesture), label)
        if twin.theta != label.theta:
            raise InputError(
                f"{label.origin}: the same gesture as {twin.origin} with other values; remove one"
            )
    subject = next((row.subject for row in rows if row.subject), "")
    return Take(name, recording, tuple(distinct[key] for key in sorted(distinct)), subject)


def _recording(row: LabelRow, read: ReadRecording) -> Recording:
    try:
        return read(row.path)
    except InputError as error:
        raise InputError(f"{row.origin}: {error}") from error


def _label(row: LabelRow, recording: Recording) -> Label:
    first, last = float(recording.t.min()), float(recording.t.max())
    start, end = row.span or (first, last)
    overrun = max(first - start, end - last)
    if start > last + _SLACK_S or end < first - _SLACK_S or overrun > max(5 * _SLACK_S, last - first):
        raise InputError(
            f"{row.origin}: {start} to {end} lies outside {row.file}, which runs from {first} to {last}; "
            "give seconds on the recording's clock, not milliseconds or frame numbers"
        )
    check_unambiguous(row.file, recording, start, end, row.origin)
    return Label(row.gesture, start, end, row.theta, row.origin)
