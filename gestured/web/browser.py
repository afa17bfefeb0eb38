"""Opening a page in the user's browser."""

import os
import sys
import webbrowser
from threading import Thread


def open_in_browser(url: str) -> None:
    """Not with no display, where `webbrowser` would start a text browser in the terminal that we print to."""
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
