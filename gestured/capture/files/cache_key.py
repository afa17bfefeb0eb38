"""A name for everything that decides which points a video or photograph gives."""

import hashlib
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from gestured import capture
from gestured.capture.camera.networks import NETWORK_FILES
from gestured.capture.camera.pictures.suffixes import is_photograph
from gestured.errors import InputError
from gestured.motion import body, recording_file

# Any of OpenCV's four distributions may be the one that is installed.
_DISTRIBUTIONS = (
    *("gestured", "ai-edge-litert", "numpy", "simplejpeg"),
    *(f"opencv{extra}-python{kind}" for extra in ("", "-contrib") for kind in ("", "-headless")),
)


def cache_key(path: Path) -> str:
    """The file's name and date play no part, so a copy is not tracked again and an edit always is."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder, a pipe or a device; give a video or a photograph")
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    return hashlib.sha256(f"{content} {is_photograph(path)} {_tracker_fingerprint()}".encode()).hexdigest()


@cache
def _tracker_fingerprint() -> str:
    """The code with its default settings, the networks, the libraries and the kind of machine."""
    digest = hashlib.sha256(f"{platform.system()} {platform.machine()}".encode())
    modules = sorted(Path(capture.__file__).parent.rglob("*.py"))
    for module in (*modules, Path(body.__file__), Path(recording_file.__file__)):
        digest.update(module.read_bytes())
    for network in NETWORK_FILES:  # No other bytes are ever loaded under these names.
        digest.update(network.sha256.encode())
    for name in _DISTRIBUTIONS:
        with suppress(PackageNotFoundError):
            digest.update(f"{name} {version(name)}".encode())
    return digest.hexdigest()
