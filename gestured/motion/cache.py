"""Recordings that are slow to make, kept in the user's cache folder: tracked footage and simulated movement.

Pictures are never kept. An entry is a checksum and then a NumPy file, with a row for each frame: its time and
its coordinates.
"""

import hashlib
import io
import logging
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from gestured.errors import InputError
from gestured.motion.recording import Recording
from gestured.support.storage import write_atomically

MAX_BYTES = 500_000_000
#: Each entry takes up a block of the disk at least, and trimming looks at every one.
MAX_ENTRIES = 20_000

_CHECKSUM_BYTES = hashlib.sha256().digest_size

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("gestured") / "tracks"


def load(key: str) -> Recording | None:
    """None if the entry is missing, unreadable or damaged."""
    path = cache_folder() / key
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, rows = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    if checksum != _checksum(key, rows):
        return None
    with suppress(OSError):
        os.utime(path)  # Trimming goes by the time of last use.
    table = np.load(io.BytesIO(rows))
    return Recording(table[:, 0].copy(), table[:, 1:].reshape(len(table), -1, 3).copy())


def store(key: str, recording: Recording) -> None:
    """A cache that cannot be written costs time on the next run, and nothing else."""
    table = io.BytesIO()
    np.save(table, np.column_stack([recording.t, recording.points.reshape(len(recording), -1)]))
    rows = table.getvalue()
    try:
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(cache_folder() / key, _checksum(key, rows) + rows, overwrite=True)
    except (OSError, InputError):
        _warn_once(cache_folder())


def trim() -> None:
    """Remove the files that were used longest ago, until the rest are within the limits."""
    files = []
    with suppress(OSError):
        for path in cache_folder().iterdir():
            with suppress(OSError):  # Another command may be trimming too.
                status = path.stat()
                files.append((status.st_mtime_ns, status.st_size, path))
    total_bytes = 0
    for count, (_, size, path) in enumerate(sorted(files, reverse=True), start=1):
        total_bytes += size
        if total_bytes > MAX_BYTES or count > MAX_ENTRIES:
            with suppress(OSError):
                path.unlink()


def _checksum(key: str, rows: bytes) -> bytes:
    """It covers the key, so that an entry under another's name counts as damaged."""
    return hashlib.sha256(key.encode() + rows).digest()


@cache
def _warn_once(folder: Path) -> None:
    log.warning("cannot write to the cache %s, so the same work will be done again next time", folder)
