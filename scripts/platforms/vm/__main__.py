"""Install a kiosk as docs/kiosk.md says, in a virtual machine with real systemd, V4L2 and uinput, and try it.

Needs root on x86-64 Debian 12, with buildah, debootstrap, e2fsprogs and qemu-system-x86, the test extra and
a full clone. The guest has no network.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import container_image
import old_release
from debian import inside, make_base, make_system, run, write

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[2]
KIOSK = "/usr/local/sbin/gestured-kiosk"
PAGE = "http://127.0.0.1:5580/?kiosk"
#: Kernels for a plain processor can be compiled outside the emulator, which is many times quicker.
PLAIN = ("NUMBA_CPU_NAME=x86-64", "NUMBA_CPU_FEATURES=")
#: The modules in guest/ that run after each boot.
BOOTS = (("camera", "faults", "releases", "desktop"), ("reboot", "container", "by_hand"))
CHECKS = """[Unit]
SuccessAction=poweroff
FailureAction=poweroff
After=multi-user.target
[Service]
Type=oneshot
Environment=PYTHONPATH=/opt/checks
ExecStart={python} -u /opt/checks/guest $STEPS
StandardOutput=file:/dev/ttyS0
"""


def install(root: Path) -> None:
    """Unpacking would take the emulator an hour, so it is done as for a disk image: in a chroot."""
    for left in ("opt/gestured", "etc/gestured", "var/cache/gestured", "root"):
        shutil.rmtree(root / left, ignore_errors=True)
    bundle, index, checkout = (root / "root" / name for name in ("next", "index", "checkout"))
    run(CHECKOUT / "deploy/bundle", bundle)
    write(bundle / "release", "next\n")  # The same build under another name, to upgrade to.
    inside(root, "bash", "/root/next/install")

    # The one command, with a folder in place of the package index and the networks' publisher.
    shutil.move(bundle / "wheels", index)
    run(sys.executable, "-m", "pip", "download", "--quiet", "--dest", index, "hatchling")
    shutil.copytree(CHECKOUT, checkout, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    offline = ("PIP_NO_INDEX=1", "PIP_FIND_LINKS=/root/index", "GESTURED_POSE_MODELS=/root/next/pose")
    inside(root, "env", *offline, "/root/checkout/deploy/install", "--browser", PAGE)
    inside(root, "sh", "-c", f"{KIOSK} doctor | grep '^ok.*networks.*/var/cache/gestured'")
    inside(root, "env", *PLAIN, KIOSK, "run", "--publish=ipc:///tmp/once", "--duration=1")
    # The emulator takes about a second for each picture that is tracked.
    with (root / "etc/gestured/gestured.toml").open("a") as config:
        config.write("\n[sources.webcam]\nfps = 2\n")


def add_checks(root: Path) -> None:
    python = Path("/opt/gestured", (root / "opt/gestured/current").readlink(), "bin/python")
    write(root / "etc/systemd/system.conf.d/plain.conf", f"[Manager]\nDefaultEnvironment={' '.join(PLAIN)}\n")
    write(root / "etc/systemd/system/checks.service", CHECKS.format(python=python))
    write(root / "etc/systemd/system/checks.target", "[Unit]\nWants=multi-user.target checks.service\n")
    # The display adapter has no GPU, and Mesa's stand-in for one crashes under the emulator.
    no_gpu = "[Service]\nEnvironment=WLR_RENDERER=pixman\n"
    write(root / "etc/systemd/system/gestured-browser.service.d/no-gpu.conf", no_gpu)
    shutil.rmtree(root / "opt/checks", ignore_errors=True)
    for folder in (HERE / "guest", CHECKOUT / "tests"):
        shutil.copytree(
            folder, root / "opt/checks" / folder.name, ignore=shutil.ignore_patterns("__pycache__")
        )
    warm_up = "import desktop, tests.performances as p; p.acted('swipe_left', 1)"
    inside(root, "env", *PLAIN, "PYTHONPATH=/opt/checks:/opt/checks/guest", python, "-c", warm_up)


def boot(root: Path, disk: Path, steps: list[str]) -> bool:
    """A nanosecond in the guest is one instruction, so the unit's timeouts hold however slow the host is."""
    options = "root=/dev/vda rw console=ttyS0 quiet systemd.unit=checks.target systemd.debug_shell=ttyS1"
    options += f' systemd.setenv="STEPS={" ".join(steps)}"'
    if "reboot" not in steps:  # Two compositors cannot share the seat.
        options += " systemd.mask=gestured-browser.service"
    command = [
        # NumPy's AVX2 sort crashes under QEMU 7.2.
        *("qemu-system-x86_64", "-m", "2048", "-cpu", "max,-avx2", "-icount", "shift=0", "-nic", "none"),
        *("-kernel", max(root.glob("boot/vmlinuz-*")), "-initrd", max(root.glob("boot/initrd.img-*"))),
        *("-append", options, "-drive", f"file={disk},format=raw,if=virtio,cache=unsafe", "-no-reboot"),
        *("-display", "none", "-serial", "stdio", "-serial", "unix:shell,server=on,wait=off"),
        *("-vga", "none", "-device", "virtio-vga,xres=640,yres=400"),
        *("-monitor", "unix:monitor,server=on,wait=off"),
    ]
    passed = False
    with subprocess.Popen(
        command, cwd=disk.parent, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as guest:
        for line in guest.stdout:
            print(text := line.decode(errors="replace").replace("\x1b", "").rstrip(), flush=True)
            passed |= "finished with 0 failures" in text
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for 13 GB of the guest's files, which a second run reuses")
    parser.add_argument("--keep-install", action="store_true", help="try the last run's install again")
    parser.add_argument("--only", nargs="+", choices=sum(BOOTS, ()), help="run just these checks")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    base, root, disk = folder / "base", folder / "root", folder / "disk.img"
    folder.mkdir(parents=True, exist_ok=True)
    make_base(base)
    make_system(base, root)
    if not arguments.keep_install:
        install(root)
        container_image.build(CHECKOUT, base, root, PLAIN)
        old_release.unpack(CHECKOUT, root, PLAIN)
    add_checks(root)
    disk.unlink(missing_ok=True)
    run("mkfs.ext4", "-q", "-d", root, disk, "8G")
    boots = [[step for step in steps if step in (arguments.only or steps)] for steps in BOOTS]
    results = [boot(root, disk, steps) for steps in boots if steps]
    sys.exit(0 if all(results) else "a check failed")


if __name__ == "__main__":
    main()
