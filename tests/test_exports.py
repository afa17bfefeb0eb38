import subprocess
import sys

import pytest

import gestured


def test_every_export_can_be_imported():
    assert {"Client", "Recognizer", "train"} <= set(dir(gestured))
    for name in gestured.__all__:
        assert getattr(gestured, name) is not None


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="Recogniser"):
        _ = gestured.Recogniser


def test_importing_the_package_imports_none_of_its_modules():
    code = "import sys, gestured; print(*(name for name in sys.modules if name.startswith('gestured')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["gestured"]
