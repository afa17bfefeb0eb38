"""Unpacks an old release as its own guide said to, by hand, for guest/by_hand.py to start and upgrade."""

import sys
from collections.abc import Iterable
from pathlib import Path

from debian import inside, run, write

COMMIT, FOLDER = "2b0644d", "/opt/gestured/0.1.0"
#: Its kernels are kept apart, or the emulator would compile them again at each switch.
OWN_KERNELS = "import os; os.environ['NUMBA_CACHE_DIR'] = '/var/cache/gestured/old-kernels'\n"


def unpack(checkout: Path, root: Path, environment: Iterable[str]) -> None:
    source = root / "root/old"
    source.mkdir()
    run("git", "-C", checkout, "archive", "--output", source / "files.tar", COMMIT)
    run("tar", "-C", source, "-xf", source / "files.tar")
    pip = (sys.executable, "-m", "pip", "--quiet")
    run(*pip, "wheel", "--no-deps", "--wheel-dir", source, source)
    for_guest = ("--python-version=3.11", "--only-binary=:all:")
    run(*pip, "download", *for_guest, "--dest", source / "wheels", *source.glob("*.whl"))
    inside(root, "python3", "-m", "venv", FOLDER)
    inside(root, f"{FOLDER}/bin/pip", "install", "-q", "--no-index", "-f", "/root/old/wheels", "gestured")
    run("rm", "-r", source / "wheels")
    write(root / FOLDER[1:] / "lib/python3.11/site-packages/kernels.pth", OWN_KERNELS)
    once = ("run", "--source=simulator", "--publish=ipc:///tmp/once-old", "--duration=1")
    inside(root, "env", *environment, f"{FOLDER}/bin/gestured", *once)
    inside(root, "chown", "-R", "gestured:", "/var/cache/gestured/old-kernels")
