"""The daemon with its page, and a subscriber that prints what it detects."""

import os
import signal
import socket
import sys
from collections.abc import Mapping
from threading import Thread
from typing import Any

from gestured.protocol.client import Client
from gestured.protocol.describe import describe
from gestured.protocol.endpoints import DEFAULT_ENDPOINT
from gestured.protocol.messages import Status
from gestured.service.binding import AddressInUse
from gestured.service.daemon import run_daemon
from gestured.web.browser import open_in_browser

_HOST, _PAGE_PORT = "127.0.0.1", 5580


def run_demo(
    overrides: Mapping[str, Any],
    publish: str | None,
    web: str | None,
    *,
    duration_s: float | None,
    open_browser: bool,
) -> None:
    """Where no address is given and the usual one is taken, any free port will do."""
    printers: list[Thread] = []

    def on_ready(status: Status) -> None:
        printers.append(Thread(target=_print_detections, args=[status.publish], daemon=True))
        printers[0].start()
        if open_browser and status.web:
            open_in_browser(status.web)

    def run(endpoint: str) -> None:
        addresses = {"publish": endpoint, "web.listen": web or f"{_HOST}:{_free_or_any(_PAGE_PORT)}"}
        run_daemon(
            None,
            {**overrides, **addresses},
            duration_s=duration_s,
            wait_for_subscriber=True,
            on_ready=on_ready,
        )

    try:
        run(publish or DEFAULT_ENDPOINT)
    except AddressInUse:
        if publish:
            raise
        # Whoever has the usual endpoint is probably another demo, which is about to take the usual page too.
        web = web or f"{_HOST}:0"
        run(f"tcp://{_HOST}:0")
    for printer in printers:
        printer.join(1.0)


def _print_detections(endpoint: str) -> None:
    with Client(endpoint, topics=("gesture", "status")) as client:
        try:
            for message in client:
                if not isinstance(message, Status):
                    print(describe(message), flush=True)
                elif message.state == "stopped":
                    return
        except OSError:  # Nobody is reading: the terminal was closed, or it was `gestured demo | head`.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            signal.raise_signal(signal.SIGTERM)


def _free_or_any(port: int) -> int:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError:
        return 0
    return port
