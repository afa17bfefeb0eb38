"""systemd brings the service back."""

from pathlib import Path

from machine import check, hears, journal, shell, unit, use_simulator

PROCESSES = Path("/sys/fs/cgroup/system.slice/gestured.service/cgroup.procs")


def recovers(fault: str, signal: str) -> None:
    before, pid = PROCESSES.read_text().split(), unit("MainPID")
    shell(f"kill -{signal} {pid}")
    check(f"it is restarted after {fault}", lambda: unit("MainPID") not in ("0", pid))
    hears("detections resume", "gesture")
    check("no old process is left", lambda: not any(Path("/proc", old).exists() for old in before), 0)


def run() -> None:
    use_simulator()
    recovers("a kill", "KILL")
    recovers("a hang", "STOP")
    check("the watchdog saw the hang", lambda: "Watchdog timeout" in journal(), 0)
