"""Keeping the daemon itself running, where there is no systemd to do it."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from gestured.errors import InputError
from gestured.service.logs import log_to_file
from gestured.support.processes.link import Link
from gestured.support.processes.process import Down
from gestured.support.processes.supervisor import Alive, Supervisor
from gestured.support.storage import explaining_write_errors

log = logging.getLogger(__name__)

#: The systemd unit has the same two limits.
_HANG_S = _STOP_PATIENCE_S = 10.0


class Stopped(NamedTuple):
    """The daemon was told to stop, or its source came to an end."""


def supervise(config_file: Path | None, log_file: Path) -> None:
    """Start the daemon again whenever it dies, hangs or refuses to start, until it is stopped."""
    with explaining_write_errors(log_file):
        try:
            lock = FileLock(f"{log_file}.lock", blocking=False).acquire()
        except Timeout:
            raise InputError(f"a daemon that logs to {log_file} is running already") from None
        log_to_file(log_file)
    with lock:
        daemon = Supervisor("daemon", partial(_run_daemon, config_file))
        try:
            with suppress(KeyboardInterrupt):
                _watch(daemon)
        finally:
            daemon.stop(_STOP_PATIENCE_S)


def _watch(daemon: Supervisor) -> None:
    while True:
        daemon.wait(1.0)
        for item in daemon.poll():
            match item:
                case Alive():
                    daemon.patience_s = _HANG_S
                case Down(reason):
                    log.error("%s", reason)
                case Stopped():
                    return


def _run_daemon(config_file: Path | None, link: Link) -> None:
    from gestured.service.daemon import run_daemon

    def is_wanted() -> bool:
        link.send(Alive())
        link.receive()
        return not link.ended

    run_daemon(config_file, is_wanted=is_wanted)
    link.send(Stopped())
