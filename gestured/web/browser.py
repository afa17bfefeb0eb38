"""Opening a page in the user's browser."""

import os
import sys
import webbrowser
from threading import Thread


def open_in_browser(url: str) -> None:
    """With no display it does nothing, since `webbrowser` would start a text browser in our terminal."""
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
