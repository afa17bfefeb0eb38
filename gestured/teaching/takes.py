"""One gesture's takes on disk: ordinary recordings and a labels file, written as each take is made."""

import itertools
from pathlib import Path

from gestured.documents import read_document
from gestured.errors import InputError
from gestured.motion.labels import Label, Take
from gestured.motion.labels_file import read_takes, write_labels
from gestured.motion.names import check_name
from gestured.motion.recording import Recording
from gestured.motion.recording_file import write_recording
from gestured.storage import explaining_write_errors, write_atomically
from gestured.teaching.lesson import Lesson

_LESSON = "lesson.json"


class TakeFolder:
    """`labels.csv` lists the takes that are kept and `dropped.csv` the others. Nothing is ever deleted."""

    def __init__(self, folder: Path, lesson: Lesson) -> None:
        self.folder, self.lesson = folder, lesson
        self.labels_path, self._dropped_path = folder / "labels.csv", folder / "dropped.csv"
        self.kept = _read(self.labels_path)
        # A crash in the middle of a move leaves a take in both files.
        names = {take.name for take in self.kept}
        self.dropped = [take for take in _read(self._dropped_path) if take.name not in names]

    @classmethod
    def begin(cls, root: Path, lesson: Lesson, *, afresh: bool = False) -> "TakeFolder":
        """Carry on with earlier takes of this gesture, or set them aside if they had other parameters."""
        folder = root / lesson.name
        earlier = None if afresh else read_lesson(folder)
        if folder.exists() and (earlier is None or earlier.parameter_names != lesson.parameter_names):
            with explaining_write_errors(folder):
                folder.rename(_unused(root, f"{lesson.name}.{{}}"))
        write_atomically(folder / _LESSON, lesson.model_dump_json(indent=2) + "\n", overwrite=True)
        return cls(folder, lesson)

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

    def add(self, recording: Recording, label: Label | None) -> None:
        """Save a take of the gesture, or without a label, of other movement."""
        path = _unused(self.folder, "take_{:03}.csv" if label else "other_{:03}.csv")
        write_recording(path, recording)
        kept = [*self.kept, Take(path.name, recording, (label,) if label else ())]
        _write(self.labels_path, kept)
        self.kept = kept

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
    lesson = read_document(folder / _LESSON, Lesson, "lesson")
    return lesson and lesson.model_copy(update={"name": folder.name})


def lesson_names(root: Path) -> list[str]:
    """Without those that were set aside, whose folders have a dot and a number added."""
    return sorted(path.parent.name for path in root.glob(f"*/{_LESSON}") if "." not in path.parent.name)


def _read(path: Path) -> list[Take]:
    return read_takes(path) if path.exists() else []


def _write(path: Path, takes: list[Take]) -> None:
    if takes:
        write_labels(path, sorted(takes, key=lambda take: take.name), overwrite=True)
    else:
        with explaining_write_errors(path):
            path.unlink(missing_ok=True)


def _unused(folder: Path, pattern: str) -> Path:
    return next(path for n in itertools.count(1) if not (path := folder / pattern.format(n)).exists())
