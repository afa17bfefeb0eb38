"""The page in Chromium, against the real daemon."""

import math
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gestured.motion.labels_file import read_takes
from gestured.motion.recording_file import read_recording
from gestured.screen.file import load_screen
from tests.service.harness import wait_for

EXAMPLES = Path(__file__).parents[2] / "examples"


def visit(page, daemon, view=""):
    page.goto(daemon.url + view)
    expect(page.locator("#health")).to_have_text("Simulator")
    expect(page.locator("#movements button").first).to_be_attached()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def perform(daemon, gesture, hold_s=None, **theta):
    wish = {"gesture": gesture, "theta": theta, "hold_s": hold_s}
    daemon.control.tell_source("perform", wish)


def until_detected(page, act, *arguments, **options):
    """Repeats a performance that the page lists as missed, as a visitor would. Recall is tested elsewhere."""
    outcome = page.locator("#truths tr:not(:has(td:first-child:text-is('–'))) td[data-tone]").first
    for _ in range(4):
        page.locator("#truths").evaluate("rows => rows.replaceChildren()")
        act(*arguments, **options)
        if outcome.get_attribute("data-tone") == "good":
            return
    pytest.fail("four performances in a row were missed")


def numbers(locator):
    return [float(found) for found in re.findall(r"-?[\d.]*\d", locator.inner_text().replace("−", "-"))]


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_cursor_follows_a_point_and_lights_its_target(page, serve):
    visit(page, serve(speed=2), "#point")
    expect(page.get_by_text("Simulated person", exact=True)).to_be_visible()
    for name in ("Neptune", "Venus"):
        until_detected(page, press, page, name)
        expect(page.locator("#point:has(#cursor.held) .planet.lit")).to_have_text(name)
        assert math.dist(centre(page.locator("#cursor .dot")), centre(page.locator(".planet.lit"))) < 90
        assert 2 < page.locator("#cursor .spread").bounding_box()["width"] < 400
    true, recovered = (numbers(cell) for cell in page.locator("#truths tr").first.locator("td").all()[1:])
    assert len(true) == 2
    assert recovered == pytest.approx(true, abs=8)
    expect(page.locator("#cursor")).not_to_have_class("held")


def test_the_fish_has_the_size_shown_and_the_page_follows_the_gesture(page, serve):
    daemon = serve()
    visit(page, daemon)
    stage = page.locator("#point").bounding_box()
    widths = []
    for size_m, species in ((0.4, "trout"), (0.8, "pike")):
        until_detected(page, perform, daemon, "size", hold_s=600, size_m=size_m)
        expect(page.locator(f"#catch.held[data-species={species}]")).to_be_visible()
        wait_for(lambda size_m=size_m: abs(numbers(page.locator("#fish-size"))[0] - 100 * size_m) <= 3)
        widths.append(page.locator("#catch").bounding_box()["width"])
    assert widths[1] / widths[0] == pytest.approx(2, rel=0.15)
    assert widths[1] < stage["width"]
    perform(daemon, "rest")
    expect(page.locator("#catch")).not_to_have_class("held")


def test_four_swipes_work_the_player(page, serve):
    daemon = serve()
    visit(page, daemon, "#player")
    press(page, "Sound")
    for swipe, track, volume in (("right", 2, 6), ("up", 2, 8), ("left", 1, 8), ("down", 1, 6)):
        # Each press cuts the last movement short, and the way from there to a wind-up can be a swipe itself.
        for direction in ("left", "right", "up", "down"):
            daemon.control.enable(f"swipe_{direction}", direction == swipe)
        until_detected(page, press, page, f"swipe {swipe}")
        expect(page.locator("#track-number")).to_have_text(f"Track {track} of 5")
        expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", str(volume))


def test_a_pinch_carries_an_apple_and_an_open_hand_drops_it(page, serve):
    daemon = serve(config="capture.stale_s = 60\n", speed=4)
    visit(page, daemon, "#orchard")
    press(page, "Apple 1")
    expect(page.locator("#orchard-count")).to_have_text("1 of 4")
    expect(page.get_by_label("Apple 1")).to_have_attribute("data-state", "gathered")
    # From the third apple to a place short of the basket.
    daemon.control.tell_source("perform", {"gesture": "carry", "start": [-0.04, -0.02], "end": [0.1, 0.1]})
    expect(page.get_by_label("Apple 3")).to_have_attribute("data-state", "fallen")
    expect(page.locator(".apple[data-state=hanging]")).to_have_count(2)
    expect(page.locator("#orchard-count")).to_have_text("1 of 4")


