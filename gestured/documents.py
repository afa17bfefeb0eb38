"""Small JSON documents, checked against a pydantic model."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from gestured.errors import InputError

MAX_DOCUMENT_BYTES = 1 << 16

T = TypeVar("T", bound=BaseModel)


def parse_document(text: str | bytes, kind: type[T]) -> T:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        problems = error.errors()
    for problem in problems:
        if problem["loc"] == ("format",) and problem["type"] == "literal_error":
            raise InputError(
                f"its format, {problem['input']!r:.20}, is not one of this release; upgrade gestured"
            )
    where = ".".join(map(str, problems[0]["loc"]))
    cause = problems[0]["msg"].removeprefix("Value error, ")
    raise InputError((f"{where}: {cause}" if where else cause)[:300])


def read_document(path: Path, kind: type[T], what: str) -> T | None:
    """None if there is no such file."""
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"it is larger than {MAX_DOCUMENT_BYTES >> 10} kB")
        return parse_document(path.read_text(encoding="utf-8-sig"), kind)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path} is not a usable {what}: {error}") from error
