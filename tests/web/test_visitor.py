"""The kiosk as a stranger meets it, in Chromium, against the real daemon."""

import math
import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect

from gestured.bundled_files import BUNDLED_MODELS
from gestured.motion.labels_file import write_labels
from gestured.motion.recording_file import write_recording
from gestured.screen.box import reach_for
from gestured.simulation import Scene, Tracker, pinch_and_carry
from gestured.simulation.demonstrations import demonstration
from tests.performances import acted, named
from tests.service.harness import is_gone, wait_for
from tests.web import tracker as played
from tests.web.browser import assert_accessible, numbers, open_page, press

MENU = ["Point", "Show a size", "Swipe left", "Swipe right", "Swipe up", "Swipe down", "Wave"]
POINT_HINT = "Stretch out one arm, and hold it there."
URANUS = {"azimuth_deg": 27.0, "elevation_deg": 8.0}


def step_up(tracker):
    tracker.play(demonstration("point").recording.between(0, 0.9))


def halves(take, held_s):
    """Until the pose has been held for that long, and the rest."""
    at = take.labels[0].end + held_s
    return take.recording.between(0, at), take.recording.between(at + 1e-3, math.inf)


def carry(tracker, *places):
    """Between two places on the stage."""
    scene = Scene(0, tracker=Tracker(fingers=True))
    pinch_and_carry(scene.actor, "right", *(reach_for(*place) for place in places))
    scene.actor.rest()
    scene.actor.wait(1.0)
    tracker.play(scene.take().recording)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def assert_moves(page, canvas):
    for _ in range(2):  # The first change may be only from a blank canvas.
        before = [canvas.element_handle(), canvas.evaluate("canvas => canvas.toDataURL()")]
        wait_for(lambda before=before: page.evaluate("([canvas, was]) => canvas.toDataURL() !== was", before))


def test_a_kiosk_invites_greets_shows_what_is_on_and_says_when_it_is_out_of_order(page, tracker):
    tracker.daemon.control.enable("point", False)
    open_page(page, tracker.daemon, "?kiosk#point")
    expect(page.get_by_role("heading")).to_have_text("Step up and play")
    assert page.get_by_role("heading").bounding_box()["height"] > 70
    assert_accessible(page)
    step_up(tracker)
    expect(page.get_by_role("heading")).to_contain_text("That’s you")
    expect(page.locator("#menu b")).to_have_text(MENU[1:])
    assert_accessible(page)
    page.emulate_media(reduced_motion="no-preference")
    for canvas in page.locator("#menu canvas").all():
        assert_moves(page, canvas)

    tracker.daemon.control.enable("point")
    expect(page.get_by_role("heading")).to_have_text("Point at a planet")
    assert page.locator("#point").bounding_box() == {"x": 0, "y": 0, "width": 1100, "height": 700}
    assert_moves(page, page.locator("#guide-figure"))
    expect(page.get_by_text("calibrated").filter(visible=True)).to_have_count(0)

    tracker.unplug()
    expect(page.get_by_role("heading")).to_have_text("Out of order")
    assert_accessible(page)
    tracker.plug_in()
    expect(page.get_by_role("heading")).to_have_text("Step up and play")


def test_no_key_and_no_address_leaves_a_kiosk(page, tracker):
    open_page(page, tracker.daemon, "?kiosk")
    for key in "2345678f":
        page.keyboard.press(key)
    assert page.evaluate("[location.hash, document.fullscreenElement]") == ["", None]
    page.goto("about:blank")
    open_page(page, tracker.daemon, "?kiosk#live")
    step_up(tracker)
    expect(page.locator("#welcome")).to_be_visible()


def test_copying_each_figure_works_its_demo_and_the_next_visitor_starts_afresh(page, tracker):
    open_page(page, tracker.daemon, "?kiosk")
    for gesture, view in (("point", "point"), ("wave", "welcome"), ("size", "fish")):
        tracker.play(demonstration(gesture).recording)
        expect(page.locator(f"#{view}")).to_be_visible()
    expect(page.locator("#fish-story")).not_to_contain_text("Hold up both hands")
    expect(page.locator("#fish-record")).to_contain_text("Your biggest")
    for way, track, volume in (("left", 5, 6), ("right", 1, 6), ("down", 1, 4), ("up", 1, 6), ("left", 5, 6)):
        tracker.play(demonstration(f"swipe_{way}").recording)
        expect(page.locator("#track-number")).to_have_text(f"Track {track} of 5")
        expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", str(volume))
    expect(page.locator("#fish-story")).to_contain_text("Hold up both hands")
    tracker.stay(11)
    expect(page.locator("#menu .done b").filter(visible=True)).to_have_text(MENU)

    tracker.play(demonstration("size").recording)
    expect(page.locator("#fish")).to_be_visible()
    tracker.empty_room()
    step_up(tracker)
    expect(page.locator("#welcome")).to_be_visible()
    expect(page.locator("#menu .done")).to_have_count(0)
    shown = page.locator("#fish-story, #fish-size, #fish-record, #track-number").all_text_contents()
    assert shown == ["Hold up both hands to show its size.", "?", "", "Track 1 of 5"]


