"""Real daemons on free ports, and plain pyzmq subscribers to them."""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import zmq

from gestured.protocol.control import Control, NoAnswer
from tests.commands import GESTURED

#: Ends a wait that would never end, and bounds nothing. The first daemon on a machine compiles its kernels.
START_S = 180
#: So that a busy machine changes no result, a daemon keeps every frame and its capture process, unless a test
#: gives these settings itself.
UNHURRIED = {"capture.stale_s": START_S, "capture.hang_s": START_S}
#: A simulated person who waits to be asked.
ON_REQUEST = "sources.simulator.auto = false\ncapture.speed = 4"
#: A request that makes the simulated person point and stay so.
HELD_POINT = {"gesture": "point", "theta": {"azimuth_deg": 20, "elevation_deg": 0}, "hold_s": 600}


def gestured(*arguments, **options):
    return subprocess.run(
        [*GESTURED, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=START_S, **options
    )


def starting_with(folder, code):
    """Variables under which every Python process runs that code first."""
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": os.pathsep.join(map(str, (folder, Path(__file__).parents[2])))}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, timeout_s=START_S):
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Daemon:
    def __init__(self, folder, *arguments, config="", env=None, stderr=None):
        self.folder, self.config_file, self._log = folder, folder / "config.toml", folder / "log"
        self.configure(config)
        with (stderr or self._log).open("w") as log:
            self.process = subprocess.Popen(
                [*GESTURED, "run", "--config", self.config_file, *map(str, arguments)],
                stderr=log,
                env=os.environ | (env or {}),
                process_group=0,
            )
        self.control = Control(folder / "control", timeout_s=START_S)
        self._subscribers = []

    def configure(self, text):
        unhurried = "".join(f"{key} = {value}\n" for key, value in UNHURRIED.items() if key not in text)
        addresses = 'publish = "tcp://127.0.0.1:*"\ncontrol = "control"\n'
        self.config_file.write_text(addresses + unhurried + text, encoding="utf-8")

    def wait_until_up(self):
        def answer():
            assert self.process.poll() is None, self.log
            with suppress(NoAnswer):
                return Control(self.control.path, timeout_s=1).status()

        self.endpoint = wait_for(answer).publish
        return self

    def status_when(self, condition):
        return wait_for(lambda: condition(status := self.control.status()) and status)

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def children(self):
        return [child for child in psutil.Process(self.process.pid).children() if not is_gone(child)]

    def child(self, name):
        return wait_for(lambda: [child for child in self.children() if name in child.cmdline()])[0]

    def subscribe(self, *prefixes, **options):
        self._subscribers.append(Subscriber(self.endpoint, *prefixes or ["gesture.", "status"], **options))
        return self._subscribers[-1]

    def close(self):
        self.process.kill()
        self.process.wait()
        for subscriber in self._subscribers:
            subscriber.socket.close()


class Subscriber:
    def __init__(self, endpoint, *prefixes, **options):
        self.socket = zmq.Context.instance().socket(zmq.SUB)
        for name, value in ({"linger": 0, "rcvhwm": 0} | options).items():
            setattr(self.socket, name, value)
        for prefix in prefixes:
            self.socket.subscribe(prefix)
        self.socket.connect(endpoint)
        self.messages = []

    def next(self, prefix, timeout_s=START_S, where=lambda message: True, **fields):
        """The next message under that prefix with these fields. Those before it are kept in `messages`."""
        deadline = time.monotonic() + timeout_s
        while self.socket.poll(max(1000 * (deadline - time.monotonic()), 0)):
            topic, body = self.socket.recv_multipart()
            message = json.loads(body, parse_constant=_refuse) | {"topic": topic.decode()}
            self.messages.append(message)
            if message["topic"].startswith(prefix) and fields.items() <= message.items() and where(message):
                return message
            if time.monotonic() > deadline:
                break
        raise AssertionError(f"no {prefix} message with {fields} within {timeout_s} s")

    def until_goodbye(self):
        self.next("status", state="stopped")
        return self

    def of(self, prefix):
        return [message for message in self.messages if message["topic"].startswith(prefix)]

    def assert_nothing_missed(self):
        newest = {}
        for message in self.messages:
            assert message["seq"] == newest.get(message["topic"], message["seq"] - 1) + 1, message
            newest[message["topic"]] = message["seq"]


def _refuse(constant):
    raise AssertionError(f"{constant} on the wire")
