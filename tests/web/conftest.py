import re
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.service.conftest import models, scratch, show, start  # noqa: F401
from tests.service.harness import START_S, Daemon, wait_for
from tests.visitor import Visitor
from tests.web.browser import chromium_path, light_chromium
from tests.web.tracker import Tracker

KIOSK = Path(__file__).parents[2] / "examples" / "kiosk"
#: Without a graphics card, drawing 60 times a second would be most of what a test costs.
SLOW_SCREEN = """{
    const paint = requestAnimationFrame, cancelled = new Set();
    window.cancelAnimationFrame = (id) => cancelled.add(id);
    window.requestAnimationFrame = (draw) => {
        const id = setTimeout(paint, 60, (time) => cancelled.delete(id) || draw(time));
        return id;
    };
}"""


def app_url(daemon):
    return wait_for(lambda: re.search(r"the app is at (\S+)", daemon.log))[1]


@pytest.fixture
def serve(start):  # noqa: F811
    """Starts a daemon with a page, on a simulated person who waits to be asked.

    It sends few frames, since a busy machine that spends its time on them falls further and further behind.
    """

    def serve(*arguments, config="", speed=3, auto=False, rate_hz=10, web="127.0.0.1:0"):
        simulator = f"capture.speed = {speed}\nsources.simulator.auto = {str(auto).lower()}\n"
        simulator += f"sources.simulator.rate_hz = {rate_hz}\n"
        daemon = start("--web", web, *arguments, config=simulator + config)
        daemon.url = daemon.status_when(lambda status: status.web).web
        daemon.address = urlsplit(daemon.url).netloc
        return daemon

    return serve


@pytest.fixture
def visitor():
    with closing(Visitor()) as visitor:
        yield visitor


@pytest.fixture(scope="module")
def _tracked_daemon():
    with tempfile.TemporaryDirectory() as folder, closing(Tracker()) as tracker:
        config = f'{tracker.config}screen.file = "screen.json"\n'
        with closing(Daemon(Path(folder), "--web", "127.0.0.1:0", config=config)) as daemon:
            daemon.url = daemon.wait_until_up().status_when(lambda status: status.web).web
            yield tracker.serve(daemon), daemon.config_file.read_text()


@pytest.fixture
def tracker(_tracked_daemon):
    """A tracker of an empty room. Its `daemon` serves the whole module, and is put back as it began."""
    tracker, config = _tracked_daemon
    daemon = tracker.daemon
    daemon.config_file.write_text(config)
    (daemon.folder / "screen.json").unlink(missing_ok=True)
    for gesture in daemon.control.reload()["gestures"]:
        daemon.control.enable(gesture)
    daemon.control.set_sensitivity(0.5)
    tracker.plug_in()
    tracker.empty_room()
    return tracker


# Not for the whole session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import expect

    expect.set_options(timeout=1000 * START_S)
    with light_chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, breaks the content policy, or calls another host."""
    faults = []
    with browser.new_context(viewport={"width": 1100, "height": 700}, reduced_motion="reduce") as context:
        context.set_default_timeout(1000 * START_S)
        context.add_init_script(SLOW_SCREEN)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        context.on(
            "request",
            lambda asked: urlsplit(asked.url).hostname in ("127.0.0.1", None) or faults.append(asked.url),
        )
        yield context.new_page()
    assert faults == []
