"""Install gestured in each supported way, outside the checkout, and run it as an ordinary user.

The user cannot write to the install and has no home. There being no Docker engine in CI, the Dockerfile's
steps are run in a scratch folder that stands for the image's root. The wheels that they download serve the
other two installs as well. Needs root, uv and setpriv, and checks what is committed.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
USER_ID = "10001"
TIMEOUT_S = 300


def as_user(environment: dict[str, str]) -> list[str]:
    settings = [f"{name}={value}" for name, value in {"HOME": "/nonexistent", **environment}.items()]
    return ["setpriv", f"--reuid={USER_ID}", f"--regid={USER_ID}", "--clear-groups", "env", "-i", *settings]


def run(*command: str | Path, cwd: Path | str = "/") -> str:
    result = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True, timeout=TIMEOUT_S)
    if result.returncode:
        sys.exit(f"{shlex.join(map(str, command))} exited with {result.returncode}\n{result.stdout}")
    return result.stdout


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


@dataclass
class Image:
    """What a Dockerfile builds, with every stage under the one root."""

    root: Path
    context: Path
    environment: dict[str, str]
    workdir: Path = Path("/")
    is_user: bool = False
    commands: dict[str, list[str]] = field(default_factory=dict)

    def build(self) -> None:
        text = (self.context / "Dockerfile").read_text().replace("\\\n", " ")
        rooted = re.sub(r"(?<![\w/.])(?=/(src|opt|etc|var)\b)", str(self.root), text)
        for instruction, argument in re.findall(r"^([A-Z]+) +(.*)", rooted, re.MULTILINE):
            self._follow(instruction, argument)

    def _follow(self, instruction: str, argument: str) -> None:
        match instruction:
            case "WORKDIR":
                self.workdir = Path(argument)
                self.workdir.mkdir(parents=True)
            case "COPY" if not argument.startswith("--from"):
                *sources, target = argument.split()
                (self.workdir / target).parent.mkdir(parents=True, exist_ok=True)
                run("cp", "-r", *sources, self.workdir / target, cwd=self.context)
            case "ENV":
                pairs = argument.replace("$PATH", self.environment["PATH"]).split()
                self.environment.update(pair.split("=", 1) for pair in pairs)
            case "USER":
                require(argument == f"{USER_ID}:{USER_ID}", f"expected the user {USER_ID}, not {argument}")
                self.is_user = True
            case "RUN":
                # Root keeps this machine's settings for reaching its package index.
                # Byte-compiling every library would take longer than running the few that are used here.
                as_root = [
                    "env",
                    "PIP_COMPILE=false",
                    *(f"{name}={value}" for name, value in self.environment.items()),
                ]
                prefix = as_user(self.environment) if self.is_user else as_root
                run(*prefix, "sh", "-ec", argument, cwd=self.workdir)
            case "HEALTHCHECK" | "ENTRYPOINT" | "CMD":
                self.commands[instruction] = json.loads(argument[argument.index("[") :])
            case "FROM" | "COPY" | "VOLUME" | "EXPOSE":
                pass
            case _:
                sys.exit(f"this check does not know the instruction {instruction}")


def check_container(image: Image) -> None:
    """The daemon becomes healthy without compiling anything, and stops cleanly."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        endpoint = f"127.0.0.1:{unused.getsockname()[1]}"
    configuration = image.root / "etc/gestured/gestured.toml"
    configuration.write_text(configuration.read_text().replace("0.0.0.0:5570", endpoint))
    kernels = Path(image.environment["NUMBA_CACHE_DIR"])
    compiled = set(kernels.rglob("*"))
    user = as_user(image.environment | {"TMPDIR": str(temporary_folder(image.root))})

    def health() -> int:
        return subprocess.run(
            [*user, *image.commands["HEALTHCHECK"]], cwd="/", capture_output=True
        ).returncode

    require(health() == 1, "the health check does not fail while no daemon runs")
    with subprocess.Popen([*user, *image.commands["ENTRYPOINT"], *image.commands["CMD"]], cwd="/") as daemon:
        try:
            deadline = time.monotonic() + TIMEOUT_S
            while health():
                require(daemon.poll() is None and time.monotonic() < deadline, "it never became healthy")
                time.sleep(0.5)
        finally:
            daemon.terminate()
    require(daemon.returncode == 0, f"the daemon exited with {daemon.returncode} on SIGTERM")
    require(compiled and compiled == set(kernels.rglob("*")), "the build did not compile every kernel")


def temporary_folder(parent: Path) -> Path:
    folder = parent / "tmp"
    folder.mkdir(exist_ok=True)
    folder.chmod(0o1777)
    return folder


def install(venv: Path, python: Path, *requirement: str | Path) -> dict[Path, bytes]:
    """The files of the package."""
    run("uv", "venv", "--quiet", "--python", python, venv)
    run("uv", "pip", "install", "--quiet", "--python", venv / "bin/python", *requirement)
    files = venv.glob("lib/*/site-packages/gestured/**/*")
    return {path.relative_to(venv): path.read_bytes() for path in files if path.is_file()}


def check_demo(venv: Path, kernels: str) -> None:
    """`kernels` were compiled for another install of the same code."""
    temporary = str(temporary_folder(venv.parent))
    user = as_user({"PATH": os.defpath, "TMPDIR": temporary, "NUMBA_CACHE_DIR": kernels})
    options = ["--publish", "tcp://127.0.0.1:*", "--web", "127.0.0.1:0", "--duration", str(TIMEOUT_S)]
    command = [*user, venv / "bin/gestured", "demo", "--no-browser", *options]
    with subprocess.Popen(command, cwd="/", stdout=subprocess.PIPE, text=True) as demo:
        missing = [
            name for name in ("azimuth_deg", "size_m") if not any(name in line for line in demo.stdout)
        ]
        demo.terminate()
    require(not missing, f"the demo never printed {' or '.join(missing)}")
    require(demo.returncode == 0, f"the demo exited with {demo.returncode} on SIGTERM")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", type=Path, required=True, help="an interpreter that any user can run")
    python = parser.parse_args().python
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scratch.chmod(0o755)
        clone, tools = scratch / "clone", scratch / "bin"
        run("git", "clone", "--quiet", CHECKOUT, clone)
        tools.mkdir()
        (tools / "python3").symlink_to(python)

        image = Image(scratch / "root", clone, {"PATH": f"{tools}:{os.defpath}"})
        image.build()
        check_container(image)
        print("The Dockerfile's steps give a healthy daemon", flush=True)

        wheels = shutil.move(image.root / "src/wheels", scratch / "wheels")
        from_wheel = install(scratch / "wheel", python, "--no-index", "--find-links", wheels, "gestured")
        check_demo(scratch / "wheel", image.environment["NUMBA_CACHE_DIR"])
        print("The demo runs from the wheel, installed with no network", flush=True)

        from_git = install(scratch / "git", python, "--find-links", wheels, f"git+{clone.as_uri()}")
        require(from_git and from_git == from_wheel, "a git URL installs other files than the wheel")
        print("A git URL installs the same files", flush=True)


if __name__ == "__main__":
    main()
