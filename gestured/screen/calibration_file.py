"""The stored screen calibration."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from gestured.errors import InputError
from gestured.screen.geometry import Screen
from gestured.support.documents import read_document
from gestured.support.storage import write_atomically


class _Calibration(BaseModel):
    format: Literal[1]
    screen: Screen
    #: The kind of source in whose space the screen was measured, such as "stereo".
    source: str | None = None

    def suits(self, source: str) -> bool:
        """A replay does not say what recorded it, so it is taken to be this machine's real tracker."""
        return self.source in (None, source) or (source == "replay" and self.source != "simulator")


def screen_for(path: Path, source: str) -> tuple[Screen | None, str]:
    """The screen for a daemon, or why the file is not used. Gestures work without it, so this never fails."""
    try:
        stored = _read(path)
    except InputError as error:
        return None, str(error)
    if stored and not stored.suits(source):
        return None, f"the screen calibration {path} is for the source {stored.source}, not {source}"
    return stored.screen if stored else None, ""


def load_screen(path: Path) -> Screen | None:
    """The calibrated screen to use with recordings, if there is one."""
    stored = _read(path)
    return stored.screen if stored and stored.suits("replay") else None


def save_screen(path: Path, screen: Screen, source: str | None = None, *, overwrite: bool = False) -> None:
    text = _Calibration(format=1, screen=screen, source=source).model_dump_json(indent=2, exclude_none=True)
    write_atomically(path, text + "\n", overwrite=overwrite)


def _read(path: Path) -> _Calibration | None:
    return read_document(path, _Calibration, "screen calibration")
