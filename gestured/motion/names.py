"""Names of gestures and parameters, which become file names, topics and OSC addresses."""

import re
import unicodedata

from gestured.errors import InputError

MAX_NAME_LENGTH = 64
_NAME = re.compile(r"\w[\w-]*")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_MAX_NAME_BYTES = 200  # File systems allow 255, and a letter can take four.


def folded(name: str) -> str:
    """A key under which names are equal if they differ only in case, width or the coding of accents."""
    return unicodedata.normalize("NFKC", name).lower()


def composed(name: str) -> str:
    """With each accent joined to its letter, as it is typed. macOS may store them apart."""
    return unicodedata.normalize("NFC", name)


def check_name(name: str) -> str:
    """Return `name` if it is safe in all of those places."""
    if len(name) > MAX_NAME_LENGTH or len(name.encode(errors="replace")) > _MAX_NAME_BYTES:
        raise InputError(f"the name {name[:20]!r}... is too long; use at most {MAX_NAME_LENGTH} characters")
    # Many scripts write vowels and tones as marks on a letter, and `\w` leaves those out.
    letters = name[:1] + "".join(each for each in name[1:] if not unicodedata.category(each).startswith("M"))
    if not _NAME.fullmatch(letters):
        raise InputError(f"{name!r} cannot be a name; use only letters, digits, _ and -, as in swipe_left")
    if _WINDOWS_DEVICE.fullmatch(name):
        raise InputError(f"{name!r} cannot be a name, since Windows allows no such file; choose another")
    return name
