"""Where taught gestures and their takes are kept."""

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from gestured.errors import InputError


class Folders(NamedTuple):
    #: The only folder of models, if one is configured. Otherwise taught gestures run beside the bundled ones.
    configured: Path | None
    data: Path

    @classmethod
    def of_this_user(cls, configured: Path | str | None = None) -> "Folders":
        return cls(Path(configured) if configured else None, user_data_path("gestured"))

    @property
    def models(self) -> Path:
        """Where a taught gesture's model goes."""
        return self.configured or self.data / "models"

    @property
    def takes(self) -> Path:
        """The folder with one folder of takes for each gesture."""
        return self.data / "takes"

    def check_models(self, named: Path | None) -> None:
        """Refuse to change another folder than the one that the user has named."""
        if named and named.resolve() != self.models.resolve():
            raise InputError(f"the daemon keeps its models in {self.models}, and not in {named}")

    def removal_mark(self, name: str) -> Path:
        """An empty file that hides a bundled gesture, whose own file belongs to the installation."""
        return self.models / f"{name}.removed"


def first_free(numbered: Callable[[int], Path]) -> Path:
    """The first of `numbered(1)`, `numbered(2)`... that does not exist."""
    return next(path for path in map(numbered, itertools.count(1)) if not path.exists())