def test_the_live_view_draws_each_hand_and_names_its_shape(page, serve):
    daemon = serve()
    visit(page, daemon, "#live")
    painted = (
        "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
    )
    expect(page.locator("#left-shape")).to_have_text("no fingers seen")
    daemon.control.tell_source(
        "perform", {"gesture": "show", "shape": "victory", "arm": "left", "hold_s": 600}
    )
    expect(page.locator("#left-shape")).to_contain_text("victory")
    assert page.locator("#left-hand").evaluate(painted)
    assert not page.locator("#right-hand").evaluate(painted)
    subscriber = daemon.subscribe("hand", "status")
    subscriber.next("status")
    page.get_by_label("Show a shape").select_option("thumb up")
    subscriber.next("hand", arm="right", shape="thumb_up")
    expect(page.locator("#left-shape")).to_have_text("no fingers seen")


def test_the_page_lets_go_when_the_daemon_dies_and_reconnects_after_a_restart(page, serve):
    daemon = serve()
    visit(page, daemon, "#fish")
    until_detected(page, perform, daemon, "size", hold_s=600, size_m=0.4)
    expect(page.locator("#catch.held")).to_be_visible()
    server = daemon.children()
    daemon.close()
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator("#catch")).not_to_have_class("held")
    wait_for(lambda: not any(child.is_running() and child.status() != "zombie" for child in server))
    daemon = serve(web=daemon.address)
    expect(page.locator("#offline")).to_be_hidden()
    until_detected(page, perform, daemon, "size", hold_s=600, size_m=0.8)
    expect(page.locator("#catch.held")).to_have_attribute("data-species", "pike")


def test_the_live_view_says_why_a_gesture_did_not_fire(page, serve):
    daemon = serve()
    visit(page, daemon, "#live")
    expect(page.locator("#diagnosis")).to_contain_text("Tracking is good")
    page.get_by_role("checkbox", name="swipe up").click()
    expect(page.locator("#scores li", has_text="swipe up")).to_contain_text("Switched off.")
    expect(page.locator("#diagnosis")).to_contain_text("Switched off: swipe up")
    until_detected(page, press, page, "swipe left")
    expect(page.locator("#log [data-tone=good]")).to_contain_text("swipe left")
    page.get_by_label("Sensitivity").fill("0.8")
    daemon.status_when(lambda status: status.sensitivity == 0.8)
    with page.expect_download() as download:
        press(page, "Save the last 30 s")
    assert len(read_recording(download.value.path())) > 30


def test_the_live_view_shows_a_trackers_complaint_as_text(page, serve, scratch):
    page.goto(serve("--source", f"polhemus:{scratch}/<b>x</b>").url + "#live")
    expect(page.locator("#diagnosis")).to_contain_text(re.compile("No frames.*<b>x</b>"))
    expect(page.locator("#diagnosis b")).to_have_count(0)
    expect(page.locator("#simulator")).to_be_hidden()


def test_a_taught_gesture_survives_a_closed_tab_and_is_detected_with_the_right_theta(page, serve, scratch):
    daemon = serve(speed=8)
    labels = scratch / "data/gestured/takes/height/labels.csv"
    first = page.context.new_page()
    visit(first, daemon, "#teach")
    expect(first.get_by_label("Name", exact=True)).to_have_value("height")
    first.get_by_label("Takes", exact=True).fill("8")
    press(first, "Start recording")
    expect(first.locator("#cue-take")).to_have_text(re.compile(r"take [3-8] of 8"))
    first.close()
    assert 2 <= len(read_takes(labels)) < 8

    visit(page, daemon, "#teach")
    page.locator("#earlier").get_by_role("button", name="height").click()
    page.locator("#takes input").first.uncheck()
    wait_for(labels.with_name("dropped.csv").exists)
    page.locator("#record-more").click()
    expect(page.locator("#takes input:checked")).to_have_count(9, timeout=120_000)
    press(page, "Train")
    expect(page.locator("#train-title")).to_have_text("“height” is in use", timeout=180_000)
    expect(page.locator("#figures")).to_contain_text(re.compile(r"Recognised(100|88)%.*error of height_m"))

    press(page, "Stand still")
    for height_m in (0.32, 0.63):
        subscriber = daemon.subscribe("gesture.height", "status")
        subscriber.next("status")
        perform(daemon, "height", height_m=height_m)
        found = subscriber.next(
            "gesture.height", where=lambda m, h=height_m: abs(m["theta"]["height_m"] - h) < 0.04
        )
        expect(page.locator("#tried")).to_contain_text(f"height {100 * found['theta']['height_m']:.1f} cm")

    model = scratch / "data/gestured/models/height.json"
    before = model.stat().st_ino
    press(page, "Back to the takes")
    press(page, "Train")
    expect(page.get_by_role("dialog")).to_contain_text("already a gesture named height")
    press(page, "Keep it")
    expect(page.locator("#review")).to_be_visible()
    assert model.stat().st_ino == before
    press(page, "Train")
    press(page, "Replace it")
    wait_for(lambda: model.stat().st_ino != before, 180)


