"""The page with the simulated person, in Chromium, against the real daemon."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gestured.screen.calibration_file import load_screen, screen_for
from tests.web.browser import assert_accessible, numbers, open_page, press

EXAMPLES = Path(__file__).parents[2] / "examples"
VIEWS = ("welcome", "point", "fish", "player", "orchard", "live", "teach", "screen")


def test_the_panel_shows_the_mode_and_performs_every_request_in_turn(page, serve):
    daemon = serve(speed=2)
    open_page(page, daemon, "#orchard")
    expect(page.get_by_role("button", name="Stand still")).to_have_attribute("aria-pressed", "true")
    press(page, "Apple 1")
    expect(page.locator("#orchard-count")).to_have_text("1 of 4")

    heard = daemon.subscribe("truth", "status")
    heard.next("status")
    page.get_by_role("link", name="Point").click()
    page.locator(
        "#movements button:text-is('wave'), .planet.venus, #movements button:text-is('size')"
    ).evaluate_all("buttons => buttons.forEach((button) => button.click())")
    truths = {truth["gesture"]: truth["theta"] for truth in [heard.next("truth") for _ in range(3)]}
    assert truths.keys() == {"point", "size", "wave"}
    assert truths["point"] == pytest.approx({"azimuth_deg": -29.8, "elevation_deg": -11.2}, abs=0.1)
    expect(page.locator("#requests")).to_have_text("Standing still until asked.")
    page.get_by_label("Show a shape").select_option("thumb up")
    daemon.subscribe("hand").next("hand", shape="thumb_up")

    press(page, "Improvise")
    daemon.status_when(lambda status: status.simulator.auto)
    page.reload()
    expect(page.get_by_role("button", name="Improvise")).to_have_attribute("aria-pressed", "true")


def test_improvised_points_land_on_the_stage_and_the_fish_agrees_with_the_table(page, serve):
    """The person starts when the page connects, so every run sees the same frames."""
    page.add_init_script("""
        window.seen = { places: [], fish: [] };
        const find = (selector) => document.querySelector(selector);
        new MutationObserver(() => {
          const cursor = find("#cursor:not([hidden], .held, .steering)");
          if (cursor) seen.places.push(...["--x", "--y"].map((name) => +cursor.style.getPropertyValue(name)));
          const fish = find("#catch[data-species]:not(.held) b");
          const row = fish && [...find("#truths").rows].find((row) => row.textContent.startsWith("size"));
          if (fish) seen.fish.push([...row.cells, fish].map((cell) => cell.textContent).join(" "));
        }).observe(document, { subtree: true, attributeFilter: ["class"] });
    """)
    page.goto(serve("--wait-for-subscriber", auto=True, rate_hz=30).url)
    expect(page.locator("#fish-record")).to_contain_text("Your biggest")
    seen = page.evaluate("seen")
    assert 0 < min(seen["places"]) < max(seen["places"]) < 1
    true_cm, recovered_cm, fish_cm = numbers(seen["fish"][0])
    assert fish_cm == pytest.approx(recovered_cm, abs=0.55)
    assert fish_cm == pytest.approx(true_cm, abs=3)


def test_a_simulated_calibration_replaces_an_empty_file_and_is_not_used_for_another_source(
    page, serve, scratch, show
):
    path = scratch / "screen.json"
    path.touch()
    config = f'screen.file = "{path}"\n'
    daemon = serve(config=config)
    assert "screen.json is not a usable screen calibration" in daemon.log
    open_page(page, daemon, "#live")
    expect(page.locator("#faults")).to_contain_text("screen.json is not a usable")
    page.get_by_role("link", name="Screen").click()
    expect(page.locator("#screen-state")).to_contain_text("Not in use")
    press(page, "Start calibrating")
    press(page, "Replace it")
    expect(page.locator("#screen-outcome")).to_be_visible()
    assert "missed their marks by about" in page.locator("#screen-outcome").inner_text(), daemon.log
    assert screen_for(path, "simulator")[0].width_m == pytest.approx(2.4, rel=0.2)
    status = daemon.control.status()
    assert (status.screen_calibrated, status.skipped, status.simulator.auto) == (True, (), False)

    daemon.configure(config + show.looping(1))
    daemon.control.reload()
    expect(page.locator("#screen-state")).to_contain_text("is for the source simulator, not replay")
    assert not daemon.control.status().screen_calibrated
    assert load_screen(path) is None


def test_every_view_is_accessible_and_fits_a_phone(page, serve):
    open_page(page, serve(speed=0.2))
    expect(page.locator("#menu li")).to_have_count(7)
    for key, view in enumerate(VIEWS, 1):
        page.set_viewport_size({"width": 1280, "height": 720})
        page.keyboard.press(str(key))
        expect(page.locator(f"#{view}")).to_be_visible()
        assert_accessible(page)
        page.set_viewport_size({"width": 360, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator(f"#{view}").evaluate(
            "view => view.matches('.stage') || view.scrollWidth <= view.clientWidth"
        )


def test_the_live_view_shows_a_trackers_complaint_as_text(page, serve, scratch):
    page.goto(serve("--source", f"polhemus:{scratch}/<b>x</b>").url + "#live")
    expect(page.locator("#diagnosis")).to_contain_text(re.compile("No frames.*<b>x</b>"))
    expect(page.locator("#diagnosis b")).to_have_count(0)
    expect(page.locator("#simulator")).to_be_hidden()


@pytest.fixture
def examples_origin():
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=EXAMPLES)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_example_page_gets_gestures_only_once_its_origin_is_listed(page, serve, examples_origin):
    daemon = serve(speed=0.2)
    with page.expect_console_message(lambda line: "403" in line.text):
        page.goto(f"{examples_origin}/web_page.html?daemon={daemon.address}")
    expect(page.locator("h1")).to_have_text("Waiting for a gesture")
    daemon = serve(auto=True, config=f'web.origins = ["{examples_origin}"]\nweb.teaching = false')
    page.goto(f"{examples_origin}/web_page.html?daemon={daemon.address}")
    expect(page.locator("h1")).to_have_text(
        re.compile(r'(point \{"azimuth_deg"|size \{"size_m"|swipe_\w+ \{)')
    )
    open_page(page, daemon, "#teach")
    expect(page.get_by_role("link", name="Screen")).to_be_visible()
    expect(page.get_by_role("link", name="Teach")).to_be_hidden()
    expect(page.locator("#teach")).to_be_hidden()
