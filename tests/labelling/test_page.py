"""`gestured label` in Chromium, used from the keyboard and with the mouse."""

import json
import subprocess
from dataclasses import replace
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np
import pytest

from gestured import detect, read_recording, write_labels, write_recording
from gestured.labelling.analysis import TOP, analyse
from gestured.model.file import load_models
from gestured.motion.formats.label_rows import read_rows
from gestured.motion.labels import Label
from gestured.motion.recording import Recording
from tests.commands import GESTURED
from tests.performances import acted

expect = pytest.importorskip("playwright.sync_api").expect

TAKE = replace(acted("size", [{"size_m": size} for size in (0.4, 0.6, 0.8)]), name="take.csv")


@pytest.fixture
def rows(tmp_path):
    """Puts a take in the test's folder, and gives a function that reads its labels."""
    write_recording(tmp_path / "take.csv", TAKE.recording)
    return lambda: [(row.gesture, row.span, row.theta) for row in read_rows(tmp_path / "labels.csv")]


def show(page, url):
    page.goto(url)
    expect(page.locator("#gestures li").first).to_be_visible()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saved")).to_contain_text("Saved in")


def test_a_gesture_and_its_theta_are_marked_changed_and_undone(page, label, rows):
    show(page, label("take.csv").url)
    t = TAKE.recording.t.round(3)
    press(page, "ArrowRight", "i", *["ArrowRight"] * 20, "o", "g", *"push", "Tab", *"force_n", "Enter")
    press(page, *"12,5", "Enter", "ArrowRight", "Shift+O", "ArrowRight", "1", "7", "Enter")
    saved(page)
    marked = [("push", (t[1], t[22]), {"force_n": 12.5}), ("push", (t[23], t[23]), {"force_n": 7})]
    assert rows() == marked
    press(page, "x", "Control+z", "Control+z", "Control+y")
    saved(page)
    assert rows() == marked

    box = page.locator("#timeline").bounding_box()
    lane = box["y"] + 30

    def drag(start, end):
        page.mouse.move(start, lane)
        page.mouse.down()
        page.mouse.move(end, lane, steps=3)
        page.mouse.up()

    drag(500, 600)
    page.get_by_role("button", name="wave").click()
    saved(page)
    (gesture, (start, end), _) = rows()[2]
    drag(599, 700)
    saved(page)
    assert gesture == "wave"
    assert rows()[2][1] == pytest.approx((start, 2 * end - start), abs=0.1)

    press(page, "a", "g")
    page.locator("#new-name").fill("नमस्ते")  # Its vowels are marks on the letters.
    press(page, "Enter")
    saved(page)
    assert "नमस्ते" in [gesture for gesture, *_ in rows()]


def test_proposals_are_accepted_or_rejected_and_misses_visited(page, label, rows, tmp_path):
    write_labels(tmp_path / "labels.csv", [replace(TAKE, labels=(Label("wave", 0.1, 0.5),))])
    first, second, third = detect(tmp_path / "take.csv")
    url = label().url
    show(page, url)
    expect(page.locator("#tally")).to_have_text("1 miss · 3 proposals")
    press(page, "n")
    expect(page.locator("#chosen-state")).to_have_text("Missed")
    press(page, "n", "y", "x")
    expect(page.locator("#tally")).to_have_text("1 miss · 1 proposal · 1 false alarm")
    expect(page.locator("#chosen-text")).to_contain_text(f"{100 * third.theta['size_m']:.1f} cm")
    assert rows()[1:] == [
        ("size", pytest.approx((first.start, first.t), abs=1e-3), pytest.approx(first.theta, abs=1e-3)),
        ("", pytest.approx((second.start, second.t), abs=1e-3), {}),
    ]
    assert {row.subject for row in read_rows(tmp_path / "labels.csv")} == {TAKE.subject}
    page.reload()
    expect(page.locator("#tally")).to_have_text("1 miss · 1 proposal · 1 false alarm")


