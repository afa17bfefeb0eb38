"""Which models the daemon runs, and so which the offline commands use."""

from pathlib import Path

from gestured.model.file import load_models, model_files
from gestured.model.model import Model
from gestured.teaching.folders import taught_models


def models_in_use(folder: Path | str | None = None) -> dict[str, Model]:
    """A folder's models. With none, the bundled ones and those taught on this machine, which win a name."""
    models = load_models(folder)
    if folder is None and _has_taught_gestures():
        models |= load_models(taught_models())
    return models


def _has_taught_gestures() -> bool:
    try:
        return bool(model_files(taught_models()))
    except (FileNotFoundError, NotADirectoryError, PermissionError):  # A service's user may have no home.
        return False
