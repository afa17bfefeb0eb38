"""The mapping file, in which a user states what cannot be worked out from a recording or an export."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError, field_validator

from gestured.errors import InputError
from gestured.motion.body import POINT_NAMES, ROW
from gestured.motion.checks.clock import MAX_RATE_HZ, MIN_RATE_HZ
from gestured.motion.conventions import Conventions
from gestured.motion.formats.table import explaining_read_errors
from gestured.support.documents import MAX_DOCUMENT_BYTES, first_problem, read_text

FOLDER_MAPPING = "gestured.mapping.toml"

_Pixels = Annotated[int, Field(ge=1, le=100_000)]


class FileMapping(Conventions):
    #: The file's name for a point of ours, or several whose middle it is. An empty list leaves it out.
    points: dict[str, str | list[str]] = Field(default_factory=dict)
    #: What the names of one person start with, where a file holds several people.
    prefix: str | None = None
    #: Frames a second, for a table that counts frames and has no times.
    rate: Annotated[float, Field(ge=MIN_RATE_HZ, le=MAX_RATE_HZ)] | None = None
    #: The width and height of the picture in which MediaPipe's landmarks were found.
    picture: tuple[_Pixels, _Pixels] | None = None
    #: For exported labels: the recording that they describe, and the ELAN tiers that hold gestures.
    recording: str | None = None
    tiers: list[str] | None = None
    #: For each behavior in BORIS, the parameters that its modifiers are, in order. "" skips one.
    modifiers: dict[str, list[str]] = Field(default_factory=dict)

    @field_validator("points")
    @classmethod
    def _are_ours(cls, points: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
        if unknown := sorted(points.keys() - ROW.keys()):
            raise ValueError(f"{unknown[0][:40]!r} is none of our points, which are {POINT_NAMES}")
        return points


def mapping_path(path: Path) -> Path:
    return path.parent / f"{path.stem}.mapping.toml"


def read_mapping(path: Path) -> FileMapping:
    """The mapping for this one file or, if it has none, for its folder."""
    for candidate in (mapping_path(path), path.parent / FOLDER_MAPPING):
        with explaining_read_errors(path):
            is_there = candidate.is_file()
        if is_there:
            with explaining_read_errors(candidate):
                return _parse(candidate)
    return FileMapping()


def _parse(path: Path) -> FileMapping:
    try:
        return FileMapping.model_validate(tomllib.loads(read_text(path, MAX_DOCUMENT_BYTES, "mapping")))
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a usable mapping: {error}") from None
