"""Teaching in Chromium, against the real daemon."""

# ruff: noqa: F811

import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from gestured.bundled_files import BUNDLED_MODELS
from gestured.motion.body import ROW
from gestured.motion.labels_file import read_takes
from gestured.motion.recording import Recording
from gestured.simulation import Scene, Tracker, enact, perform
from gestured.teaching.lesson import Lesson
from tests.service.harness import is_gone, wait_for
from tests.teaching.conftest import data, own_tracker, usual_priority  # noqa: F401
from tests.teaching.performer import Performer, clips
from tests.teaching.seeding import HEIGHT, contents, saved_lesson
from tests.web.browser import assert_accessible

OTHER_MOVEMENT = ("swipe_left", "wave", "clap", "throw", "knock", "arm_cross", "catch", "boxing")
PHONE, LAPTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}


def visit(page, daemon):
    page.goto(daemon.url + "#teach")
    expect(page.locator("#gesture-list li").first).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def describe(page, movement=None, **fields):
    if movement:
        page.locator("#movement").select_option(movement)
    for label, value in fields.items():
        page.locator("#lesson-form").get_by_label(label, exact=True).fill(str(value))


def answer(page, question, choice):
    expect(page.get_by_role("dialog")).to_contain_text(question)
    page.get_by_role("dialog").get_by_role("button", name=choice).click()


def phase_of(page):
    shown = "step => step && (step.id === 'review' ? 'done' : step.dataset.phase)"
    return page.evaluate(f"({shown})(document.querySelector('#teach .step:not([hidden])'))")


def kept(page):
    return page.locator("#review:visible #takes input:checked")


def restart(daemon, serve, **options):
    children = daemon.children()
    daemon.close()
    wait_for(lambda: all(map(is_gone, children)))
    return serve(web=daemon.address, **options)


def test_real_people_teach_through_hidden_hands_and_lost_tracking_and_no_praised_take_is_lost(
    page, serve, own_tracker, shared, data
):
    people = [clips(shared / "data/utd_mhad", "draw_triangle", person) for person in ("p01", "p03")]
    taught, unseen = [clip for own in people for clip in own[:3]], [own[3] for own in people]
    others = [clips(shared / "data/utd_mhad", name, "p03", 1)[0] for name in OTHER_MOVEMENT]
    options = {"config": own_tracker.config, "speed": 1}
    daemon, labels = serve(**options), data / "takes/triangle/labels.csv"
    performer = Performer(own_tracker.serve(daemon), lambda: phase_of(page))
    visit(page, daemon)
    describe(page, Name="triangle", Takes=6, **{"Seconds for each": 4})
    button(page, "Start recording").dblclick()
    own_tracker.unplug()
    expect(page.locator("#cue-instruction")).to_have_text("Waiting for the tracker")
    own_tracker.plug_in()

    hidden = taught[0].points.copy()
    hidden[15:45, ROW["right_wrist"]] = np.nan
    assert performer.take(Recording(taught[0].t, hidden), 4) == "again"
    expect(page.locator("#perform")).to_contain_text("the right hand was out of view")
    expect(page.locator("#cue-count")).to_have_text("✗")
    performer.get_ready(taught[0])
    own_tracker.empty_room()
    expect(page.locator("#cue-remark")).to_contain_text("Tracking was lost")
    assert not labels.exists()

    # Stop, a closed tab and a killed daemon, each as soon as the tick shows.
    assert performer.take(taught[0], 4) == "relax"
    expect(page.locator("#cue-count")).to_have_text("✓")
    button(page, "Stop and review").click()
    expect(kept(page)).to_have_count(1)
    expect(button(page, "Train")).to_be_disabled()
    expect(page.locator("#toast")).to_be_hidden()

    button(page, "Record 5 more").click()
    assert performer.take(taught[1], 4) == "relax"
    closed, page = page, page.context.new_page()
    closed.close()
    visit(page, daemon)
    button(page, "Review triangle").click()
    expect(kept(page)).to_have_count(2)

    button(page, "Record 4 more").click()
    assert performer.take(taught[2], 4) == "relax"
    daemon = restart(daemon, serve, **options)
    expect(kept(page)).to_have_count(3)
    expect(page.locator("#teach-notice")).to_contain_text("Recording stopped because the daemon did")

    own_tracker.serve(daemon)
    button(page, "Record 3 more").click()
    assert [performer.take(clip, 4) for clip in taught[3:]] == ["relax"] * 3
    performer.other_movement(others)
    expect(kept(page)).to_have_count(7)
    button(page, "Train").click()
    expect(page.locator("#verdict")).to_have_text("“triangle” is in use")

    for clip in (*unseen, *clips(shared / "data/utd_mhad", "push", "p01", 2)):
        own_tracker.play(clip.held(1.5, 1.5))
    assert daemon.control.status().gestures["triangle"].detections == len(unseen)
    expect(page.locator("#tried")).to_contain_text("Detected")


