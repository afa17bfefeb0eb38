"""Reading small files whole, and checking what comes from outside against a pydantic model."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from gestured.errors import InputError

MAX_DOCUMENT_BYTES = 1 << 16
_LONGEST_PROBLEM = 300

T = TypeVar("T", bound=BaseModel)


class Checked(BaseModel):
    """The base of settings and requests: immutable, with no unknown key, NaN or infinity."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def first_problem(error: ValidationError) -> str:
    """One line, as in `screen.width_m: Input should be a finite number`."""
    problem = error.errors()[0]
    where, cause = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
    return (f"{where}: {cause}" if where else cause)[:_LONGEST_PROBLEM]


def read_text(path: Path, limit: int, what: str) -> str:
    """Stops at `limit`, even on a device. The caller adds the path to an OSError or ValueError."""
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(limit + 1)
    if len(text) > limit:
        size = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} kB"
        raise InputError(f"it is larger than {size}, the limit for a {what}")
    return text


def parse_document(text: str | bytes, kind: type[T]) -> T:
    """From JSON."""
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        for problem in error.errors():
            if problem["loc"] == ("format",) and problem["type"] == "literal_error":
                raise InputError(
                    f"its format, {problem['input']!r:.20}, is not one of this release; upgrade gestured"
                ) from None
        raise InputError(first_problem(error)) from None


def read_document(path: Path, kind: type[T], what: str) -> T | None:
    """From a JSON file. None if there is no such file."""
    try:
        return parse_document(read_text(path, MAX_DOCUMENT_BYTES, what), kind)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not a usable {what}: {error}") from error
