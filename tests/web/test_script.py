"""gestured.js in real browsers, worked by frames sent to the real daemon."""

import re
import threading
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from gestured.protocol import messages
from gestured.web.context import STATIC
from tests.service.harness import wait_for
from tests.visitor import Visitor
from tests.web.browser import chromium_path, light_chromium
from tests.web.conftest import KIOSK, app_url
from tests.web.firefox import firefox_page, firefox_path

WIDTH, HEIGHT = 1100, 620
#: The script lets go when messages are late or stop, so a busy machine could end a drag. Here no time passes.
UNHURRIED = """(() => {
    const later = setTimeout;
    self.clock = 0;
    Date.now = () => clock;
    self.setTimeout = (act, ms, ...more) => (ms > 1000 ? void (self.alarm = act) : later(act, ms, ...more));
})()"""


class Tab:
    """A page in either browser."""

    def __init__(self, page):
        self.page = page

    def open(self, url):
        self.page.goto(url)
        self.page.evaluate("window.faults = []; addEventListener('error', (e) => faults.push(e.message))")
        self.page.evaluate(UNHURRIED)
        self.until("gestured.connected")

    def until(self, expression):
        try:
            return wait_for(lambda: self.page.evaluate(expression))
        except AssertionError:
            pytest.fail(f"{expression} never came true, after {self.page.evaluate('[faults, window.seen]')}")

    def place(self, selector, x=0.5, y=0.5):
        box = self.page.evaluate(f"document.querySelector('{selector}').getBoundingClientRect().toJSON()")
        return (box["x"] + x * box["width"]) / WIDTH, (box["y"] + y * box["height"]) / HEIGHT


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def any_page(request):
    if not {"chromium": chromium_path, "firefox": firefox_path}[request.param]():
        pytest.skip(f"needs {request.param} on the PATH")
    if request.param == "firefox":
        with firefox_page(WIDTH, HEIGHT) as page:
            yield page
    else:
        with light_chromium() as browser:
            yield browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})


@pytest.fixture
def tab(any_page):
    yield Tab(any_page)
    faults = any_page.evaluate("window.faults")
    any_page.goto("about:blank")
    assert faults == []


def test_the_example_kiosk_from_end_to_end(tab, start, visitor):
    daemon = start("--app", KIOSK, config=visitor.config + 'web.app_listen = "127.0.0.1:0"')
    tab.open(app_url(daemon))
    visitor.approach(daemon.endpoint).raise_hand()
    visitor.steer(*tab.place("#to-planets"))
    tab.until("getComputedStyle($('#to-planets')).borderTopColor == 'rgb(255, 207, 125)'")
    tab.until("$('gestured-cursor').shadowRoot.firstChild.checkVisibility()")
    visitor.click(*tab.place("#to-planets"))
    tab.until("location.hash == '#planets'")

    visitor.drag((0.8, 0.6), (0.3, 0.6))
    tab.until(f"Math.abs($('#gallery').scrollLeft - {WIDTH / 2}) < 40 && !gestured.cursor.pressed")
    assert not tab.page.evaluate("$('dialog').open")
    visitor.click(*tab.place("#mars"))
    tab.until("$('dialog').open && $('dialog h2').textContent == 'Mars'")
    visitor.click(*tab.place("#close"))
    tab.until("!$('dialog').open")

    visitor.click(*tab.place("#planets .back"))
    tab.until("location.hash == '#menu'")
    visitor.click(*tab.place("#to-moon"))
    tab.until("location.hash == '#moon'")
    visitor.drag(tab.place("#day", 0.2), tab.place("#day", 0.5))
    tab.until("$('#phase').textContent == 'Full moon'")
    visitor.lower_hand()
    tab.until("!$('gestured-cursor') && !$('[data-gestured-hover], [data-gestured-active]')")


