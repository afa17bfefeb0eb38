"""What the checks in the guest share. Its seconds count instructions, so a busy host changes nothing."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from gestured import Client

ENDPOINT = "tcp://127.0.0.1:5570"
CONFIG = Path("/etc/gestured/gestured.toml")


def shell(command: str) -> str:
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def succeeds(command: str) -> bool:
    return subprocess.run(command, shell=True).returncode == 0


def journal() -> str:
    return shell("journalctl --boot --unit gestured --output cat")


def unit(name: str) -> str:
    return shell(f"systemctl show gestured --value --property {name}")


def runs(release: str) -> bool:
    return f"/opt/gestured/{release}/bin/" in Path(f"/proc/{unit('MainPID')}/cmdline").read_text()


def check(what: str, holds: Callable[[], object], patience_s: float = 60) -> None:
    deadline = time.monotonic() + patience_s
    while not holds():
        if time.monotonic() > deadline:
            raise AssertionError(what)
        time.sleep(0.2)
    print(f"ok at {time.monotonic():.0f} s: {what}")


def hears(what: str, family: str, **fields: object) -> None:
    """Check that the daemon publishes such a message from now on."""
    with Client(ENDPOINT, topics=[family], on_trouble=lambda _: None) as client:

        def came() -> bool:
            message = client.receive(1)
            return bool(message) and all(getattr(message, name) == fields[name] for name in fields)

        check(what, came)


def use_simulator() -> None:
    if "simulator" not in (text := CONFIG.read_text()):
        CONFIG.write_text(text.replace("webcam:0", "simulator"))
        shell("systemctl reload gestured")