def test_a_name_with_markup_is_refused_and_shown_as_text(page, serve):
    visit(page, serve(), "#teach")
    page.get_by_label("Name", exact=True).fill("<b>x</b>")
    press(page, "Start recording")
    expect(page.locator("#toast")).to_contain_text("'<b>x</b>' cannot be a name")
    expect(page.locator("#toast b")).to_have_count(0)


def test_after_calibration_a_point_from_elsewhere_lands_on_the_screen_and_selects(page, serve, scratch):
    daemon = serve(speed=4)
    visit(page, daemon, "#screen")
    press(page, "Start calibrating")
    expect(page.locator("#screen-state")).to_contain_text("is calibrated. It measures", timeout=90_000)
    assert load_screen(scratch / "data/gestured/screen.json").width_m == pytest.approx(2.4, rel=0.2)

    page.get_by_role("link", name="Point").click()
    press(page, "Stand still")
    subscriber = daemon.subscribe("select", "status")
    subscriber.next("status")
    # Earth is at (0.31, 0.41): straight ahead for somebody who stands 0.46 m to the left.
    wish = {
        "theta": {"azimuth_deg": 0, "elevation_deg": 5.3},
        "stand_x_m": -0.46,
        "hold_s": 60,
        "auto": False,
    }
    until_detected(page, daemon.control.tell_source, "perform", {"gesture": "point", **wish})
    place = subscriber.next("select", where=lambda m: abs(m["theta"]["azimuth_deg"]) < 6)["screen"]
    assert (place["x"], place["y"]) == pytest.approx((0.31, 0.41), abs=0.08)
    expect(page.locator(".planet.selected")).to_have_text("Earth")

    page.get_by_role("link", name="Screen").click()
    press(page, "Start calibrating")
    press(page, "Keep it")
    press(page, "Forget the calibration")
    press(page, "Forget it")
    daemon.status_when(lambda status: not status.screen_calibrated)


def test_a_kiosk_shows_only_the_demo_and_every_view_fits_a_phone(page, serve):
    daemon = serve(speed=1)
    page.goto(daemon.url + "?kiosk#fish")
    assert page.locator("#fish").bounding_box() == {"x": 0, "y": 0, "width": 1100, "height": 700}
    expect(page.get_by_text("Simulated person", exact=True)).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, daemon)
    for key, view in enumerate(("point", "fish", "player", "orchard", "live", "teach", "screen"), 2):
        page.keyboard.press(str(key))
        expect(page.locator(f"#{view}")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.locator(f"#{view}").evaluate(
            "view => view.matches('.stage') || view.scrollWidth <= view.clientWidth"
        )


@pytest.fixture
def examples_origin():
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=EXAMPLES)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_example_page_gets_gestures_only_once_its_origin_is_listed(page, serve, examples_origin):
    daemon = serve(auto=True)
    with page.expect_console_message(lambda line: "403" in line.text):
        page.goto(f"{examples_origin}/web_page.html?daemon={daemon.address}")
    expect(page.locator("h1")).to_have_text("Waiting for a gesture")
    daemon = serve(auto=True, config=f'web.origins = ["{examples_origin}"]\nweb.teaching = false')
    page.goto(f"{examples_origin}/web_page.html?daemon={daemon.address}")
    expect(page.locator("h1")).to_have_text(
        re.compile(r'(point \{"azimuth_deg"|size \{"size_m"|swipe_\w+ \{)')
    )
    visit(page, daemon, "#teach")
    expect(page.get_by_role("link", name="Screen")).to_be_visible()
    expect(page.get_by_role("link", name="Teach")).to_be_hidden()
    expect(page.locator("#teach")).to_be_hidden()
