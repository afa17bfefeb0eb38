"""The live view and screen calibration, in Chromium, against the real daemon and on recorded people."""

import json
import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from gestured.model.file import load_models
from gestured.motion.labels import Take
from gestured.motion.labels_file import TakeReader
from gestured.motion.recording_file import read_recording
from gestured.screen.calibration_marks import FIRST_PLACE
from gestured.simulation import Scene, Tracker, show
from gestured.simulation.demonstrations import demonstration
from gestured.spotting.events import Hold
from tests.performances import events, without
from tests.service.harness import gestured
from tests.web.browser import assert_accessible, open_page, press

SAMPLE = Path(__file__).parents[1] / "samples" / "screen-v1.json"
#: The middle grid of targets in `vr_pointing`, as one person's shoulder saw it. They are 1 m apart.
AZIMUTHS, ELEVATIONS = {0.15: -21, 0.5: -2, 0.85: 17}, {0.15: 18, 0.5: 0, 0.85: -18}
DIAGONAL_IN = math.sqrt(2) * (2 / 0.7) / 0.0254


def row(page, gesture):
    return page.locator("#scores li", has=page.get_by_role("checkbox", name=gesture)).locator("p")


@pytest.fixture(scope="module")
def points_at(shared):
    """A real person's points at a place, each held for 2 s. How many get recognised is tested elsewhere."""
    folder, models = shared / "data/vr_pointing", load_models()
    rows = [row for row in TakeReader(folder / "labels.csv").rows if row.file.startswith("p07")]

    def points_at(x, y):
        for row in rows:
            if math.dist(row.theta.values(), (AZIMUTHS[x], ELEVATIONS[y])) < 2:
                take = Take(row.file, read_recording(row.path).held(0.5, 2.0), ())
                if len(events(models, take, Hold)) > 45:
                    yield take

    return points_at


def test_the_live_view_names_a_hidden_hand_and_forgets_a_lost_tracker(page, tracker, shared):
    take = Take("swipe", read_recording(shared / "data/utd_mhad/p01_swipe_left_1.csv").held(1, 1), ())
    open_page(page, tracker.daemon, "#live")
    diagnosis = page.locator("#diagnosis")
    expect(diagnosis).to_contain_text("sees nobody")
    tracker.play(take.recording)
    expect(diagnosis).to_contain_text("Tracking is good")

    tracker.stay(5)
    tracker.play(without(take, "right_wrist").recording)
    expect(diagnosis).to_contain_text("does not see: right wrist. Cannot fire: size. With the other arm only")
    for gesture in ("swipe left", "size"):
        expect(row(page, gesture)).to_contain_text("does not track right wrist")
    tracker.play(take.recording.between(take.recording.t[-1] - 1, math.inf))
    expect(diagnosis).to_have_text("A moment ago the source lost sight of: right wrist.")
    expect(row(page, "swipe left")).to_contain_text("lost right wrist")
    tracker.stay(5)
    expect(diagnosis).to_contain_text("Tracking is good")

    tracker.unplug()
    expect(diagnosis).to_contain_text("No frames are coming")
    expect(page.locator("#scores p")).to_have_text(["No frames."] * 7)
    expect(page.locator("#scores path[d], #plan .limbs")).to_have_count(0)


def test_the_live_view_draws_each_hand_and_names_its_shape(page, tracker):
    painted = "it => it.getContext('2d').getImageData(0, 0, it.width, it.height).data.some(Boolean)"
    open_page(page, tracker.daemon, "#live")
    scene = Scene(0, tracker=Tracker(fingers=True))
    show(scene.actor, "left", "victory")
    tracker.play(scene.take(3).recording)
    expect(page.locator("#hands b")).to_have_text([re.compile("victory"), "no fingers seen"])
    assert [page.locator(f"#{side}-hand").evaluate(painted) for side in ("left", "right")] == [True, False]
    tracker.empty_room()
    expect(page.locator("#left-shape")).to_have_text("no fingers seen")


