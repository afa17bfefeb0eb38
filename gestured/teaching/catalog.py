"""The gestures on a machine, and adding, removing and restoring them. No model is ever deleted."""

import filecmp
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from gestured.bundled_files import BUNDLED_MODELS
from gestured.errors import InputError
from gestured.model.file import load_model, model_files, model_path
from gestured.motion.names import folded
from gestured.protocol.control import NoAnswer
from gestured.support.storage import explaining_write_errors, write_atomically
from gestured.teaching.folders import Folders, first_free
from gestured.teaching.in_use import own_files
from gestured.teaching.lesson_store import gesture_of, has_takes, lesson_folders, summary
from gestured.teaching.question import Answers, ask
from gestured.teaching.takes import revision

Kind = Literal["bundled", "taught", "replaces the bundled one", "unusable", "removed", "not trained"]
#: Has the daemon read the folders again, and raises if it will not run what is there.
Reload = Callable[[], object]

_EARLIER_MODELS = "earlier"


class TakesSummary(BaseModel):
    folder: str
    summary: str
    empty: bool
    revision: str


class Entry(BaseModel):
    name: str
    kind: Kind
    #: Why an unusable model is so.
    problem: str
    removable: bool
    #: What restoring would bring back.
    restores: Literal["bundled", "taught"] | None
    takes: TakesSummary | None
    set_aside: list[TakesSummary]


def entries(folders: Folders) -> list[Entry]:
    """Everything that has a model or takes, or had them."""
    own = {path.stem: path for path in own_files(folders)}
    bundled = {path.stem: path for path in model_files(BUNDLED_MODELS)}
    earlier = {path.name.partition(".")[0] for path in _earlier_models(folders)}
    lessons = lesson_folders(folders.takes)

    def kind_of(name: str) -> Kind:
        if name not in own:
            if name in bundled and not folders.configured:
                return "removed" if folders.removal_mark(name).exists() else "bundled"
            return "removed" if name in earlier else "not trained"
        if name not in bundled:
            return "taught"
        is_copy = filecmp.cmp(own[name], bundled[name], shallow=False)
        return "bundled" if is_copy else "replaces the bundled one"

    def entry(name: str) -> Entry:
        problem = _problem(own[name], own[name].stat().st_mtime_ns) if name in own else ""
        kind: Kind = "unusable" if problem else kind_of(name)
        its = {folder.name: _takes(folder) for folder in lessons if gesture_of(folder) == name}
        taught: Literal["taught"] | None = "taught" if kind == "removed" else None
        return Entry(
            name=name,
            kind=kind,
            problem=problem,
            removable=kind not in ("removed", "not trained"),
            restores="bundled" if name in bundled and kind != "bundled" else taught,
            takes=its.pop(name, None),
            set_aside=list(its.values()),
        )

    names = {*own, *earlier, *map(gesture_of, lessons), *(() if folders.configured else bundled)}
    with explaining_write_errors(folders.models):
        return [entry(name) for name in sorted(names)]


def check_letter_case(folders: Folders, name: str) -> None:
    """Refuse `Wave` beside `wave`. On Windows and macOS, its files would overwrite the other's unasked."""
    alike = [entry.name for entry in entries(folders) if folded(entry.name) == folded(name)]
    if alike and name not in alike:
        raise InputError(f"{name} differs from {alike[0]} only in letter case; use that, or another name")


def ask_to_replace(folders: Folders, name: str, answers: Answers) -> None:
    check_letter_case(folders, name)
    for entry in entries(folders):
        if entry.name == name and entry.removable:
            restorable = " The bundled one can be restored later." if entry.kind == "bundled" else ""
            text = f"There is already a gesture named {name}. Replace it?{restorable}"
            ask(text, {"replace": "Replace it"}, answers)


def install(folders: Folders, name: str, model: bytes, reload: Reload) -> None:
    _change(_vacate(folders, name) | {model_path(folders.models, name): model}, reload)


def remove(folders: Folders, name: str, answers: Answers, reload: Reload) -> None:
    entry = _entry(folders, name)
    if not entry.removable:
        raise InputError(f"{name} has no model to remove")
    stay = " Its takes stay." if entry.takes and not entry.takes.empty else ""
    ask(f"Remove the gesture {name}? It can be restored.{stay}", {"yes": "Remove it"}, answers)
    files = _vacate(folders, name)
    # Removing an unusable model hides nothing: the bundled one has been running in its place.
    if not folders.configured and entry.kind in ("bundled", "replaces the bundled one"):
        files[folders.removal_mark(name)] = b""
    _change(files, reload)


def restore(folders: Folders, name: str, answers: Answers, reload: Reload) -> None:
    entry = _entry(folders, name)
    if not entry.restores:
        raise InputError(f"{name} has nothing to restore: it is {entry.kind}")
    instead = " The one that replaced it is set aside." if entry.removable else ""
    ask(f"Restore the {entry.restores} gesture {name}?{instead}", {"yes": "Restore it"}, answers)
    files = _vacate(folders, name)
    with explaining_write_errors(folders.models):
        if entry.restores == "taught":
            its = (path for path in _earlier_models(folders) if path.name.startswith(f"{name}."))
            newest = max(its, key=lambda path: path.stat().st_mtime_ns)
            files |= {model_path(folders.models, name): newest.read_bytes(), newest: None}
        elif folders.configured:
            files[model_path(folders.models, name)] = model_path(BUNDLED_MODELS, name).read_bytes()
        else:
            files[folders.removal_mark(name)] = None
    _change(files, reload)


def _vacate(folders: Folders, name: str) -> dict[Path, bytes | None]:
    """The changes that move this gesture's own model, if it has one, among the earlier ones."""
    for path in own_files(folders):
        if path.stem == name:
            copy = first_free(lambda n: folders.models / _EARLIER_MODELS / f"{name}.{n}.json")
            with explaining_write_errors(path):
                return {copy: path.read_bytes(), path: None}
    return {}


def _change(files: Mapping[Path, bytes | None], reload: Reload) -> None:
    """Write these files in order, or delete those with no content. If the daemon refuses, undo it."""
    before: dict[Path, bytes | None] = {}
    try:
        for path, content in files.items():
            with explaining_write_errors(path):
                was = path.read_bytes() if path.exists() else None
            _put(path, content)
            before[path] = was
        reload()
    except (InputError, NoAnswer) as error:
        for path in reversed(before):
            _put(path, before[path])
        if isinstance(error, NoAnswer):
            raise
        with suppress(InputError, NoAnswer):
            reload()  # Clears the refusal from the daemon's status.
        raise InputError(f"nothing was changed: {error}") from None


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        with explaining_write_errors(path):
            path.unlink(missing_ok=True)
    else:
        write_atomically(path, content, overwrite=True)


def _entry(folders: Folders, name: str) -> Entry:
    listed = {entry.name: entry for entry in entries(folders)}
    if name not in listed:
        raise InputError(f"there is no gesture {name[:80]!r}; the gestures are {', '.join(listed)}")
    return listed[name]


def _earlier_models(folders: Folders) -> list[Path]:
    return list((folders.models / _EARLIER_MODELS).glob("*.*.json"))


def _takes(folder: Path) -> TakesSummary:
    return TakesSummary(
        folder=folder.name, summary=summary(folder), empty=not has_takes(folder), revision=revision(folder)
    )


@lru_cache(maxsize=4096)
def _problem(path: Path, changed_ns: int) -> str:
    """Why a model is unusable. It is cached by `changed_ns`, since the page asks every second."""
    try:
        load_model(path)
    except InputError as error:
        return str(error)
    return ""
