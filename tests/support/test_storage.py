import errno
import os
import stat

import pytest

from gestured.errors import InputError
from gestured.support.storage import write_all_atomically, write_atomically


def fill_disk_at(monkeypatch, call):
    calls = iter(range(1, 100))

    def fsync(_):
        if next(calls) == call:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


def test_text_is_written_as_utf8_into_a_new_folder(tmp_path):
    write_atomically(tmp_path / "new" / "a.txt", "θ\n")
    assert [(p.name, p.read_bytes()) for p in (tmp_path / "new").iterdir()] == [("a.txt", "θ\n".encode())]


def test_an_existing_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(InputError, match=r"already exists.*--force"):
        write_atomically(path, "new")
    assert path.read_text() == "old"
    write_atomically(path, b"new", overwrite=True)
    assert path.read_text() == "new"


def test_replacing_keeps_permissions_and_symbolic_links(tmp_path):
    secret, link = tmp_path / "secret", tmp_path / "link"
    secret.write_text("old")
    secret.chmod(0o600)
    link.symlink_to(secret)
    write_atomically(link, "new", overwrite=True)
    assert link.is_symlink()
    assert (secret.read_text(), stat.S_IMODE(secret.stat().st_mode)) == ("new", 0o600)


def test_a_disk_that_fills_at_the_second_file_leaves_both_as_they_were(tmp_path, monkeypatch):
    paths = [tmp_path / "a", tmp_path / "b"]
    write_all_atomically(dict.fromkeys(paths, "old"))
    fill_disk_at(monkeypatch, call=2)
    with pytest.raises(InputError, match=r"cannot write .*b: No space left"):
        write_all_atomically(dict.fromkeys(paths, "new"), overwrite=True)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")


def test_a_folder_or_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(InputError, match="folder or a device"):
            write_atomically(path, "new", overwrite=True)


def test_a_path_through_a_file_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write"):
        write_atomically(tmp_path / "file" / "a", "new")
