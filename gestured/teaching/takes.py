"""One gesture's takes on disk: ordinary recordings and a labels file, written as each take is made."""

import hashlib
from dataclasses import replace
from pathlib import Path

from gestured.errors import InputError
from gestured.motion.formats.table import explaining_read_errors
from gestured.motion.labels import Label, Take
from gestured.motion.labels_file import read_takes, write_labels
from gestured.motion.names import check_name
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.support.documents import read_document
from gestured.support.storage import explaining_write_errors
from gestured.teaching.folders import first_free
from gestured.teaching.lesson import Lesson

LESSON_FILE, LABELS_FILE = "lesson.json", "labels.csv"


class TakeFolder:
    """`labels.csv` lists the takes that are kept and `dropped.csv` the others. Nothing is ever deleted."""

    def __init__(self, folder: Path, lesson: Lesson) -> None:
        self.folder, self.lesson = folder, lesson
        self.labels_path, self._dropped_path = folder / LABELS_FILE, folder / "dropped.csv"
        self.kept = _read(self.labels_path)
        # A crash in the middle of a move leaves a take in both files.
        names = {take.name for take in self.kept}
        self.dropped = [take for take in _read(self._dropped_path) if take.name not in names]

    @classmethod
    def open(cls, root: Path, name: str) -> "TakeFolder":
        lesson = read_lesson(root / check_name(name))
        if lesson is None:
            raise InputError(f"there are no takes of {name} in {root}")
        return cls(root / name, lesson)

    @property
    def labels(self) -> list[Label]:
        return [label for take in self.kept for label in take.labels]

    @property
    def has_other_movement(self) -> bool:
        return any(not take.labels for take in self.kept)

    @property
    def is_complete(self) -> bool:
        return len(self.labels) >= self.lesson.takes and self.has_other_movement

    def add(self, recording: Recording, label: Label | None) -> None:
        """Save a take of the gesture, or without a label, of other movement."""
        path = first_free(lambda n: self.folder / f"{'take' if label else 'other'}_{n:03}.csv")
        write_recording(path, recording)
        kept = [*self.kept, Take(path.name, recording, (label,) if label else ())]
        _write(self.labels_path, kept)
        self.kept = kept

    def lengthen(self, recording: Recording) -> None:
        """Replace the newest take's recording by one that goes on for longer."""
        write_recording(self.folder / self.kept[-1].name, recording, overwrite=True)
        self.kept[-1] = replace(self.kept[-1], recording=recording)

    def keep(self, name: str, kept: bool) -> None:
        """Drop a take, or bring it back."""
        if all(take.name != name for take in self.kept + self.dropped):
            raise InputError(f"{self.lesson.name} has no take {name!r}")
        files = [(self._dropped_path, self.dropped), (self.labels_path, self.kept)]
        (from_path, source), (to_path, target) = files if kept else files[::-1]
        target += [take for take in source if take.name == name]
        source[:] = [take for take in source if take.name != name]
        _write(to_path, target)
        _write(from_path, source)


def read_lesson(folder: Path) -> Lesson | None:
    """A lesson is named by its folder, as a model is by its file."""
    lesson = read_document(folder / LESSON_FILE, Lesson, "lesson")
    return lesson and lesson.model_copy(update={"name": folder.name})


def revision(folder: Path) -> str:
    """A digest of what training depends on: the lesson, and which takes are kept."""
    paths = [path for name in (LESSON_FILE, LABELS_FILE) if (path := folder / name).is_file()]
    with explaining_read_errors(folder):
        return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _read(path: Path) -> list[Take]:
    return read_takes(path) if path.exists() else []


def _write(path: Path, takes: list[Take]) -> None:
    if takes:
        write_labels(path, sorted(takes, key=lambda take: take.name), overwrite=True)
    else:
        with explaining_write_errors(path):
            path.unlink(missing_ok=True)
