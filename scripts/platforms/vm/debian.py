"""The guest's files: a folder with Debian 12 in it, and commands that run there at the host's speed."""

import shutil
import subprocess
import sys
from pathlib import Path

#: What docs/kiosk.md asks for, on a system that can boot.
KIOSK = "python3-venv libevdev2 cage chromium seatd systemd-sysv udev linux-image-amd64"
TOOLS = "dbus grim kmod wev xwayland iproute2 podman crun catatonit iptables"
#: An initial disk with only these drivers is quicker to make and to boot.
BOOT = {
    "conf.d/small": "MODULES=list\nCOMPRESS=gzip\n",
    "modules": "virtio_pci\nvirtio_blk\next4\ncrc32c_generic\n",
}
#: Mounts made after this are gone when the command ends, and the host never sees them.
PRIVATE = ("unshare", "--mount", "--pid", "--fork", "--kill-child")


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def inside(root: Path, *command: str | Path, network: bool = False) -> None:
    isolation = [*PRIVATE, *([] if network else ["--net"]), f"--root={root}", "--mount-proc"]
    settings = ["PATH=/usr/sbin:/usr/bin", "HOME=/root", "LANG=C.UTF-8", "DEBIAN_FRONTEND=noninteractive"]
    run(*isolation, "env", "-i", *settings, *command)


def make_base(base: Path) -> None:
    """Debian with Python alone, which also stands in for the container's base image."""
    if not (base / "usr/bin/python3").exists() or (base / "debootstrap").exists():
        run(*PRIVATE, "debootstrap", "--variant=minbase", "--include=python3-venv", "bookworm", base)
        inside(base, "apt-get", "clean")


def make_system(base: Path, root: Path) -> None:
    if not root.exists():
        run("cp", "-a", base, root)
    if (root / "etc/hostname").read_text() != "kiosk\n":
        shutil.copy("/etc/hosts", root / "etc")
        for name, text in BOOT.items():
            write(root / "etc/initramfs-tools" / name, text)
        options = ["-qy", "--no-install-recommends", "-oDPkg::Options::=--force-confold"]
        inside(root, "apt-get", "update", "-q", network=True)
        inside(root, "apt-get", "install", *options, *KIOSK.split(), *TOOLS.split(), network=True)
        inside(root, "apt-get", "clean")
        write(root / "etc/hosts", "127.0.0.1 localhost kiosk\n")
        write(root / "etc/hostname", "kiosk\n")
