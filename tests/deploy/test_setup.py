"""scripts/setup with a real .venv. Its pip only takes notes; CI starts with a real install."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

PIP = """
import os, sys
if "install" in sys.argv:
    print(sys.argv[-1], file=open(os.environ["INSTALLS"], "a"))
    sys.exit(int(os.environ["PIP_STATUS"]))
"""


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "a checkout"
    (folder / "scripts").mkdir(parents=True)
    shutil.copy(ROOT / "scripts/setup", folder / "scripts")
    shutil.copy(ROOT / "pyproject.toml", folder)
    (tmp_path / "pip.py").write_text(PIP)
    return folder


def set_up(checkout, *extras, python=sys.executable, pip_status=0):
    """The result, and what was installed."""
    installs = checkout.parent / "installs"
    installs.write_text("")
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHON": str(python),
        "PYTHONPATH": str(checkout.parent),
        "INSTALLS": str(installs),
        "PIP_STATUS": str(pip_status),
    }
    result = subprocess.run(
        [checkout / "scripts/setup", *extras], env=environment, capture_output=True, text=True
    )
    return result, installs.read_text().split()


def test_it_installs_only_what_is_missing_or_out_of_date(checkout):
    assert set_up(checkout)[1] == ["."]
    assert set_up(checkout)[1] == []
    assert set_up(checkout, "test,lint")[1] == [".[test,lint]"]
    assert set_up(checkout, "test")[1] == []
    with (checkout / "pyproject.toml").open("a") as file:
        file.write("# changed\n")
    assert set_up(checkout)[1] == ["."]
    assert set_up(checkout, "test")[1] == [".[test]"]
    assert set_up(checkout.rename(checkout.with_name("moved")))[1] == ["."]


def test_failed_install_is_tried_again(checkout):
    result, _ = set_up(checkout, pip_status=1)
    assert (result.returncode, result.stdout) == (2, "")
    assert set_up(checkout)[1] == ["."]


def test_venv_whose_python_has_gone_is_made_again(checkout):
    set_up(checkout)
    (checkout / ".venv/bin/python").unlink()
    assert set_up(checkout)[1] == ["."]


def test_unsupported_python_is_named(checkout, tmp_path):
    old = tmp_path / "python3.9"
    old.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.18\n')
    old.chmod(0o755)
    result, _ = set_up(checkout, python=old)
    assert result.returncode == 2
    assert "3.11 or newer is needed" in result.stderr and "is Python 3.9.18" in result.stderr
    assert not (checkout / ".venv").exists()
