"""An upgrade, a rollback, and an upgrade that fails."""

from pathlib import Path

from machine import CONFIG, check, hears, runs, shell, succeeds, use_simulator

FIRST, NEXT = Path("/opt/gestured/current").readlink().name, "next"
STORED = Path("/var/lib/gestured/stored")


def run() -> None:
    use_simulator()
    STORED.write_text("by the installer")
    config = CONFIG.read_text()
    shell("bash /root/next/install")
    check("an upgrade runs the new release", lambda: runs(NEXT), 0)
    archived = shell(f"tar -xOf /opt/gestured/before-{NEXT}.tar.gz {STORED.relative_to('/')}")
    check("it backed up what was stored", lambda: archived == STORED.read_text(), 0)
    shell("gestured-kiosk rollback")
    check("a rollback runs the old one", lambda: runs(FIRST), 0)

    Path("/opt/gestured", NEXT, "bin/gestured").write_text("#!/bin/sh\nexit 1\n")
    failed = not succeeds("bash /root/next/install")
    check("a release that does not start is undone", lambda: failed and runs(FIRST), 0)
    hears("detections resume", "gesture")
    check("the configuration is as it was", lambda: CONFIG.read_text() == config, 0)
