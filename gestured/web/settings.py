"""The `[web]` table of the configuration."""

from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from gestured.documents import Checked
from gestured.protocol.endpoints import Address


def _address(address: str) -> str:
    Address.parse(address)
    return address


#: As a browser sends it: a scheme, a host and perhaps a port. Any page can claim "null", so that is not one.
Origin = Annotated[str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z][\w+.-]*://[^/\s*]+$")]


class WebSettings(Checked):
    #: HOST:PORT, where port 0 takes any free one. Without it there is no page.
    listen: Annotated[str, AfterValidator(_address)] | None = None
    #: Other origins whose pages may read messages, such as the kiosk's own app.
    origins: tuple[Origin, ...] = ()
    #: Names by which the page may be reached, besides the loopback ones.
    hosts: tuple[Annotated[str, StringConstraints(to_lower=True)], ...] = ()
    #: Whether the page may teach gestures.
    teaching: bool = True
    #: Whether the page may calibrate the screen, switch gestures and set the sensitivity.
    setup: bool = True