def test_two_tabs_an_editor_and_a_killed_server_lose_nothing(page, label, rows, tmp_path):
    server, other = label("take.csv"), page.context.new_page()
    for tab, keys in ((page, ["7"]), (other, ["End", "7"])):
        show(tab, server.url)
        press(tab, *keys)
        saved(tab)
    with (tmp_path / "labels.csv").open("a") as file:
        file.write("take.csv,,<b>bow,3,4\n")
    expect(page.locator("#files small")).to_have_text("3")
    expect(page.locator("#gestures")).to_contain_text("<b>bow")
    other.close()
    server.kill()
    server.wait()
    press(page, "Shift+ArrowRight", "7", "Shift+ArrowRight", "7")
    expect(page.locator("#saved")).to_have_text("2 changes not saved")
    label("take.csv", port=urlsplit(server.url).port)
    saved(page)
    assert [gesture for gesture, *_ in rows()] == ["wave"] * 4 + ["<b>bow"]


def test_only_its_own_page_gets_only_the_files_it_was_given(label, rows, tmp_path):
    (tmp_path / "bad.csv").write_text("t,head.x,head.y\n")
    server = label("take.csv", "bad.csv")

    def ask(path, body=None, **headers):
        try:
            with urlopen(Request(server.url + path, body, headers)) as response:
                return response.status, response.read()
        except HTTPError as refusal:
            return refusal.code, refusal.read()

    good, bad = (f"api/files/{file['id']}" for file in json.loads(ask("api/files")[1])["files"])
    with urlopen(server.url) as response:
        assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert ask(f"{good}/points/0")[0] == 200
    assert b"no frames" in ask(f"{bad}/curves")[1]
    for path in ("api/files/take.csv", "take.csv", "label/../server.py", f"{good}/pictures/0"):
        assert ask(path)[0] in (403, 404)
    edit = b'{"changes": [{"fields": {"gesture": "wave"}}]}'
    assert ask(f"{good}/labels", edit, Origin="http://elsewhere.example")[0] == 403
    assert ask(good, Host="elsewhere.example")[0] == 403
    assert not (tmp_path / "labels.csv").exists()
    server.terminate()
    assert server.wait() == 0


def test_a_score_passes_its_threshold_where_its_gesture_fires_and_speed_shows_the_strokes():
    analysis = analyse("take", TAKE.recording, load_models())
    score = analysis.curves[2 + analysis.gestures.index("size")]
    assert len(analysis.detections) == 3
    assert all(score[np.searchsorted(analysis.t, found.t)] > TOP / 2 for found in analysis.detections)
    assert not score[analysis.t < 1].any()
    stroke = (analysis.t > TAKE.labels[0].start) & (analysis.t < TAKE.labels[0].end)
    assert analysis.curves[:2, stroke].max() > 5 * analysis.curves[:2, analysis.t < 1].mean()


def test_a_recording_whose_rows_are_out_of_order_gets_a_rising_clock():
    order = np.arange(len(TAKE.recording))
    order[[5, 6]] = 6, 5
    swapped = Recording(TAKE.recording.t[order], TAKE.recording.points[order])
    assert (np.diff(analyse("take", swapped, load_models()).t) > 0).all()


def test_real_videos_are_labelled_trained_on_and_evaluated(page, label, shared, tmp_path, monkeypatch):
    monkeypatch.setenv("GESTURED_POSE_MODELS", str(shared / "camera" / "models"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    videos = [shared / "data" / "utd_video" / f"p01_swipe_left_{take}.mp4" for take in (1, 2, 3, 4)]

    def mark(server, clips):
        show(page, server.url)
        for clip in clips:
            expect(page.locator("#title")).to_have_text(clip.name)
            expect(page.locator("#subject")).to_be_enabled()
            page.get_by_label("Subject").fill("p01")
            press(page, "Enter", "a", *(["g", *"sweep", "Enter"] if clip == clips[0] else ["1"]), "End")
            expect(page.locator("#views")).to_have_attribute("data-frame", str(len(read_recording(clip)) - 1))
            assert page.evaluate("document.querySelector('#picture').width") == 640
            press(page, "PageDown")
        saved(page)

    def run(*arguments):
        return subprocess.run([*GESTURED, *arguments], cwd=tmp_path, check=True, capture_output=True).stdout

    mark(label(*videos[:3], "--labels", "train.csv"), videos[:3])
    run("train", "train.csv", "--out", "models")
    mark(label(videos[3], "--labels", "test.csv", "--models", "models"), videos[3:])
    expect(page.locator("#chosen-state")).to_have_text("Detected")
    result = json.loads(run("evaluate", "test.csv", "--models", "models", "--json"))
    assert (result["labels"], result["hits"], result["false_alarms"]) == (1, 1, 0)
    assert list(result["subjects"]) == ["p01"]
