"""What the handlers of a site share."""

from pathlib import Path

from aiohttp import web

from gestured.screen.calibration_marks import Marks
from gestured.web.settings import PageSetup

STATIC = Path(__file__).parent / "static"

CONTEXT = web.AppKey("context", PageSetup)
#: The screen calibrations that are under way.
CALIBRATIONS = web.AppKey("calibrations", set[Marks])
#: The open WebSockets of /events. The page and the app share one set, and so one limit.
READERS = web.AppKey("readers", set[web.WebSocketResponse])
