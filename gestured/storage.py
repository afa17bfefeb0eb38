"""Writing files so that a crash, a full disk or a slip of the hand loses nothing."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gestured.errors import InputError


def write_atomically(path: Path | str, data: str | bytes, *, overwrite: bool = False) -> None:
    """Leave either the old file or the whole new one, whatever happens. Missing folders are made."""
    path = Path(path)
    check_writable(path, overwrite=overwrite)
    with explaining_write_errors(path):
        target = path.resolve()  # A symbolic link stays a link.
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data.encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
            check_writable(path, overwrite=overwrite)  # The flush can take seconds.
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    _sync_folder(target.parent)


def check_writable(path: Path, *, overwrite: bool) -> None:
    """Refuse a path that is taken. Call it before long work, so that the work is not wasted."""
    with explaining_write_errors(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device; give the name of a file")
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists; choose another name, or pass --force to replace it")


@contextmanager
def explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power loss, on the systems that can open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