def test_the_caption_names_the_planet_pointed_at_and_none_that_the_falling_arm_passes(page, tracker):
    open_page(page, tracker.daemon, "#point")
    page.locator("#point-fact").evaluate("""line => {
        window.told = [];
        new MutationObserver(() => told.push(line.textContent)).observe(line, { childList: true });
    }""")
    raising, lowering = halves(demonstration("point", URANUS, hold_s=1.5), 1.2)
    tracker.play(raising)
    expect(page.locator("#point:has(#cursor.held) .planet.lit")).to_have_text("Uranus")
    wait_for(lambda: math.dist(centre(page.locator("#cursor .dot")), centre(page.locator(".uranus"))) < 90)
    assert 2 < page.locator("#cursor .spread").bounding_box()["width"] < 400
    tracker.play(lowering)
    expect(page.locator("#point:not(:has(#cursor.held)) .planet.lit")).to_have_text("Uranus")
    tracker.stay(6)
    expect(page.locator("#point-fact")).to_have_text(POINT_HINT)
    assert page.evaluate("told") == ["Uranus rolls along on its side.", POINT_HINT]
    expect(page.locator("#cursor")).to_be_hidden()


def test_the_fish_has_the_size_shown_and_keeps_it_as_the_hands_fall(page, tracker):
    open_page(page, tracker.daemon, "#fish")
    widths = []
    for size_m, species in ((0.4, "trout"), (0.8, "pike")):
        raising, lowering = halves(demonstration("size", {"size_m": size_m}), 0.8)
        tracker.play(raising)
        expect(page.locator(f"#catch.held[data-species={species}]")).to_be_visible()
        tracker.play(lowering)
        expect(page.locator("#catch")).not_to_have_class("held")
        assert numbers(page.locator("#fish-size").inner_text()) == pytest.approx([100 * size_m], abs=3)
        widths.append(page.locator("#catch").bounding_box()["width"])
    assert widths[1] / widths[0] == pytest.approx(2, rel=0.15)


def test_a_pinch_carries_an_apple_and_an_open_hand_drops_it(page, tracker):
    open_page(page, tracker.daemon, "?kiosk")
    carry(tracker, (0.7, 0.3), (0.7, 0.35))
    expect(page.locator("#orchard")).to_be_visible()
    expect(page.locator("#menu .done")).to_contain_text(["Pinch"])
    carry(tracker, (0.2, 0.46), (0.74, 0.5))
    expect(page.get_by_label("Apple 1")).to_have_attribute("data-state", "gathered")
    carry(tracker, (0.37, 0.53), (0.55, 0.4))
    expect(page.get_by_label("Apple 3")).to_have_attribute("data-state", "fallen")
    expect(page.locator("#orchard-count")).to_have_text("1 of 4")
    tracker.empty_room()
    expect(page.locator(".apple[data-state=hanging]")).to_have_count(4)


def test_a_dead_daemon_ends_what_was_under_way_and_a_restart_brings_the_kiosk_back(page, serve, scratch):
    with closing(played.Tracker()) as tracker:
        daemon = serve(config=tracker.config)
        installer = page.context.new_page()
        open_page(installer, tracker.serve(daemon).daemon, "#screen")
        press(installer, "Start calibrating")
        expect(installer.locator("#marks")).to_be_visible()
        open_page(page, daemon, "?kiosk")
        tracker.play(halves(demonstration("size"), 0.8)[0])
        expect(page.locator("#catch.held")).to_be_visible()
        children = daemon.children()
        daemon.close()
        expect(page.get_by_role("heading")).to_have_text("Out of order")
        expect(installer.locator("#screen-outcome")).to_contain_text("Calibration stopped")
        expect(installer.locator("#marks")).to_be_hidden()
        wait_for(lambda: all(map(is_gone, children)))

        # Meanwhile a gesture has been taught, whose first take becomes its figure.
        take, data = named(acted("wave", 1), "salute"), scratch / "data/gestured"
        write_recording(data / "takes/salute" / take.name, take.recording)
        write_labels(data / "takes/salute/labels.csv", [take])
        (data / "models").mkdir()
        shutil.copy(BUNDLED_MODELS / "wave.json", data / "models/salute.json")
        tracker.serve(serve(config=tracker.config, web=daemon.address))
        expect(page.get_by_role("heading")).to_have_text("Step up and play")
        step_up(tracker)
        expect(page.locator("#menu b").filter(visible=True)).to_have_text([*MENU, "Salute"])
        page.emulate_media(reduced_motion="no-preference")
        assert_moves(page, page.locator("#menu canvas").last)
