"""`polhemus:PORT`: a FASTRAK, PATRIOT or LIBERTY on a serial port."""

from gestured.capture.polhemus.settings import Settings
from gestured.capture.source import Source
from gestured.errors import InputError

__all__ = ["Settings", "open_source"]


def open_source(target: str, settings: Settings) -> Source:
    from gestured.capture.polhemus.driver import Polhemus

    if not target:
        raise InputError(
            "name the tracker's port, as in polhemus:/dev/ttyUSB0; `gestured doctor` lists the ports"
        )
    return Polhemus(target, settings)
