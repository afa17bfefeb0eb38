"""Print the speed benchmarks as the Markdown of docs/performance.md. Run it on an idle Linux machine.

Each module here is one section. Its docstring is the heading and the method, and its `run` prints the tables.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import cv2
import llvmlite.binding

from gestured.capture.camera.networks import FOLDER_VARIABLE

SECTIONS = ("models", "engine", "frames", "kiosk", "camera", "commands", "delay", "library", "files")
NEED_REFERENCE = ("models", "kiosk", "camera", "commands", "files")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--reference", type=Path, help="the folder that holds data/ and camera/")
    parser.add_argument("--update", type=Path, metavar="PAGE", help="also replace these sections of a page")
    parser.add_argument("--in-this-process", choices=SECTIONS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    reference = arguments.reference and arguments.reference.resolve()
    if arguments.in_this_process:
        return print_section(arguments.in_this_process, reference)
    failed = []
    for name in arguments.only:
        if name in NEED_REFERENCE and not reference:
            print(f"{name} is left out, since it needs --reference", file=sys.stderr)
        elif section := measured(name, reference):
            print(section, flush=True)
            if arguments.update:
                replace_section(arguments.update, section)
        else:
            failed.append(name)
    sys.exit(f"failed: {' '.join(failed)}" if failed else 0)


def measured(name: str, reference: Path | None) -> str:
    """Empty if it fails. Each has a process, so that no peer's threads or memory weigh on the next."""
    command = [sys.executable, "-m", __package__, "--in-this-process", name]
    began = time.monotonic()
    done = subprocess.run(
        command + (["--reference", reference] if reference else []), capture_output=True, text=True
    )
    print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)
    if done.returncode:
        print(done.stdout, done.stderr[-3000:], file=sys.stderr)
    return "" if done.returncode else done.stdout


def print_section(name: str, reference: Path | None) -> None:
    module = import_module(f"{__package__}.{name}")
    print(f"## {module.__doc__.strip()}\n")
    cv2.setNumThreads(1)
    if reference:
        os.environ.setdefault(FOLDER_VARIABLE, str(reference / "camera" / "models"))
    with tempfile.TemporaryDirectory() as folder:
        # The user's taught gestures and tracked videos take no part, and gain nothing.
        os.environ.setdefault("UV_CACHE_DIR", str(Path.home() / ".cache" / "uv"))
        os.environ.update(XDG_DATA_HOME=f"{folder}/data", XDG_CACHE_HOME=f"{folder}/cache")
        module.run(reference, Path(folder))
    print(f"Measured on {machine()}.")


def machine() -> str:
    features = llvmlite.binding.get_host_cpu_features()
    names = {"avx512f": "AVX-512", "avx2": "AVX2", "neon": "NEON"}
    vectors = next((name for flag, name in names.items() if features.get(flag)), "no wide vectors")
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    return f"{os.cpu_count()} cores of {processor}, with {vectors} and Python {platform.python_version()}"


def replace_section(page: Path, section: str) -> None:
    """One whose heading is new goes at the end."""
    parts = [*re.split(r"(?m)^(?=## )", page.read_text("utf-8")), section]
    by_heading = {part.partition("\n")[0]: part.strip() for part in parts}
    page.write_text("\n\n".join(by_heading.values()) + "\n", "utf-8")


main()
