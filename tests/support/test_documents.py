from pathlib import Path

import pytest

from gestured.errors import InputError
from gestured.support.documents import Checked, parse_document, read_document, read_text


class Inner(Checked):
    width_m: float


class Outer(Checked):
    inner: Inner


def test_a_problem_is_named_by_its_dotted_key():
    with pytest.raises(InputError, match=r"^inner\.width_m: .*finite"):
        parse_document('{"inner": {"width_m": NaN}}', Outer)


def test_a_file_may_be_as_large_as_its_limit_and_no_larger(tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("x" * 2048)
    assert len(read_text(path, 2048, "note")) == 2048
    with pytest.raises(InputError, match="larger than 1 kB, the limit for a note"):
        read_text(path, 2047, "note")


def test_a_device_that_never_ends_is_refused():
    with pytest.raises(InputError, match="larger than 64 kB"):
        read_document(Path("/dev/zero"), Outer, "note")