def test_quick_settings_all_count_and_a_snapshot_is_detected_under_them(page, tracker):
    daemon, began, delayed = tracker.daemon, tracker.t, []
    open_page(page, daemon, "#live")
    heard = daemon.subscribe("gesture.", "scores", "status")
    heard.next("status")
    tracker.play(demonstration("swipe_left").recording)
    expect(page.locator("#log [data-tone=good]")).to_contain_text("swipe left")

    # The first request is held up, while statuses with the old value go on arriving.
    page.route("**/api/sensitivity", lambda route: delayed.append(route), times=1)
    for wave_is_on in (False, True, False):
        page.get_by_label("Sensitivity").press("ArrowLeft")
        daemon.control.enable("wave", wave_is_on)
        expect(page.get_by_role("checkbox", name="wave")).to_be_checked(checked=wave_is_on)
    delayed[0].continue_()
    expect(page.locator("#sensitivity-value")).to_have_text("0.35")
    page.get_by_role("checkbox", name="swipe left").uncheck()
    expect(page.locator("#diagnosis")).to_contain_text("Switched off: swipe left, wave")
    for gesture in ("swipe_left", "size"):
        tracker.play(demonstration(gesture).recording)
    expect(row(page, "swipe left")).to_have_text("Switched off.")

    with page.expect_download() as download:
        press(page, "Save the last 30 s")
    download.value.save_as(path := daemon.folder / "snapshot.csv")
    printed = gestured("detect", path, "--topic", "gesture", "--topic", "scores").stdout.splitlines()
    offline = [message for message in map(json.loads, printed) if message["t"] > began]
    threshold = heard.next("scores", t=tracker.t)["gestures"]["size"]["threshold"]
    found = [message["gesture"] for message in offline if "gesture" in message]
    assert found == [message["gesture"] for message in heard.of("gesture.")] == ["swipe_left", "size"]
    thresholds = [message["gestures"]["size"]["threshold"] for message in offline if "gestures" in message]
    assert (thresholds[0], thresholds[-1]) == pytest.approx((0.5, threshold))
    assert threshold > 0.6


def start_calibrating(page, daemon):
    page.set_viewport_size({"width": 800, "height": 800})
    open_page(page, daemon, "#screen")
    page.get_by_label("Screen diagonal").fill(f"{DIAGONAL_IN:.0f}")
    press(page, "Start calibrating")


def point_at_marks(page, tracker, takes, first=1):
    for number, take in enumerate(takes, first):
        expect(page.locator("#mark-instruction:visible")).to_contain_text(f"({number} of 8)")
        tracker.play(take.recording)
        tracker.empty_room()


def test_a_real_person_calibrates_despite_a_hidden_hand_and_then_hits_other_places(page, tracker, points_at):
    daemon, takes = tracker.daemon, [next(points_at(*mark)) for mark in FIRST_PLACE]
    daemon.config_file.write_text("what = a broken file")  # Which has nothing to do with the screen.
    start_calibrating(page, daemon)
    point_at_marks(page, tracker, takes[:2])
    tracker.play(without(takes[2], "right_wrist", start=takes[2].recording.t[-1] - 2.2).recording)
    expect(page.locator("#mark-hint")).to_contain_text("right wrist")
    assert_accessible(page)
    tracker.empty_room()
    point_at_marks(page, tracker, takes[2:], first=3)
    expect(page.locator("#mark-instruction")).to_contain_text("Take a big step")
    press(page, "Finish now")
    expect(page.locator("#screen-state")).to_contain_text("is calibrated. It measures")

    heard, misses = daemon.subscribe("hold.point", "status"), []
    heard.next("status", screen_calibrated=True)
    for place in ((0.5, 0.15), (0.15, 0.5), (0.85, 0.5), (0.5, 0.85)):
        tracker.play(next(points_at(*place)).recording)
        screen = heard.next("hold.point", where=lambda hold: hold["t"] > tracker.t - 0.5)["screen"]
        misses.append(math.dist((screen["x"], screen["y"]), place))
        tracker.empty_room()
    print(f"Points missed by {np.round(misses, 3)} of the screen")
    assert max(misses) < 0.35 / 2, "each point is nearest to its own target"

    press(page, "Forget the calibration")
    press(page, "Forget it")
    expect(page.locator("#screen-state")).to_contain_text("not calibrated yet")
    assert not daemon.control.status().screen_calibrated
    expect(page.locator("#toast")).to_be_hidden()


def test_a_calibration_that_fails_or_is_cancelled_leaves_the_old_one(page, tracker, points_at):
    daemon, takes = tracker.daemon, [next(points_at(*mark)) for mark in FIRST_PLACE]
    stored, outcome = (
        Path(shutil.copy(SAMPLE, daemon.folder / "screen.json")),
        page.locator("#screen-outcome"),
    )
    daemon.control.reload()

    def start_again():
        press(page, "Start calibrating")
        press(page, "Replace it")

    start_calibrating(page, daemon)
    press(page, "Replace it")
    point_at_marks(page, tracker, takes[:1])
    tracker.unplug()
    expect(outcome).to_contain_text("the tracker was lost or restarted, so nothing was saved")
    start_again()
    expect(outcome).to_contain_text("needs the tracker")

    tracker.plug_in()
    start_again()
    point_at_marks(page, tracker, [takes[mark] for mark in (1, 3, 0, 2, 4)])
    press(page, "Finish now")
    expect(outcome).to_contain_text("do not follow the marks")

    start_again()
    point_at_marks(page, tracker, takes[:1])
    press(page, "Cancel")
    expect(page.locator("#marks")).to_be_hidden()
    page.wait_for_function("() => !document.fullscreenElement")

    start_again()
    expect(page.locator("#marks")).to_be_visible()
    page.evaluate("document.exitFullscreen()")
    expect(page.locator("#marks")).to_be_hidden()
    assert stored.read_bytes() == SAMPLE.read_bytes()
    assert daemon.control.status().screen_calibrated
