"""Writing files so that a crash, a full disk or a slip of the hand loses nothing."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gestured.errors import InputError


def write_atomically(path: Path | str, data: str | bytes, *, overwrite: bool = False) -> None:
    """Leave either the old file or the whole new one, whatever happens. Missing folders are made."""
    write_all_atomically({Path(path): data}, overwrite=overwrite)


def write_all_atomically(files: Mapping[Path, str | bytes], *, overwrite: bool = False) -> None:
    """Replace no file until all of them are safely on the disk."""
    with ExitStack() as drafting:
        drafts = {}
        for path, data in files.items():
            check_writable(path, overwrite=overwrite)
            drafts[path] = drafting.enter_context(_draft(path, data))
        for path in files:  # Flushing can take seconds, in which a name may have been taken.
            check_writable(path, overwrite=overwrite)
        for path, draft in drafts.items():
            with explaining_write_errors(path):
                draft.replace(path.resolve())  # A symbolic link stays a link.
    for folder in {draft.parent for draft in drafts.values()}:
        _sync_folder(folder)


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


@contextmanager
def _draft(path: Path, data: str | bytes) -> Iterator[Path]:
    """A hidden file beside `path` that holds the data, and is removed afterwards unless it was renamed."""
    draft = path.resolve().with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with explaining_write_errors(path):
            draft.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                file.write(data.encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def _sync_folder(folder: Path) -> None:
    """Make a rename survive a power loss, on the systems that can open a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
