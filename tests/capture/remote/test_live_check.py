from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

from gestured.capture.remote import live_check
from gestured.capture.remote.live_check import LiveCheck
from gestured.motion.body import ROW, Frame
from gestured.motion.checks.diagnosis import diagnose
from gestured.motion.conventions import Conventions
from gestured.motion.recording import Recording
from gestured.simulation import Person, perform

TAKE = perform(3, 10, gestures=["point", "size"], person=Person()).recording
T, POINTS = TAKE.t, TAKE.points
Z_UP = POINTS[..., [0, 2, 1]] * (1, -1, 1)


def played(t=T, points=POINTS, arrivals=T, check=None):
    check = check or LiveCheck(Conventions())
    given = [
        [*check.push(Frame(*frame), arrived)] for *frame, arrived in zip(t, points, arrivals, strict=True)
    ]
    return given, Recording.of(frame for frames in given for frame in frames), check.problem


@pytest.mark.parametrize("arrivals", [T, T / 1000], ids=["in real time", "flat out"])
def test_right_frames_pass_at_once_and_unchanged(arrivals):
    given, recording, problem = played(arrivals=arrivals)
    assert {len(frames) for frames in given} == {1}
    assert_allclose(recording.points, POINTS, rtol=0)
    assert (recording.t.tolist(), problem) == (T.tolist(), "")


def test_a_right_frame_is_given_out_before_the_body_is_judged_again(monkeypatch):
    check, happened = LiveCheck(Conventions()), []
    played(T[:20], POINTS[:20], T[:20], check)
    monkeypatch.setattr(live_check, "diagnose", lambda *given: happened.append("judged") or diagnose(*given))
    for t, points in zip(T[20:], POINTS[20:], strict=True):
        happened.append("arrived")
        happened.extend("given" for _ in check.push(Frame(t, points), t))
    assert {before for before, after in pairwise(happened) if after == "judged"} == {"given"}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"t": T * 1000}, "milliseconds"),
        ({"t": T * 1000 + 1.8e12}, "milliseconds"),
        ({"t": np.arange(len(T), dtype=float)}, "time of arrival"),
        ({"t": T / 60}, "time of arrival"),
        ({"points": POINTS * 1000}, "millimetres"),
        ({"points": POINTS / 0.3048}, "feet"),
        ({"points": POINTS * (1, -1, 1)}, '"x,-y,z"'),
        ({"points": Z_UP}, '"x,z,-y"'),
    ],
)
def test_what_is_plain_is_corrected_with_no_frame_lost(changes, cause):
    _, recording, problem = played(**changes)
    assert_allclose(recording.points, POINTS, atol=1e-9)
    assert_allclose(np.diff(recording.t[1:]), np.diff(T[1:]), atol=1e-6)
    assert cause in problem


def test_left_handed_axes_are_corrected_from_the_first_reach_and_through_a_long_rest():
    resting = np.repeat(POINTS[:1], 1500, axis=0)
    resting[:, [ROW["left_wrist"], ROW["right_wrist"]]] = np.nan
    points = np.concatenate([POINTS, resting])
    t = np.arange(len(points)) / 30
    _, recording, problem = played(t, points * (1, 1, -1), t)
    assert_allclose(recording.points[t > 2.5], points[t > 2.5])
    assert '"x,y,-z"' in problem


def test_a_mirror_gives_no_frames_until_it_is_stated():
    _, recording, problem = played(points=POINTS * (-1, 1, 1))
    assert not len(recording)
    assert "dropped" in problem and 'axes = "-x,y,z" in [sources.zmq]' in problem
    _, recording, problem = played(points=POINTS * (-1, 1, 1), check=LiveCheck(Conventions(axes="-x,y,z")))
    assert_allclose(recording.points, POINTS)
    assert not problem


@pytest.mark.parametrize("first", [POINTS * (-1, 1, -1), Z_UP], ids=["turned away", "lying down"])
def test_an_odd_first_visitor_does_not_spoil_a_right_tracker(first):
    points = np.concatenate([first[:150], POINTS])
    t = np.arange(len(points)) / 30
    _, recording, problem = played(t, points, t)
    assert_allclose(recording.points[-len(POINTS) + 100 :], POINTS[100:])
    assert not problem


def test_a_frame_each_second_from_an_empty_room_is_in_seconds():
    t = np.arange(10.0)
    _, recording, problem = played(t + 500, np.full((10, *POINTS.shape[1:]), np.nan), t)
    assert (recording.t.tolist(), problem) == ((t + 500).tolist(), "")
