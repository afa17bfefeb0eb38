"""Somebody who does what a page says, from top to bottom, in a folder of their own."""

import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import mkstemp

from gestured.protocol.control import Control, NoAnswer
from gestured.protocol.endpoints import control_path
from tests.commands import GESTURED
from tests.manual.pages import ROOT, blocks
from tests.service.harness import free_port, wait_for

#: CI runs as root, and a developer has a desktop and a camera, so a block that lacks its mark is not run.
_HARMLESS = r"(gestured|python|mkdir) (?!.*(--mouse|--key |webcam:|stereo:|/dev/))"
_DAEMON = r"gestured (run|demo)\b"
_ENDS_BY_ITSELF = r"--duration|replay:"
#: The other commands that go on until Ctrl-C, and what each prints once it is at work.
_AT_WORK = {
    "gestured listen": "confidence",
    "gestured label": "http://",
    "gestured emulate": "shoulders_m",
    "python client.py": "azimuth_deg|size_m",
}


class Terminal:
    def __init__(self, line, folder, env):
        self.line = line
        self._out, self._err = (Path(mkstemp(dir=folder.parent)[1]) for _ in range(2))
        with self._out.open("w") as out, self._err.open("w") as err:
            self._process = subprocess.Popen(
                ["bash", "-c", line], cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err
            )

    @property
    def output(self):
        return self._out.read_text("utf-8")

    def __str__(self):
        return f"$ {self.line}\n{self._err.read_text('utf-8')}{self.output}"

    def wait_for_the_end(self):
        assert self._process.wait() == 0, str(self)

    def wait_until(self, condition):
        wait_for(lambda: condition() or self._process.poll() is not None)
        assert self._process.poll() is None, str(self)

    def stop(self):
        """Whether it had been working until now."""
        self._process.terminate()
        return self._process.wait() in (0, -signal.SIGTERM)


class Reader:
    def __init__(self, scratch):
        self._folder, programs = scratch / "clone", scratch / "bin"
        for name in ("examples", "tests"):
            self._folder.mkdir(exist_ok=True)
            (self._folder / name).symlink_to(ROOT / name)
        programs.mkdir()
        for name, command in {"gestured": GESTURED, "python": [sys.executable]}.items():
            (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            (programs / name).chmod(0o755)
        self._ports = {"5560": str(free_port()), "5570": str(free_port())}
        self._endpoint = f"tcp://127.0.0.1:{self._ports['5570']}"
        self._env = os.environ | {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "PYTHONPATH": f"{Path(__file__).with_name('site')}:{ROOT}",
            "PYTHONUNBUFFERED": "1",
            "MANUAL_ENDPOINT": self._endpoint,
            "XDG_DATA_HOME": str(scratch / "data"),
            "BROWSER": "true",
        }
        self._terminals, self._daemon, self._variables = [], None, {}

    def follow(self, page):
        try:
            for block in blocks(page):
                self._do(block, page)
        finally:
            failed = [str(terminal) for terminal in reversed(self._terminals) if not terminal.stop()]
            print(*self._terminals, sep="\n")
        assert failed == []

    def output_of(self, start):
        """What the first command that starts so has printed."""
        return next(terminal.output for terminal in self._terminals if terminal.line.startswith(start))

    def _do(self, block, page):
        text = re.sub(r"(?<=:)55[67]0\b", lambda port: self._ports[port[0]], block.runnable)
        if block.file_name:
            (self._folder / block.file_name).write_text(text, "utf-8")
        elif block.language == "sh":
            for line in filter(None, (re.sub(r"(^|\s+)#.*", "", line) for line in text.splitlines())):
                self._type(line)
        elif block.language == "python" and "Client" in text:
            (self._folder / "client.py").write_text(text, "utf-8")
            self._type("python client.py")
        elif block.language == "python":
            with chdir(self._folder):
                exec(compile(text, f"a block of {page.name}", "exec"), self._variables)

    def _type(self, line):
        assert re.match(_HARMLESS, line), f"put a line `# Needs …` above {line!r}"
        is_daemon = re.match(_DAEMON, line)
        if is_daemon and self._daemon:
            self._daemon.stop()
        self._terminals.append(terminal := Terminal(line.removesuffix(" &"), self._folder, self._env))
        if is_daemon and not re.search(_ENDS_BY_ITSELF, line):
            self._daemon = terminal
            terminal.wait_until(self._is_tracking)
        elif sign := _AT_WORK.get(" ".join(line.split()[:2])):
            terminal.wait_until(lambda: re.search(sign, str(terminal)))
        elif not line.endswith("&"):
            terminal.wait_for_the_end()

    def _is_tracking(self):
        with suppress(NoAnswer):
            return Control(control_path(self._endpoint), timeout_s=1).status().state == "ok"
