"""The guide's code and the worked example, run as a reader would."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "media_keys_categorical.py"


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_guides_code_runs_and_its_assertions_hold():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "library.md").read_text("utf-8"), re.DOTALL)
    assert len(blocks) > 5
    exec(compile("\n".join(blocks), "docs/library.md", "exec"), {})


def test_the_library_tells_four_media_keys_apart():
    assert float(re.search(r"([\d.]+)% right on 200", python(EXAMPLE))[1]) >= 97


def test_the_command_line_learns_the_same_keys_from_pixel_recordings(tmp_path):
    python(EXAMPLE, tmp_path)
    models = tmp_path / "models"
    python("-m", "gestured", "train", tmp_path / "train.csv", "--model", "categorical", "--out", models)
    lines = python("-m", "gestured", "classify", tmp_path / "test.csv", "--models", models).splitlines()
    keys = [key for key in ("volume_up", "volume_down", "previous_track", "next_track") for _ in range(50)]
    right = [json.loads(line)["gesture"] == key for line, key in zip(lines, keys, strict=True)]
    assert sum(right) == pytest.approx(200, abs=6)