def gap(gap_m, seed):
    """The hand comes up and stays."""
    scene = Scene(seed, tracker=Tracker(fingers=True))
    enact(scene.actor, "gap", {"gap_m": gap_m}, side="right", hold_s=3, rest=False)
    return scene.record(0, 2.7)


def test_the_gap_between_thumb_and_finger_is_taught_on_any_screen(page, serve, own_tracker, data):
    daemon = serve(config=own_tracker.config, speed=1)
    performer = Performer(own_tracker.serve(daemon), lambda: phase_of(page))
    page.set_viewport_size(PHONE)
    visit(page, daemon)
    button(page, "Add a quantity").click()
    describe(page, Name="gap", Quantity="gap", From=2, To=10, Takes=6)
    assert_accessible(page)
    button(page, "Start recording").click()
    for seed, gap_cm in enumerate((2, 10, 5.2, 8.4, 3.6, 6.8)):
        assert performer.take(gap(gap_cm / 100, seed)) == "relax"
        expect(page.locator("#cue-theta b")).to_have_text(f"{gap_cm} cm")
    expect(page.locator("#cue-theta")).to_be_in_viewport(ratio=1)
    performer.other_movement([perform(0, 16, gestures=(), tracker=Tracker(fingers=True)).recording])
    expect(kept(page)).to_have_count(7)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(page.locator("#takes canvas.right")).to_have_count(6)

    button(page, "Replay Take 1").click()
    page.get_by_label("Keep Take 6").uncheck()
    wait_for((data / "takes/gap/dropped.csv").exists)
    assert [take.name for take in read_takes(data / "takes/gap/dropped.csv")] == ["take_006.csv"]
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        expect(button(page, "Train")).to_be_in_viewport(ratio=1)
    assert_accessible(page)

    button(page, "Train").dblclick()
    expect(page.locator("#verdict")).to_have_text("“gap” is in use")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator("#figures")).to_contain_text(re.compile(r"Takes used5.*Mean error of gap0\.\d+ cm"))
    assert_accessible(page)

    subscriber = daemon.subscribe("gesture.gap", "status")
    subscriber.next("status")
    own_tracker.empty_room()
    own_tracker.play(gap(0.06, 10).held(1.0, 1.0))
    gap_m = subscriber.next("gesture.gap")["theta"]["gap_m"]
    assert gap_m == pytest.approx(0.06, abs=0.01)
    expect(page.locator("#tried")).to_contain_text(f"gap {100 * gap_m:.1f} cm")

    page.reload()
    button(page, "See the result").click()
    expect(page.locator("#verdict")).to_be_visible()


def test_a_renamed_movement_is_performed_and_scored_and_its_collision_is_named(page, serve, data):
    saved_lesson(data / "takes", Lesson(name="lift"), ("swipe_up",) * 3)
    daemon = serve(speed=1, rate_hz=30)
    visit(page, daemon)
    describe(page, "swipe_up", Name="lift", Takes=4)
    button(page, "Start recording").click()
    expect(kept(page)).to_have_count(5)
    take = read_takes(data / "takes/lift/labels.csv")[-1]
    wrist = take.recording.between(take.labels[0].start, take.labels[0].end).points[:, ROW["right_wrist"]]
    sideways, upward, _ = wrist[-1] - wrist[0]
    assert upward > abs(sideways)

    button(page, "Train").click()
    expect(page.locator("#advice")).to_contain_text("Collides with swipe_up")
    daemon.control.enable("swipe_up", False)
    expect(page.locator("#advice")).not_to_contain_text("swipe_up")
    daemon.control.enable("lift", False)
    expect(page.locator("#verdict")).to_have_text("“lift” is trained, but switched off")
    button(page, "Switch it on").click()
    expect(page.locator("#verdict")).not_to_contain_text("switched off")

    button(page, "Have the simulated person try it").click()
    expect(page.locator("#truths td:first-child", has_text="lift").first).to_be_visible()

    # This is about the table, so a model from more than four takes does the recognising.
    shutil.copy(BUNDLED_MODELS / "swipe_up.json", data / "models/lift.json")
    daemon.control.reload()
    button(page, "swipe up").click()
    expect(page.locator("#truths tr:has(td:first-child:text-is('swipe up'))")).to_contain_text("detected")


