"""Each start is a process of its own, on a small package whose kernel inlines a helper from another file."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core.errors import NumbaError

from gestured.jit import kernel, realtime_kernel

FILES = {
    "__init__.py": "",
    "constants.py": "FACTOR = 2\n",
    "helpers.py": """
from gestured.jit import inlined
from toy import (
    constants,
)

@inlined
def scale(x):
    return x * constants.FACTOR
""",
    "kernels.py": """
import numpy as np
from gestured.jit import kernel
from toy.helpers import scale

@kernel
def compute(x):
    return np.full(2, scale(x))[1]
""",
    "unrelated.py": "",
}
START = """
import json, sys
from gestured.jit import on_compile
{before}
from toy.kernels import compute
compiled = []
with on_compile(compiled.append):
    value = int(compute(10))
print(json.dumps([value, compiled, "numba.np.arraymath" in sys.modules]))
"""
COMPILED, CACHED = ["toy.kernels.compute"], []


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy").mkdir()
    for name, text in FILES.items():
        (tmp_path / "toy" / name).write_text(text)
    return tmp_path / "toy"


def start(toy, before="", **environment):
    """The result, the kernels that had to be compiled, and whether numba's compiler was loaded."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(toy.parent / "cache")} | environment
    command = [sys.executable, "-B", "-c", START.format(before=before)]
    done = subprocess.run(command, cwd=toy.parent, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def cache_files(toy):
    return [path for path in (toy.parent / "cache").rglob("*") if path.is_file()]


def test_the_cache_holds_until_a_file_that_the_kernel_depends_on_changes(toy):
    assert start(toy) == [20, COMPILED, True]
    (toy / "unrelated.py").write_text("EDITED = True\n")
    assert start(toy) == [20, CACHED, False]

    before = (toy / "constants.py").stat()
    (toy / "constants.py").write_text("FACTOR = 3\n")
    os.utime(toy / "constants.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert start(toy) == [30, COMPILED, True]
    assert len(cache_files(toy)) == 1


def test_an_upgrade_under_a_running_process_does_not_poison_the_cache(toy):
    upgrade = "import toy.constants, pathlib; pathlib.Path('toy/constants.py').write_text('FACTOR = 3')"
    assert start(toy, before=upgrade)[0] == 20
    assert not cache_files(toy)


def test_a_cache_that_is_damaged_or_that_numba_cannot_take_leaves_a_working_kernel(toy):
    start(toy)
    (path,) = cache_files(toy)
    path.write_bytes(path.read_bytes()[:2000])
    assert start(toy)[:2] == [20, COMPILED]
    assert start(toy)[:2] == [20, CACHED]

    other_internals = (
        "from numba.core import compiler, cpu; R = compiler.CompileResult; "
        "del R._reduce, R._rebuild, cpu.CPUTargetOptions.__base__._nrt"
    )
    assert start(toy, before=other_internals)[:2] == [20, COMPILED]


def test_a_full_disk_leaves_a_working_kernel_and_no_file(toy):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"
    assert start(toy, before=limit)[:2] == [20, COMPILED]
    assert not cache_files(toy)


def test_an_installation_that_cannot_be_written_caches_in_the_home_folder_or_not_at_all(toy):
    blocked, home = toy / "__pycache__", toy.parent / "home"
    blocked.touch()  # A file in a folder's place stops even root.
    for folder, files in ((blocked, 0), (home, 1)):
        places = {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(folder), "HOME": str(folder)}
        assert start(toy, **places)[:2] == [20, COMPILED]
        assert len(list(toy.parent.rglob("*.kernel"))) == files
    assert start(toy, **places)[:2] == [20, CACHED]


def test_a_realtime_kernel_that_allocates_does_not_compile():
    with pytest.raises((NumbaError, RuntimeError), match="NRT"):
        realtime_kernel(lambda: np.zeros(3).sum())()


@pytest.mark.parametrize("missing", [math.nan, math.inf])
def test_a_kernel_sees_that_a_sum_is_not_finite(missing):
    assert kernel(lambda a, b: (math.isfinite(a + b), np.isfinite(a * b + a)))(missing, 1.0) == (False, False)
