import socket
from contextlib import closing
from importlib import import_module

import pytest

from tests.outputs.desktop import Window, xvfb
from tests.service.conftest import scratch, start  # noqa: F401
from tests.web.conftest import visitor  # noqa: F401


@pytest.fixture(autouse=True)
def no_real_desktop(monkeypatch):
    """No test may reach the desktop of whoever runs it. Without any DISPLAY, uinput would."""
    monkeypatch.setenv("DISPLAY", "none")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.fixture(scope="session")
def x_server():
    with xvfb() as name:
        yield name


@pytest.fixture
def display(x_server, no_real_desktop, monkeypatch):
    monkeypatch.setenv("DISPLAY", x_server)
    return x_server


@pytest.fixture
def window(display):
    with closing(Window(display)) as window:
        yield window


@pytest.fixture
def receiver():
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(30)
        yield receiver


@pytest.fixture(params=["x11", "windows_macos"])
def backend(request, display, monkeypatch):
    """pynput also drives X11, which lets the code for the other systems run here."""
    if request.param != "x11":
        pytest.importorskip("screeninfo")
        pytest.importorskip("pynput")
    module = import_module(f"gestured.outputs._desktop.{request.param}")
    monkeypatch.setattr("gestured.outputs._desktop._desktop", lambda: module)