def test_training_is_taken_up_again_after_a_crash_and_a_poor_result_is_not_praised(page, serve, data):
    muddle = ("swipe_left", "swipe_up", "swipe_right", "swipe_down")
    saved_lesson(data / "takes", Lesson(name="wave", takes=4), muddle, other=False)
    daemon = serve(speed=0.2)
    visit(page, daemon)
    button(page, "Review wave").click()
    expect(page.locator("#review-lacks")).to_have_text("There is no take of other movement yet.")

    def train():
        button(page, "Train").click()
        answer(page, "no take of other movement", "Train without it")
        answer(page, "already a gesture named wave", "Replace it")
        expect(page.locator("#train-title")).to_be_visible()

    train()
    daemon = restart(daemon, serve, speed=0.2)
    expect(page.locator("#teach-notice")).to_contain_text("Training stopped because the daemon did")
    train()
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("is not reliable yet")
    expect(page.locator("#figures")).to_contain_text("False alarmsnot measured")
    expect(page.locator("#advice")).to_contain_text("Drop the takes that differ from the rest")


def test_a_lesson_is_checked_and_asked_about_before_anything_is_touched(page, serve, data):
    saved_lesson(data / "takes")
    before = contents(data)
    visit(page, serve(speed=1))
    for fields, problem in [
        ({"Name": "<b>x</b>"}, "'<b>x</b>' cannot be a name"),
        ({"Name": "height", "Quantity": "hieght"}, "height carries height_m"),
        ({"Quantity": "height_m", "From": 2500, "To": 7000}, "keep height between 5 cm and"),
        ({"From": 70, "To": 25}, "Height must run from a lower value to a higher one."),
    ]:
        describe(page, **fields)
        button(page, "Start recording").click()
        expect(page.locator("#describe-problem")).to_contain_text(problem)
    expect(page.locator("#describe-problem b")).to_have_count(0)

    describe(page, "size", Name="height")
    button(page, "Start recording").click()
    answer(page, "so they cannot be used with it", "Cancel")
    describe(page, "height", Takes=4)
    button(page, "Start recording").click()
    answer(page, "That is all that this lesson asks for", "Cancel")
    assert contents(data) == before

    describe(page, From=10, To=30)
    button(page, "Start recording").click()
    expect(page.get_by_role("dialog")).to_contain_text("with height from 25 cm to 70 cm")
    assert_accessible(page)
    answer(page, "This lesson has height from 10 cm to 30 cm", "Add 4 takes to them")
    expect(page.locator("#cue-take")).to_have_text("height: take 5 of 8")
    expect(page.locator("#cue-theta")).to_contain_text("10 cm")
    assert_accessible(page)


def test_gestures_and_takes_are_removed_and_restored_after_a_question(page, serve, data):
    saved_lesson(data / "takes")
    saved_lesson(data / "takes", HEIGHT.model_copy(update={"name": "empty"}), (), other=False)
    (data / "models").mkdir()
    for name in ("hello", "point"):
        shutil.copy(BUNDLED_MODELS / "wave.json", data / f"models/{name}.json")
    (data / "models/broken.json").write_text("{")
    takes = contents(data / "takes/height")
    daemon = serve(config='recognition.disabled = ["broken", "size"]\n', speed=0.2)
    (skipped,) = daemon.control.status().skipped
    assert "broken.json is not a usable model" in skipped
    visit(page, daemon)
    expect(page.locator("#gesture-list")).to_contain_text("broken.json is not a usable model")

    def running():
        return daemon.control.status().gestures

    def change(label, question, choice, then):
        button(page, label).click()
        answer(page, question, choice)
        expect(button(page, then)).to_be_visible()

    change("Remove hello", "Remove the gesture hello?", "Cancel", "Remove hello")
    change("Remove hello", "Remove the gesture hello?", "Remove it", "Restore hello")
    change("Remove wave", "Remove the gesture wave?", "Remove it", "Restore wave")
    wait_for(lambda: not {"hello", "wave"} & running().keys())
    change("Restore hello", "Restore the taught gesture", "Restore it", "Remove hello")
    change("Restore wave", "Restore the bundled gesture", "Restore it", "Remove wave")
    change("Restore bundled point", "is set aside", "Restore it", "Remove point")
    wait_for(lambda: {"hello", "wave"} <= running().keys() and running()["point"].parameters)

    # The configuration names it, so without it the daemon would never start again.
    button(page, "Remove size").click()
    answer(page, "Remove the gesture size?", "Remove it")
    expect(page.locator("#toast")).to_contain_text("Nothing was changed: recognition.disabled names 'size'")
    assert "size" in daemon.control.reload()["gestures"]

    change("Set aside height", "Set the takes of height aside?", "Set them aside", "Bring back height.1")
    change("Bring back height.1", "4 takes", "Bring them back", "Review height")
    assert contents(data / "takes/height") == takes
    button(page, "Clear empty").click()
    answer(page, "It has no takes", "Clear it")
    expect(page.locator("#gesture-list")).not_to_contain_text("empty")
    assert not (data / "takes/empty").exists()
