"""Which models the daemon runs, and so which the offline commands use."""

import logging
from contextlib import suppress
from pathlib import Path

from gestured.bundled_files import BUNDLED_MODELS
from gestured.errors import InputError
from gestured.model.file import checked_model_files, load_model, load_models, model_files
from gestured.model.model import Model
from gestured.teaching.folders import Folders

log = logging.getLogger(__name__)


def models_in_use(folder: Path | str | None = None) -> dict[str, Model]:
    """A folder's models, or else the bundled and the taught ones. A taught one replaces its namesake."""
    if folder:
        return load_models(folder)
    models, unusable = readable_models(Folders.of_this_user())
    for problem in unusable.values():
        log.warning("%s", problem)
    return models


def readable_models(folders: Folders) -> tuple[dict[str, Model], dict[str, str]]:
    """The models that can be read, and what is wrong with each of the others. Both are by name."""
    models, unusable = {}, {}
    for path in _files_in_use(folders):
        try:
            models[path.stem] = load_model(path)
        except InputError as error:
            unusable[path.stem] = str(error)
    if not models:
        raise InputError(next(iter(unusable.values()), "at least one gesture has to stay"))
    return models, unusable


def own_files(folders: Folders) -> list[Path]:
    """The models in the folder that teaching writes to."""
    # A service's user may have no home.
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        return model_files(folders.models)
    return []


def _files_in_use(folders: Folders) -> list[Path]:
    if folders.configured:
        return checked_model_files(folders.configured)
    files = checked_model_files(BUNDLED_MODELS)
    with suppress(PermissionError):
        files = [path for path in files if not folders.removal_mark(path.stem).exists()]
    return files + own_files(folders)
