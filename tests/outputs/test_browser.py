"""A page that knows nothing of gestured, in a browser's window, worked by frames sent to the real daemon."""

import pytest

from tests.outputs.desktop import HEIGHT, WIDTH
from tests.service.harness import wait_for
from tests.web.browser import chromium, chromium_path

PAGE = """
<body style="margin: 0; height: 5000px" onkeydown="keys.push((event.ctrlKey ? 'ctrl+' : '') + event.key)">
<button style="position: fixed; left: 10%; top: 20%; width: 5%; height: 8%"
        onclick="clicks.push(event.isTrusted)"></button>
<input type="range" value="0" style="position: fixed; left: 30%; top: 50%; width: 50%">
<script>var clicks = [], keys = []</script>
"""
#: From shares of an element's box to shares of the screen.
PLACE = """(element, [x, y]) => {
    const box = element.getBoundingClientRect(), top = screenY + outerHeight - innerHeight
    return [(screenX + box.x + x * box.width) / screen.width, (top + box.y + y * box.height) / screen.height]
}"""


@pytest.mark.skipif(not chromium_path(), reason="needs chromium on the PATH")
def test_an_unmodified_page_is_clicked_dragged_scrolled_and_sent_keys(display, start, visitor):
    daemon = start("--mouse", "--key", "victory=F2", "--key", "swipe_left=ctrl+Right", config=visitor.config)
    with chromium("--window-position=0,0", f"--window-size={WIDTH},{HEIGHT}", headless=False) as browser:
        page = browser.new_context(no_viewport=True).new_page()
        page.set_content(PAGE)

        def place(selector, x=0.5):
            return page.locator(selector).evaluate(PLACE, [x, 0.5])

        visitor.approach(daemon.endpoint).raise_hand()
        visitor.click(*place("button"))
        assert wait_for(lambda: page.evaluate("clicks")) == [True]

        visitor.drag(place("input", 0.02), place("input", 0.75))
        wait_for(lambda: 73 <= int(page.input_value("input")) <= 78)

        visitor.drag((0.9, 0.8), (0.9, 0.3))
        wait_for(lambda: page.evaluate("scrollY") > 300)

        visitor.shape("victory")
        visitor.shape("open")
        visitor.lower_hand()
        visitor.perform("swipe_left")
        wait_for(lambda: page.evaluate("keys") == ["F2", "ctrl+Control", "ctrl+ArrowRight"])
        assert page.evaluate("clicks") == [True]
