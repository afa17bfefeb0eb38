"""Check --mouse and --key on Wayland, in a virtual machine with real systemd, udev and uinput.

The guest has gestured installed as docs/kiosk.md and docs/outputs.md say, and runs guest.py. Needs root on
x86-64, uv, and Debian's debootstrap, e2fsprogs and qemu-system-x86.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
PACKAGES = "systemd,systemd-sysv,udev,kmod,linux-image-amd64,python3,libevdev2,cage,seatd,wev,xwayland"
RELEASE = "opt/gestured/current"
#: The guest has no camera.
LEFT_OUT = ("ai-edge-litert", "matplotlib", "mediapipe", "opencv-python-headless")
#: Kernels for a plain processor can be compiled outside the emulator, which is many times quicker.
KERNELS = ("NUMBA_CPU_NAME=x86-64", "NUMBA_CPU_FEATURES=", "NUMBA_CACHE_DIR=/var/cache/gestured/kernels")
PASSED = "every check passed"

LAUNCHER = f'#!/bin/sh\nexec /{RELEASE}/bin/python -m gestured "$@"\n'
SLOW_MACHINE = (
    f"[Service]\nEnvironment={' '.join(KERNELS)}\nWatchdogSec=120\nTimeoutStartSec=600\nRestart=no\n"
)
CHECKS = f"""[Unit]
Requires=seatd.service
After=seatd.service
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate
[Service]
Type=oneshot
Environment={" ".join(KERNELS)}
ExecStart=/{RELEASE}/bin/python -u /opt/checks/guest.py
ExecStart=/bin/echo {PASSED}
StandardOutput=file:/dev/ttyS0
"""


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def make_system(root: Path) -> None:
    if not (root / "usr/bin/wev").exists():
        run("debootstrap", "--variant=minbase", f"--include={PACKAGES}", "bookworm", root)
    if not (root / RELEASE).exists():
        run("chroot", root, "python3", "-m", "venv", "--without-pip", f"/{RELEASE}")
        run("chroot", root, "useradd", "--system", "--user-group", "--groups", "video,dialout", "gestured")


def install(root: Path) -> None:
    (left_out := root.with_name("left-out.txt")).write_text("\n".join(LEFT_OUT))
    target = ["--target", root / RELEASE / "lib/python3.11/site-packages", "--python-version", "3.11"]
    fresh = ["--reinstall-package", "gestured", "--link-mode", "copy"]
    run("uv", "pip", "install", "--quiet", *target, *fresh, "--excludes", left_out, CHECKOUT)
    units = "etc/systemd/system"
    for name, text in {
        f"{RELEASE}/bin/gestured": LAUNCHER,
        f"{units}/gestured.service": (CHECKOUT / "deploy/gestured.service").read_text(),
        f"{units}/gestured.service.d/slow-machine.conf": SLOW_MACHINE,
        f"{units}/checks.service": CHECKS,
        "opt/checks/guest.py": (HERE / "guest.py").read_text(),
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / RELEASE / "bin/gestured").chmod(0o755)
    for folder in ("deploy", "tests"):
        shutil.copytree(CHECKOUT / folder, root / "opt/checks" / folder, dirs_exist_ok=True)
    inside = ["chroot", root, "env", "-i", "--chdir=/opt/checks", *KERNELS, f"/{RELEASE}/bin/python"]
    run(*inside, "-m", "gestured", "run", "--publish", "ipc:///tmp/once", "--duration", "0.5")
    run(*inside, "-c", "import guest")  # Which leaves its bytecode.


def boot(root: Path) -> bool:
    disk = root.with_name("disk.img")
    disk.unlink(missing_ok=True)
    run("mkfs.ext4", "-q", "-d", root, disk, "3G")
    kernel, initrd = (max(root.glob(f"boot/{name}-*")) for name in ("vmlinuz", "initrd.img"))
    options = "root=/dev/vda rw console=ttyS0 quiet systemd.unit=checks.service"
    command = [
        "timeout",
        "1200",
        "qemu-system-x86_64",
        "-m",
        "2048",
        "-cpu",
        "max",
        "-nographic",
        "-nic",
        "none",
    ]
    command += ["-kernel", str(kernel), "-initrd", str(initrd), "-append", options, "-no-reboot"]
    command += ["-drive", f"file={disk},format=raw,if=virtio"]
    passed = False
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as guest:
        for line in guest.stdout:
            print(text := line.decode(errors="replace").replace("\x1b", "").rstrip(), flush=True)
            passed |= PASSED in text
    disk.unlink()
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the guest's 2 GB of files, which a second run reuses")
    root = parser.parse_args().folder.resolve() / "root"
    root.mkdir(parents=True, exist_ok=True)
    make_system(root)
    install(root)
    sys.exit(0 if boot(root) else "a check failed")


if __name__ == "__main__":
    main()
