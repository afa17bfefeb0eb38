"""Models on disk: one JSON file each, named after its gesture."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json

from gestured.bundled_files import BUNDLED_MODELS
from gestured.errors import InputError
from gestured.model.migration import from_format_1
from gestured.model.model import FORMAT, Model
from gestured.motion.names import check_name
from gestured.support.documents import first_problem, read_text
from gestured.support.storage import check_writable, write_all_atomically

MAX_MODEL_BYTES = 32 * 2**20
MAX_MODELS = 4096


def load_models(folder: Path | str | None = None) -> dict[str, Model]:
    """Every gesture in a folder, by name. With no folder, the bundled ones."""
    return {path.stem: load_model(path) for path in checked_model_files(Path(folder or BUNDLED_MODELS))}


def checked_model_files(folder: Path) -> list[Path]:
    """Refuses a folder that cannot be read, or that has no models or too many."""
    try:
        paths = model_files(folder)
    except OSError as error:
        raise InputError(f"cannot read the folder of models {folder}: {error.strerror}") from error
    if not paths:
        raise InputError(f"{folder} holds no models; make some with: gestured train LABELS --out {folder}")
    if len(paths) > MAX_MODELS:
        raise InputError(f"{folder} holds {len(paths)} models; the limit is {MAX_MODELS}")
    return paths


def model_files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.suffix.lower() == ".json" and not p.name.startswith("."))


def load_model(path: Path) -> Model:
    try:
        check_name(path.stem)
        return _validate(from_json(read_text(path, MAX_MODEL_BYTES, "model")))
    except OSError as error:
        raise InputError(f"cannot read the model {path}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(f"{path} is not a usable model: {first_problem(error)}") from error
    except ValueError as error:
        raise InputError(f"{path} is not a usable model: {error}") from error


def save_models(models: Mapping[str, Model], folder: Path | str, *, overwrite: bool = False) -> None:
    """Write each model to `folder/<name>.json`. If any cannot be written, none is replaced."""
    files = {model_path(folder, name): model.model_dump_json() + "\n" for name, model in models.items()}
    write_all_atomically(files, overwrite=overwrite)


def check_saveable(names: Iterable[str], folder: Path, *, overwrite: bool) -> None:
    for name in names:
        check_writable(model_path(folder, name), overwrite=overwrite)


def model_path(folder: Path | str, name: str) -> Path:
    return Path(folder, f"{check_name(name)}.json")


def _validate(document: object) -> Model:
    version = document.get("format") if isinstance(document, dict) else None
    if not isinstance(version, int):
        raise ValueError("it has no format number")
    if version > FORMAT:
        raise ValueError(
            f"its format, {version}, is newer than this release reads ({FORMAT}); upgrade gestured"
        )
    return Model.model_validate(from_format_1(document) if version == 1 else document)
