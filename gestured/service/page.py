"""The process that serves the page and the installer's app. Whatever happens to it, detections go on."""

import logging
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from gestured.errors import InputError
from gestured.protocol.endpoints import Address
from gestured.support.processes.link import Link
from gestured.support.processes.process import Down
from gestured.support.processes.supervisor import Alive, Supervisor
from gestured.web.settings import SITES, PageSetup, WebSettings, url_of

log = logging.getLogger(__name__)

_HANG_S = 10.0


class Listening(NamedTuple):
    #: By the name of their setting, with the ports that were taken.
    addresses: dict[str, Address]


class Page:
    def __init__(self, setup: PageSetup) -> None:
        #: The last settings that worked, with the ports that they got. None until some have.
        self._working: WebSettings | None = None
        #: Whether the present settings have yet to be served.
        self._is_untried = True
        self._urls: dict[str, str] = {}
        self.child: Supervisor | None = None
        self._start(setup)

    @property
    def url(self) -> str | None:
        return self._urls.get("listen")

    @property
    def settled(self) -> bool:
        """Whether it listens, is not wanted, or has failed and should not be waited for."""
        return self.child is None or bool(self._urls) or self.child.restarts > 0

    def use(self, setup: PageSetup) -> None:
        if setup != self._setup:
            self._start(setup)

    def poll(self) -> str | None:
        """If the server has refused reloaded settings, go back to the earlier ones and return the reason."""
        for item in self.child.poll() if self.child else ():
            match item:
                case Listening(addresses):
                    self._on_listening(addresses)
                case Down(reason, refused=True) if self._is_untried:
                    if self._working is None:
                        raise InputError(reason)
                    self._start(self._setup._replace(settings=self._working))
                    self._is_untried = False
                    return reason
                case Down(reason):
                    self._urls = {}
                    log.warning("%s", reason)
        return None

    def close(self) -> None:
        if self.child:
            self.child.stop()

    def _start(self, setup: PageSetup) -> None:
        if self.child:
            self.child.stop(patience_s=0)  # Frames are waiting, and the page has nothing to release.
        self._setup, self._is_untried = setup, True
        self._urls = {}
        if setup.settings.addresses():
            self.child = Supervisor("page", partial(_serve, setup))
        else:
            self.child, self._working = None, setup.settings

    def _on_listening(self, addresses: dict[str, Address]) -> None:
        assert self.child
        self._urls = {setting: url_of(address) for setting, address in addresses.items()}
        for setting, url in self._urls.items():
            log.info("the %s is at %s", SITES[setting], url)
        self._is_untried, self.child.patience_s = False, _HANG_S
        # A port that was picked freely is kept, so that open pages find a restarted server.
        taken = {setting: str(address) for setting, address in addresses.items()}
        self._working = self._setup.settings.model_copy(update=taken)
        self.child.job = partial(_serve, self._setup._replace(settings=self._working))


def _serve(setup: PageSetup, link: Link) -> None:
    import asyncio

    from gestured.web.server import serve

    async def attend(addresses: dict[str, Address]) -> None:
        """Report from the server's own event loop, so that the daemon notices if that loop hangs."""
        link.send(Listening(addresses))
        loop, hung_up = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(link, hung_up.set)  # The daemon sends nothing else.
        while not link.ended:
            with suppress(TimeoutError):
                await asyncio.wait_for(hung_up.wait(), 1.0)
            link.receive()
            link.send(Alive())
        loop.remove_reader(link)

    serve(setup, attend)
