import itertools

import numpy as np
import pytest

from gestured.errors import InputError
from gestured.motion.body import ROW, Frame, no_points
from gestured.motion.labels_file import read_takes
from gestured.motion.recording import Recording
from gestured.simulation import Person, Scene, Tracker, enact
from gestured.teaching.coach import Coach
from gestured.teaching.lesson import Lesson, Range
from gestured.teaching.lesson_store import begin
from gestured.teaching.takes import TakeFolder

LESSON = Lesson(name="height", parameters=[Range(name="height_m", low=0.25, high=0.7)], takes=4)
TAKE_S = 8.3


def performance(height_m=0.5, seed=0, noise_m=0.003, wait_s=3.1):
    """One take's worth of frames, and the true label. With no height, the person only stands there."""
    scene = Scene(seed, Person(), Tracker(noise_m=noise_m))
    scene.actor.wait(wait_s)
    label = height_m and enact(scene.actor, "height", {"height_m": height_m}, side="right", hold_s=2.5)
    scene.actor.wait(TAKE_S)
    return scene.record(0, TAKE_S), label


def in_pixels(recording):
    return Recording(recording.t, recording.points * (300, 300, np.nan))


@pytest.fixture
def takes(tmp_path):
    return begin(tmp_path, LESSON)


def coach(takes, *recordings):
    coach = Coach(takes)
    return [coach.push([frame]) for recording in recordings for frame in recording]


@pytest.mark.parametrize("view", [lambda recording: recording, in_pixels], ids=["3-D", "pixels"])
def test_a_take_is_prompted_and_on_disk_as_soon_as_it_ends(takes, view):
    recording, truth = performance(0.25)
    cues = coach(takes, view(recording))
    steps = [step for step, _ in itertools.groupby((cue.phase, cue.made) for cue in cues)]
    assert steps[:3] == [("countdown", 0), ("go", 0), ("relax", 1)]
    assert (cues[0].theta, cues[-1].theta, cues[-1].made) == ({"height_m": 0.25}, {"height_m": 0.7}, 1)
    ((label,),) = [take.labels for take in read_takes(takes.labels_path)]
    assert (label.gesture, label.theta) == ("height", {"height_m": 0.25})
    assert label.start == pytest.approx(truth.start, abs=0.2)
    assert -0.2 < label.end - truth.end < 0.6  # The hand may settle after it has arrived.


@pytest.mark.parametrize("noise_m", [0, 0.003, 0.02])
def test_a_take_in_which_nothing_moves_is_asked_for_again(takes, noise_m):
    *cues, last = coach(takes, performance(None, noise_m=noise_m)[0])
    assert "relax" not in {cue.phase for cue in cues}
    assert (last.made, last.remark) == (0, "Once more: no movement was seen.")
    assert not list(takes.folder.glob("*.csv"))


def test_a_gesture_that_is_cut_off_by_the_end_of_its_time_is_asked_for_again(takes):
    _, label = performance()
    late, _ = performance(wait_s=3.1 + 6.0 - (label.start + label.end) / 2)
    assert "still moving" in coach(takes, late)[-1].remark


def test_a_noisy_tracker_does_not_look_like_unfinished_movement(takes):
    assert coach(takes, *(performance(0.25, seed, 0.015)[0] for seed in range(4)))[-1].made == 4


def test_a_backlog_of_frames_skips_no_prompt(takes):
    frames, late = list(performance()[0]), Coach(takes)
    late.push(frames[:1])
    assert late.push(frames[1:100]).seconds_left == 3
    cue = late.push(frames[100:])
    assert (cue.phase, cue.seconds_left) == ("go", 3)


def test_a_take_without_hands_is_asked_for_again(takes):
    recording, _ = performance()
    recording.points[:, 1:] = np.nan
    assert "out of view" in coach(takes, recording)[-1].remark


@pytest.mark.parametrize(
    "hidden_s, made", [((3.2, 4.4), 0), ((5.0, 7.0), 0), ((0.0, 3.5), 1), ((5.0, 5.2), 1)]
)
def test_the_hand_may_enter_the_picture_or_flicker_but_not_hide_its_stroke_or_its_end(takes, hidden_s, made):
    recording, _ = performance(0.7)
    recording.points[(recording.t >= hidden_s[0]) & (recording.t < hidden_s[1]), ROW["right_wrist"]] = np.nan
    last = coach(takes, recording)[-1]
    assert (last.made, "the right hand was out of view" in last.remark) == (made, not made)


def test_a_take_is_on_disk_at_its_tick_and_gains_the_way_back_to_rest(takes):
    recording, teacher = performance()[0], Coach(takes)
    frames = iter(recording)
    ticked = next(frame for frame in frames if teacher.push([frame]).phase == "relax")
    assert read_takes(takes.labels_path)[0].recording.t[-1] == pytest.approx(ticked.t, abs=0.01)
    teacher.push(itertools.islice(frames, 30))
    teacher.lose()
    assert read_takes(takes.labels_path)[0].recording.t[-1] == pytest.approx(ticked.t + 1, abs=0.01)
    assert (teacher.cue.made, teacher.cue.remark) == (1, "")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda frame: frame._replace(points=no_points()) if 4 < frame.t < 5.5 else frame,
        lambda frame: frame._replace(person=int(frame.t > 4)),
        lambda frame: frame._replace(t=frame.t - 100 * (frame.t > 4)),
    ],
    ids=["left", "someone else", "clock jump"],
)
def test_an_interrupted_take_starts_again(takes, spoil):
    cues = coach(takes, map(spoil, performance()[0]))
    assert cues[-1].made == 0
    assert any(cue.phase == "countdown" and "Tracking was lost" in cue.remark for cue in cues)


def test_the_countdown_waits_for_somebody(takes):
    assert {cue.phase for cue in coach(takes, [Frame(t / 30, no_points()) for t in range(400)])} == {
        "waiting"
    }


def test_a_lesson_carries_on_after_a_crash_and_ends_with_other_movement(takes, tmp_path):
    coach(takes, *(performance(seed=seed)[0] for seed in range(3)))
    resumed = begin(tmp_path, LESSON)
    cues = coach(resumed, performance()[0], Scene(0, Person(), Tracker()).record(0, 16))
    assert (cues[0].made, cues[-1].phase) == (3, "done")
    assert [len(take.labels) for take in read_takes(takes.labels_path)] == [0, 1, 1, 1, 1]


def test_a_dropped_take_stays_on_disk_and_can_be_brought_back(takes, tmp_path):
    coach(takes, performance()[0])
    takes.keep("take_001.csv", False)
    reopened = TakeFolder.open(tmp_path, "height")
    assert reopened.kept == []
    coach(reopened, performance(seed=1)[0])
    reopened.keep("take_001.csv", True)
    assert [take.name for take in read_takes(takes.labels_path)] == ["take_001.csv", "take_002.csv"]
    with pytest.raises(InputError, match="no take"):
        reopened.keep("../lesson.json", False)
