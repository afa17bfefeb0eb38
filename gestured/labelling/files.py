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
    #: The page asks for a file by this, never by its path. It stays the same when the server restarts.
    id: str
    name: str
    path: Path
    resolved: Path
    video: Path | None


def open_files(paths: Sequence[Path], labels: Path | None) -> tuple[list[File], LabelStore]:
    """With no `paths`, open those that the labels name. The labels file is skipped if `*` has matched it."""
    if absent := [path for path in paths if not path.is_file()]:
        fault = "is a folder; name the files in it" if absent[0].is_dir() else "does not exist"
        raise InputError(f"{absent[0]} {fault}")
    labels = labels or (paths[0].parent if paths else Path()) / DEFAULT_LABELS
    store = LabelStore(labels)
    mentioned = store.read().entries
    given = {path.resolve(): path for path in paths if path.resolve() != labels.resolve()}
    given = given or {resolved: entries[0].row.path for resolved, entries in mentioned.items()}
    if not given:
        raise InputError(f"name the recordings or videos to label; {labels} mentions none")
    # A video that has no labels of its own goes with the recording that has its name.
    stems = {resolved.with_suffix("") for resolved in given if not is_footage(resolved)}
    videos = {
        resolved.with_suffix(""): path
        for resolved, path in given.items()
        if is_footage(resolved) and resolved.with_suffix("") in stems and resolved not in mentioned
    }
    files = {
        resolved: path for resolved, path in given.items() if videos.get(resolved.with_suffix("")) != path
    }
    opened = []
    for name, (resolved, path) in zip(_short_names(list(files.values())), files.items(), strict=True):
        video = path if is_footage(path) else videos.get(resolved.with_suffix(""))
        opened.append(File(_id(labels, resolved), name, path, resolved, video))
    return opened, store


def _id(labels: Path, resolved: Path) -> str:
    return hashlib.sha256(os.fsencode(f"{labels.resolve()}\n{resolved}")).hexdigest()[:16]


def _short_names(paths: list[Path]) -> list[str]:
    are_distinct = len({path.name for path in paths}) == len(paths)
    return [os.fsencode(path.name if are_distinct else path).decode(errors="replace") for path in paths]
