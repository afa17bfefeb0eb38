"""The process that serves the page and the installer's app. Whatever happens to it, detections go on."""

import logging
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gestured.errors import InputError
from gestured.protocol.endpoints import Address
from gestured.support.processes.link import Link
from gestured.support.processes.process import Down
from gestured.support.processes.supervisor import Alive, Supervisor
from gestured.web.settings import SITES, WebSettings, url_of

log = logging.getLogger(__name__)

_HANG_S = 10.0


class Listening(NamedTuple):
    #: By the name of their setting, with the ports that were taken.
    addresses: dict[str, Address]


class PageSetup(NamedTuple):
    settings: WebSettings
    messages: str
    control: str
    models: Path | None
    screen_file: Path


class Page:
    def __init__(self, setup: PageSetup) -> None:
        self._setup: PageSetup | None = None
        self._has_listened = False
        self.child: Supervisor | None = None
        self._urls: dict[str, str] = {}
        self.use(setup)

    @property
    def url(self) -> str | None:
        return self._urls.get("listen")

    @property
    def settled(self) -> bool:
        """Whether it listens, is not wanted, or has failed and should not be waited for."""
        return self.child is None or bool(self._urls) or self.child.restarts > 0

    def use(self, setup: PageSetup) -> None:
        if setup == self._setup:
            return
        if self.child:
            self.child.stop(patience_s=0)  # Frames are waiting, and the page has nothing to release.
        self._has_listened = self._setup is not None
        self._setup, self._urls = setup, {}
        self.child = Supervisor("page", partial(_serve, setup)) if setup.settings.addresses() else None

    def poll(self) -> None:
        for item in self.child.poll() if self.child else ():
            match item:
                case Listening(addresses):
                    self._on_listening(addresses)
                case Down(reason, refused=True) if not self._has_listened:
                    raise InputError(reason)
                case Down(reason):
                    self._urls = {}
                    log.warning("%s", reason)

    def close(self) -> None:
        if self.child:
            self.child.stop()

    def _on_listening(self, addresses: dict[str, Address]) -> None:
        assert self.child and self._setup
        self._urls = {setting: url_of(address) for setting, address in addresses.items()}
        for setting, url in self._urls.items():
            log.info("the %s is at %s", SITES[setting], url)
        self._has_listened, self.child.patience_s = True, _HANG_S
        # A port that was picked freely is kept, so that open pages find a restarted server.
        taken = {setting: str(address) for setting, address in addresses.items()}
        settings = self._setup.settings.model_copy(update=taken)
        self.child.job = partial(_serve, self._setup._replace(settings=settings))


def _serve(setup: PageSetup, link: Link) -> None:
    from gestured.web.server import serve

    def attend(addresses: dict[str, Address]) -> None:
        link.send(Listening(addresses))
        while not link.ended:
            link.wait(1.0)
            link.receive()
            link.send(Alive())

    arguments: dict[str, Any] = setup._asdict()
    serve(arguments.pop("settings"), **arguments, attend=attend)
