"""Where a daemon can be reached."""

import hashlib
import ipaddress
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from gestured.errors import InputError

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5570"
#: The ways of saying "listen on every interface".
WILDCARD_HOSTS = ("*", "0.0.0.0", "::")
#: A socket's whole path has to fit in 104 bytes.
_LONGEST_BASE = 60


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        match = re.fullmatch(r"([^/]+):([0-9]{1,5})", text.strip())
        if not match or int(match[2]) > 65535:
            raise InputError(f"{text!r} is not HOST:PORT, such as 127.0.0.1:8080")
        return cls(match[1].strip("[]").lower(), int(match[2]))

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def host_name(header: str) -> str | None:
    """The name or address in an HTTP request's Host, in lower case. None if it is malformed."""
    try:
        return urlsplit(f"//{header}").hostname
    except ValueError:
        return None


def tcp_address(endpoint: str) -> Address | None:
    """The address in a ZeroMQ endpoint, or None for an `ipc://` one."""
    transport, _, rest = endpoint.partition("://")
    if transport not in ("tcp", "ipc") or not rest:
        raise InputError(f"{endpoint!r} is not an endpoint such as {DEFAULT_ENDPOINT} or ipc:///run/gestures")
    return Address.parse(rest.replace(":*", ":0")) if transport == "tcp" else None


def control_path(endpoint: str = DEFAULT_ENDPOINT) -> Path:
    """The control socket of this user's daemon on that endpoint, unless its configuration names another."""
    address = tcp_address(endpoint)
    if address is None:
        path = endpoint.removeprefix("ipc://")
        name = path if path.startswith("@") else str(Path(path).resolve())
    elif address.host in (*WILDCARD_HOSTS, "localhost"):
        name = f"127.0.0.1:{address.port}"
    else:
        name = str(address)
    return private_folder() / hashlib.sha256(os.fsencode(name)).hexdigest()[:12]


def private_folder() -> Path:
    """The folder of this user's control sockets."""
    if sys.platform == "win32":
        from platformdirs import user_state_path

        return user_state_path("gestured") / "control"  # Windows would clear old files out of Temp.
    # The daemon and its clients must agree on this folder. The home may be read-only, cron and sudo do not
    # set XDG_RUNTIME_DIR, and `tempfile.gettempdir` changes its answer when the disk is full.
    base = os.environ.get("TMPDIR", "")
    return Path(base if 0 < len(os.fsencode(base)) <= _LONGEST_BASE else "/tmp") / f"gestured-{os.getuid()}"
