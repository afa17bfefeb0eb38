"""The stock Firefox from the PATH, over WebDriver BiDi. Playwright drives only a build of its own."""

import json
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from tests.service.harness import START_S, wait_for

#: With no name resolved, it reaches nothing but the test's own servers.
_PREFERENCES = {"network.dns.disabled": True}
#: It draws less often, and starts nothing that a test does not use.
_PREFERENCES |= {
    "layout.frame_rate": 15,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
    "browser.startup.page": 0,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "browser.aboutwelcome.enabled": False,
    "extensions.webextensions.remote": False,
}


def firefox_path():
    return shutil.which("firefox-esr") or shutil.which("firefox")


class Page:
    """The two methods of Playwright's page that the tests of both browsers use."""

    def __init__(self, socket, width, height):
        self._socket, self._ids = socket, count()
        self._ask("session.new", capabilities={})
        self._tab = {"context": self._ask("browsingContext.create", type="tab")["context"]}
        self._ask("browsingContext.setViewport", **self._tab, viewport={"width": width, "height": height})

    def goto(self, url):
        self._ask("browsingContext.navigate", **self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        as_json = f"JSON.stringify(eval({json.dumps(expression)}) ?? null)"
        answer = self._ask("script.evaluate", expression=as_json, target=self._tab, awaitPromise=False)
        if answer["type"] != "success":
            raise RuntimeError(answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(timeout=START_S))
        if answer["type"] != "success":
            raise RuntimeError(answer["message"])
        return answer["result"]


@contextmanager
def firefox_page(width, height):
    from websockets.sync.client import connect

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f"user_pref({json.dumps(name)}, {json.dumps(on)});\n" for name, on in _PREFERENCES.items())
        Path(profile, "user.js").write_text("".join(lines))

        def address():
            with suppress(FileNotFoundError, json.JSONDecodeError):
                return json.loads(Path(profile, "WebDriverBiDiServer.json").read_text())

        command = [
            firefox_path(),
            "--headless",
            "--no-remote",
            "--profile",
            profile,
            "--remote-debugging-port=0",
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
            try:
                url = "ws://{ws_host}:{ws_port}/session".format(**wait_for(address))
                with connect(url, proxy=None) as socket:
                    yield Page(socket, width, height)
            finally:
                browser.kill()
