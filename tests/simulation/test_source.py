import gc
import itertools
import json
import tracemalloc

import numpy as np
import pytest

from gestured.capture.source import Note, open_source
from gestured.capture.sources.simulator import Settings
from gestured.errors import InputError
from gestured.motion.body import ROW, Frame
from gestured.motion.recording import Recording
from gestured.screen.geometry import Screen

WRISTS = [ROW["left_wrist"], ROW["right_wrist"]]


def watch(readings, seconds):
    frames, truths = [], []
    while len(frames) < seconds * 30:
        reading = next(readings)
        if isinstance(reading, Frame):
            frames.append(reading)
        elif reading.topic == "truth":
            truths.append(reading.body)
    return Recording.of(frames), truths


def test_it_opens_with_point_and_size_then_gestures_every_few_seconds():
    recording, truths = watch(open_source("simulator").read(), 120)
    assert [truth["gesture"] for truth in truths[:2]] == ["point", "size"]
    assert truths[1]["end"] < 8
    assert len({truth["gesture"] for truth in truths}) == 7
    assert np.diff([truth["start"] for truth in truths]).mean() < 6
    assert np.allclose(np.diff(recording.t), 1 / 30)
    assert json.loads(json.dumps(truths)) == truths


def test_a_truth_comes_just_before_the_first_frame_of_its_stroke():
    readings = itertools.islice(open_source("simulator").read(), 2000)
    pairs = [(a, b) for a, b in itertools.pairwise(readings) if isinstance(a, Note) and a.topic == "truth"]
    assert len(pairs) > 8
    assert all(
        isinstance(frame, Frame) and -1e-3 < frame.t - note.body["start"] < 0.034 for note, frame in pairs
    )


@pytest.mark.parametrize("after_s", [0.1, 1.5, 2.7, 6.3, 11.0, 23.4])
def test_a_request_is_granted_promptly_and_smoothly_whatever_was_going_on(after_s):
    source = open_source("simulator", Settings(noise_m=0))
    readings = source.read()
    before, _ = watch(readings, after_s)
    source.request("perform", {"gesture": "size", "theta": {"size_m": 0.42}, "hold_s": 20, "auto": False})
    after, truths = watch(readings, 10)
    assert [(truth["gesture"], truth["theta"], truth["arm"]) for truth in truths] == [
        ("size", {"size_m": 0.42}, "both")
    ]
    assert truths[0]["start"] - before.t[-1] < 3.5
    pose = after.points[-1]
    assert np.linalg.norm(pose[ROW["left_wrist"]] - pose[ROW["right_wrist"]]) == pytest.approx(0.42, abs=0.01)
    assert after.t[0] - before.t[-1] == pytest.approx(1 / 30)
    wrists = np.concatenate([before.points, after.points])[:, ROW["right_wrist"]]
    assert np.abs(np.diff(wrists, axis=0)).max() < 0.15


def test_without_auto_the_person_does_only_what_is_asked():
    source = open_source("simulator", Settings(auto=False))
    readings = source.read()
    still, truths = watch(readings, 10)
    assert truths == []
    assert np.ptp(still.compact().points, axis=0).max() < 0.12
    source.request("perform", {"gesture": "everyday"})
    assert watch(readings, 15)[1] == []
    source.request("perform", {"gesture": "height", "arm": "left", "stand_x_m": 0.6})
    moved, truths = watch(readings, 8)
    assert [(truth["gesture"], truth["arm"]) for truth in truths] == [("height", "left")]
    assert moved.points[-1, ROW["head"], 0] == pytest.approx(0.6, abs=0.06)
    source.request("perform", {"auto": True})
    assert len(watch(readings, 20)[1]) >= 2


@pytest.mark.parametrize("seed", range(4))
def test_improvised_points_are_at_the_screen_and_a_size_stays_true_while_it_is_held(seed):
    recording, truths = watch(
        open_source("simulator", Settings(seed=seed, noise_m=0, hands=False)).read(), 200
    )
    screen = Screen(centre_m=(0, 0, -1.3), width_m=2.4, height_m=1.35)
    places = [screen.locate((0, 0, 0), **truth["theta"]) for truth in truths if truth["gesture"] == "point"]
    assert 0.1 < np.min(places) < np.max(places) < 0.9
    for truth in (truth for truth in truths[:-1] if truth["gesture"] == "size"):
        left, right = recording.between(truth["end"], truth["end"] + 4).points[:, WRISTS].swapaxes(0, 1)
        raised = np.cumprod(right[:, 1] > right[0, 1] - 0.01, dtype=bool)
        assert np.linalg.norm(left - right, axis=1)[raised] == pytest.approx(
            truth["theta"]["size_m"], abs=0.04
        )


def test_requests_in_quick_succession_are_all_performed_in_order_up_to_a_limit():
    source = open_source("simulator")
    wishes = [
        {"gesture": "point", "hold_s": 600},
        {"gesture": "swipe_up", "label": "lift"},
        {"gesture": "size"},
    ]
    for wish in [*wishes, *[{"auto": False}] * 5]:
        source.request("perform", wish)
    with pytest.raises(InputError, match="8 requests to go"):
        source.request("perform", {})
    notes = [reading for reading in itertools.islice(source.read(), 900) if isinstance(reading, Note)]
    truths, plans = ([note.body for note in notes if note.topic == topic] for topic in ("truth", "simulator"))
    assert [truth["gesture"] for truth in truths] == ["point", "lift", "size"]
    assert [len(plan["requests"]) for plan in plans] == list(range(8, -1, -1))
    assert plans[1] == {"auto": False, "requests": ["lift", "size", *["rest"] * 5]}


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("dance", {}, "does not take"),
        ("perform", {"gesture": "salute"}, "choose from point"),
        ("perform", {"gesture": "show", "shape": "paw"}, "no shape 'paw'"),
        ("perform", {"gesture": "carry", "end": [3, 0]}, "end"),
        ("perform", {"gestrue": "point"}, "gestrue"),
        ("perform", {"gesture": "size", "theta": {"size_m": float("nan")}}, "theta.size_m"),
        ("perform", {"gesture": "size", "theta": {"size_m": 9}, "auto": False}, "out of reach"),
    ],
)
def test_a_bad_request_is_refused_and_changes_nothing(name, arguments, cause):
    source = open_source("simulator")
    with pytest.raises(InputError, match=cause):
        source.request(name, arguments)
    assert watch(source.read(), 20)[1] == watch(open_source("simulator").read(), 20)[1]


def test_memory_is_flat():
    readings = open_source("simulator", Settings(rate_hz=5)).read()
    tracemalloc.start()
    try:
        held = []
        for _ in range(2):
            watch(readings, 80)
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert held[1] - held[0] < 100_000
