"""What the handlers need to know about the daemon that they serve."""

from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web

from gestured.protocol.control import Control
from gestured.screen.calibration_marks import Marks
from gestured.web.settings import WebSettings

STATIC = Path(__file__).parent / "static"


@dataclass(frozen=True)
class Context:
    settings: WebSettings
    #: The endpoint on which the daemon publishes.
    messages: str
    control: Control
    #: The configured folder of models, if there is one.
    models: Path | None
    screen_file: Path
    #: The screen calibrations under way, and the open WebSockets of /events.
    calibrations: set[Marks] = field(default_factory=set)
    readers: set[web.WebSocketResponse] = field(default_factory=set)


CONTEXT = web.AppKey("context", Context)