PAGE = """<!doctype html>
<style>.part { position: fixed; width: 20%; height: 30%; left: calc(var(--at) * 25%); top: 20% }</style>
<body style="height: 5000px">
<div class="part" style="--at: 0" id="pad"></div>
<iframe class="part" style="--at: 1"
        srcdoc="<button onclick='parent.seen.push(`framed`)'>In</button>"></iframe>
<select class="part" style="--at: 2" onchange="seen.push(value)"><option>a<option disabled>b<option>c</select>
<div class="part" style="--at: 3" id="host"></div>
<script>
  var seen = []
  pad.onpointerdown = (event) => pad.setPointerCapture(event.pointerId)
  for (const type of ["pointerdown", "pointerup", "pointercancel", "click"]) {
    pad.addEventListener(type, () => seen.push(type))
  }
  host.attachShadow({ mode: "open" }).innerHTML = "<input type=checkbox style='width: 100%; height: 100%'>"
  addEventListener("gestured:gesture.swipe_left", ({ detail }) => seen.push(detail.gesture))
  addEventListener("gestured:hand", ({ detail }) => detail.shape == "victory" && seen.push(detail.shape))
</script>
"""


@pytest.fixture
def origin(scratch):
    """Another server, of the files in `scratch`."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=scratch)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_listed_page_is_worked_lets_go_and_reconnects(tab, start, visitor, origin, scratch):
    def saw(*expected):
        tab.until(f"seen.length >= {len(expected)}")
        assert tab.page.evaluate("seen.splice(0)") == list(expected)

    listed = f'web.origins = ["{origin}"]'
    daemon = start("--web", "127.0.0.1:0", config=visitor.config + listed)
    url = daemon.status_when(lambda status: status.web).web
    (scratch / "index.html").write_text(f'{PAGE}<script src="{url}gestured.js"></script>')
    tab.open(origin)
    visitor.approach(daemon.endpoint).raise_hand()

    tab.page.evaluate(
        "void frames[0].document.head.append(Object.assign(document.createElement('script'), "
        f"{{ src: '{url}gestured.js' }}))"
    )
    tab.until("frames[0].gestured?.connected")
    visitor.click(*tab.place("#pad"))
    tab.until("frames[0].gestured.cursor?.visible")
    assert not tab.page.evaluate("!!frames[0].document.querySelector('gestured-cursor')")
    saw("pointerdown", "pointerup", "click")
    visitor.drag(tab.place("#pad"), (0.1, 0.9))
    saw("pointerdown", "pointerup")
    visitor.click(*tab.place("iframe", 0.1, 0.1))
    visitor.click(*tab.place("select"))
    visitor.click(*tab.place("#host"))
    visitor.shape("victory")
    visitor.shape("open")
    saw("framed", "c", "victory")
    assert tab.page.evaluate("[host.shadowRoot.firstChild.checked, scrollY]") == [True, 0]
    visitor.drag((0.5, 0.9), (0.5, 0.6))
    tab.until(f"Math.abs(scrollY - {0.3 * HEIGHT}) < 30")

    visitor.steer(*tab.place("#pad"))
    for lateness in ("clock += 1e6", "alarm()"):
        visitor.shape("fist")
        saw("pointerdown")
        tab.page.evaluate(f"void ({lateness})")
        saw("pointercancel")
        tab.until("gestured.connected")
        visitor.shape("open")

    visitor.shape("fist")
    saw("pointerdown")
    daemon.close()
    saw("pointercancel")
    tab.until("!gestured.connected && !document.querySelector('gestured-cursor')")

    with closing(Visitor()) as another:
        daemon = start("--web", urlsplit(url).netloc, config=another.config + listed)
        tab.until("gestured.connected")
        another.approach(daemon.endpoint).perform("swipe_left")
        saw("swipe_left")


@pytest.mark.parametrize(
    "name", ["ScreenPosition", "Detection", "Progress", "Hold", "Select", "Hand", "Cursor", "Presence"]
)
def test_the_types_have_the_keys_of_the_messages(name):
    def keys(interface):
        pattern = rf"interface {interface}(?: extends (\w+))? {{(.*?)}}"
        parent, body = re.search(pattern, (STATIC / "gestured.d.ts").read_text(), re.DOTALL).groups()
        return {*re.findall(r"^ +(\w+):", body, re.MULTILINE), *(keys(parent) if parent else ())}

    assert keys(name) - {"topic"} == set(getattr(messages, name).model_fields)
