"""Which recordings are open for labelling, with which videos, and where their labels go."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gestured.capture.camera.pictures.suffixes import is_footage
from gestured.errors import InputError
from gestured.labelling.store import LabelStore

DEFAULT_LABELS = "labels.csv"


class File(NamedTuple):
    #: The page asks by this, never by a path. It is the same after a restart, for the same labels file.
    id: str
    name: str
    path: Path
    real: Path
    video: Path | None


def open_files(paths: Sequence[Path], labels: Path | None) -> tuple[list[File], LabelStore]:
    """With no recordings, those that the labels mention. A pattern such as * may take in the labels too."""
    if absent := [path for path in paths if not path.is_file()]:
        fault = "is a folder; name the files in it" if absent[0].is_dir() else "does not exist"
        raise InputError(f"{absent[0]} {fault}")
    labels = labels or (paths[0].parent if paths else Path()) / DEFAULT_LABELS
    store = LabelStore(labels)
    mentioned = store.read().entries
    given = {path.resolve(): path for path in paths if path.resolve() != labels.resolve()}
    given = given or {real: entries[0].row.path for real, entries in mentioned.items()}
    if not given:
        raise InputError(f"name the recordings or videos to label; {labels} mentions none")
    # A video that has no labels of its own goes with the recording that has its name.
    stems = {real.with_suffix("") for real in given if not is_footage(real)}
    videos = {
        real.with_suffix(""): path
        for real, path in given.items()
        if is_footage(real) and real.with_suffix("") in stems and real not in mentioned
    }
    files = {real: path for real, path in given.items() if videos.get(real.with_suffix("")) != path}
    names = _short_names(list(files.values()))
    return [
        File(
            _id(labels, real),
            name,
            path,
            real,
            path if is_footage(path) else videos.get(real.with_suffix("")),
        )
        for name, (real, path) in zip(names, files.items(), strict=True)
    ], store


def _id(labels: Path, real: Path) -> str:
    return hashlib.sha256(os.fsencode(f"{labels.resolve()}\n{real}")).hexdigest()[:16]


def _short_names(paths: list[Path]) -> list[str]:
    are_distinct = len({path.name for path in paths}) == len(paths)
    return [os.fsencode(path.name if are_distinct else path).decode(errors="replace") for path in paths]
