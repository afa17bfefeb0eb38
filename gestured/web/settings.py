"""The `[web]` table of the configuration, and what else the daemon tells its page's server."""

from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, StringConstraints

from gestured.protocol.control import Control
from gestured.protocol.endpoints import WILDCARD_HOSTS, Address
from gestured.support.documents import Checked

#: What is served at each setting's address.
SITES = {"listen": "page", "app_listen": "app"}


def url_of(address: Address) -> str:
    """Where a browser on this machine finds what listens there."""
    return f"http://{address._replace(host='127.0.0.1') if address.host in WILDCARD_HOSTS else address}/"


def _address(address: str) -> str:
    Address.parse(address)
    return address


HostPort = Annotated[str, AfterValidator(_address)]
#: As a browser sends it: a scheme, a host and perhaps a port. Any page can claim "null", so that is not one.
Origin = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z][\w+.-]*://[^/\s*]+$")]


class WebSettings(Checked):
    #: HOST:PORT, where port 0 takes any free one. Without it there is no page.
    listen: HostPort | None = None
    #: A folder of the installer's own pages to serve.
    app: Path | None = None
    #: The app has an address of its own, so that its scripts have none of the page's rights.
    app_listen: HostPort = "127.0.0.1:5581"
    #: Other origins whose pages may read messages, such as the kiosk's own app.
    origins: tuple[Origin, ...] = ()
    #: Names by which the page may be reached, besides the loopback ones.
    hosts: tuple[Annotated[str, StringConstraints(to_lower=True)], ...] = ()
    #: Whether the page may teach gestures.
    teaching: bool = True
    #: Whether the page may calibrate the screen, switch gestures and set the sensitivity.
    setup: bool = True

    def addresses(self) -> dict[str, Address]:
        """Those that are served, by the name of their setting."""
        wanted = {"listen": self.listen, "app_listen": self.app and self.app_listen}
        return {setting: Address.parse(address) for setting, address in wanted.items() if address}


class PageSetup(NamedTuple):
    settings: WebSettings
    #: The endpoint on which the daemon publishes.
    messages: str
    control_path: Path
    #: The configured folder of models, if there is one.
    models: Path | None
    screen_file: Path

    @property
    def control(self) -> Control:
        # The page ends with its daemon, so silence means a busy machine, which should not end a calibration.
        return Control(self.control_path, timeout_s=30.0)
