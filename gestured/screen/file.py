"""The stored screen calibration."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from gestured.documents import read_document
from gestured.screen.geometry import Screen
from gestured.storage import write_atomically


class _Calibration(BaseModel):
    format: Literal[1]
    screen: Screen


def load_screen(path: Path) -> Screen | None:
    """None if the screen has not been calibrated."""
    stored = read_document(path, _Calibration, "screen calibration")
    return stored.screen if stored else None


def save_screen(path: Path, screen: Screen, *, overwrite: bool = False) -> None:
    text = _Calibration(format=1, screen=screen).model_dump_json(indent=2)
    write_atomically(path, text + "\n", overwrite=overwrite)
