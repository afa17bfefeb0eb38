"""Builds the Dockerfile into the guest's image store, on a stand-in for its base image, with no registry."""

import re
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

import yaml
from debian import PRIVATE, run, write


def build(checkout: Path, base: Path, root: Path, environment: Iterable[str]) -> None:
    store, scratch = root / "var/lib/containers/storage", root.with_name("image")
    for folder in (store, scratch):
        shutil.rmtree(folder, ignore_errors=True)

    def buildah(*arguments: str | Path) -> None:
        where = ("--root", store, "--runroot", scratch / "run", "--storage-driver", "overlay")
        run(*PRIVATE, "--mount-proc", "buildah", *where, *arguments)

    name = re.match(r"FROM (\S+)", (checkout / "Dockerfile").read_text())[1]
    settings = ("PATH=/usr/sbin:/usr/bin", "PIP_NO_INDEX=1", "PIP_FIND_LINKS=/mnt", *environment)
    write(scratch / "Base", f"FROM scratch\nCOPY . /\nENV {' '.join(settings)}\n")
    options = ("build", "--quiet", "--isolation", "chroot", "--format", "docker", "--pull=never")
    buildah(*options, "--tag", f"docker.io/library/{name}", "--file", scratch / "Base", base)
    buildah(*options, "--tag", "gestured", "--volume", f"{root}/root/index:/mnt:ro", checkout)
    write(root / "root/container/start", _podman_command(checkout / "deploy/compose.yaml"))
    shutil.copy(checkout / "deploy/container.toml", root / "root/container")


def _podman_command(compose_file: Path) -> str:
    """The Compose file's service, as one command."""
    text = re.sub(r"\$\{\w+:-(\d+)\}", r"\1", compose_file.read_text())
    service = yaml.safe_load(text)["services"]["gestured"]
    command = ["podman", "run", "--detach", "--name=gestured"]
    command += [f"--init={service['init']}", f"--read-only={service['read_only']}"]
    for key, option in {
        "ports": "publish",
        "tmpfs": "tmpfs",
        "cap_drop": "cap-drop",
        "security_opt": "security-opt",
        "volumes": "volume",
        "device_cgroup_rules": "device-cgroup-rule",
        "group_add": "group-add",
    }.items():
        # Podman 4.3 takes this option with no value.
        command += [f"--{option}={value.removesuffix(':true')}" for value in service[key]]
    return shlex.join([*command, service["image"]])
