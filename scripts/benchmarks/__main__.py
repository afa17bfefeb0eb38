"""Run the benchmarks and print their tables as Markdown. Run it alone, on an otherwise idle machine."""

import argparse
import os
import pkgutil
import platform
import subprocess
import sys
from importlib import import_module
from pathlib import Path

NAMES = [m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)]) if not m.name.startswith("_")]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--reference", type=Path, help="the folder that holds data/ and camera/")
    arguments = parser.parse_args()
    if len(arguments.only) == 1:
        print(f"## {arguments.only[0]}\n", flush=True)
        import_module(f"{__package__}.{arguments.only[0]}").run(arguments.reference)
        print()
        return
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n", flush=True)
    reference = ["--reference", str(arguments.reference)] if arguments.reference else []
    for name in arguments.only:
        # A process each, so that no peer's threads or memory weigh on the next.
        subprocess.run([sys.executable, "-m", __package__, "--only", name, *reference], check=True)


main()
