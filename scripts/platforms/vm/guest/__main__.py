"""Runs as root in the guest. Each argument names a module of checks."""

import importlib
import sys
import traceback

from machine import shell


def passes(step: str) -> bool:
    print(f"== {step}")
    try:
        importlib.import_module(step).run()
    except Exception:
        print(f"FAILED: {step}\n{traceback.format_exc()}")
        print(shell("journalctl --lines 40 --output short-monotonic"))
        return False
    return True


if __name__ == "__main__":
    failures = [step for step in sys.argv[1:] if not passes(step)]
    print(f"finished with {len(failures)} failures")
