from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gestured.model.file import load_models
from gestured.motion.body import HAND, ROW, Frame
from gestured.motion.recording import Recording
from gestured.screen.box import box_centre, place_in_box, reach_for
from gestured.screen.path_shape import PathShape, path_shape
from gestured.simulation import Person, Tracker, enact, perform
from gestured.spotting.events import Cursor, Hold, Select
from scripts.accuracy_rows import steadiness
from scripts.accuracy_rows.steadiness import SCREEN
from tests.screen.steering import STEADY, Steering, fresh_pointer, only

PEOPLE = {
    "adult": STEADY,
    "left-handed": replace(STEADY, dominant="left"),
    "child": replace(STEADY, arm_m=0.38, shoulders_m=0.24, neck_m=0.18, hand_m=0.12),
    "at a desk": replace(STEADY, seated=True, posture="desk"),
}
CORNERS = [(0, 0), (1, 0), (1, 1), (0, 1)]


@pytest.mark.parametrize("source", ["body", "pixels"])
@pytest.mark.parametrize("person", PEOPLE)
def test_a_raised_hand_reaches_every_corner_with_no_calibration(person, source):
    visit = Steering(PEOPLE[person], source=source)
    assert not only(Cursor, visit.events)
    visit.steer(0.5, 0.5)
    assert visit.cursor.arm == PEOPLE[person].dominant
    for corner in CORNERS:
        visit.steer(*corner)
        visit.nudge(*((np.array(corner) - visit.place) * (1.5, -1.5)))
        assert visit.place == pytest.approx(corner, abs=0.02)
    assert all(cursor.visible for cursor in only(Cursor, visit.events))
    assert not visit.gestures


@pytest.mark.parametrize("source", ["wrists", "hand"])
def test_a_source_with_no_shoulders_reaches_every_corner_and_lets_go(source):
    visit = Steering(source=source)
    visit.steer(0.5, 0.5)
    for corner in CORNERS:
        visit.nudge(*((np.array(corner) - visit.place) * (0.95, -0.75)), seconds=0.8)
        assert visit.place == pytest.approx(corner, abs=0.03)
    visit.lower()
    visit.wait(1.0)
    assert not visit.cursor.visible


@pytest.mark.parametrize("forward", [0.45, 0.95])
def test_an_arm_that_is_already_out_has_a_cursor_at_once(forward):
    visit = Steering()
    visit.steer(0.7, 0.4, forward=forward)
    visit.pointer.lose()
    began = visit.actor.now
    first = only(Cursor, visit.wait(0.5))[0]
    assert first.visible and first.t - began < 0.3


def test_a_short_dropout_is_bridged_and_after_a_long_one_the_cursor_returns():
    visit = Steering(presses=())
    visit.steer(0.3, 0.4)
    place, hand = visit.place, HAND["right"]
    bridged = only(Cursor, visit.wait(0.4, hidden=hand) + visit.wait(0.3))
    assert len(bridged) == 21 and all(cursor.visible for cursor in bridged)
    lost = only(Cursor, visit.wait(1.5, hidden=hand))
    assert [cursor.visible for cursor in lost].count(False) == 1 and not lost[-1].visible
    visit.wait(0.4)
    assert visit.place == pytest.approx(place, abs=0.04)  # As far as fine steering may have left it behind.


@pytest.mark.parametrize("seconds", [0.5, 0.8, 1.3])
@pytest.mark.parametrize("y", [0.2, 0.7])
def test_lowering_the_arm_ends_the_cursor_where_it_was(y, seconds):
    visit = Steering()
    visit.steer(0.6, y, pause_s=0.7)
    place = visit.place
    last = only(Cursor, visit.lower(seconds))[-1]
    assert not last.visible and (last.x, last.y) == pytest.approx(place, abs=0.03)
    assert not visit.clicks and not visit.gestures


def test_a_slow_move_is_finer_than_a_quick_one():
    def moved(seconds):
        visit = Steering(replace(STEADY, unsteadiness=0), presses=())
        visit.steer(0.5, 0.5, pause_s=1.0)
        x, _ = visit.place
        visit.nudge(0.06, seconds=seconds, pause_s=0.6)
        return visit.place[0] - x

    assert 0.02 < moved(1.5) < 0.7 * moved(0.15)


def test_the_other_hand_takes_over_from_one_that_is_idle():
    visit = Steering(presses=())
    visit.steer(0.5, 0.5, pause_s=2.0)
    visit.side = "left"
    turns = [(cursor.arm, cursor.visible) for cursor in only(Cursor, visit.steer(0.3, 0.3))]
    assert list(dict.fromkeys(turns)) == [("right", True), ("right", False), ("left", True)]


@pytest.mark.parametrize("screen", [None, SCREEN], ids=["box", "calibrated"])
def test_with_a_centimetre_of_noise_it_rests_still_and_moves_without_lag(screen):
    assert steadiness.jitter(fresh_pointer(screen), seconds=20) < 0.005
    assert steadiness.lag_s(fresh_pointer(screen), seconds=20) < 0.05


def test_on_a_calibrated_screen_an_outstretched_arm_lands_where_it_points():
    visit = Steering(replace(STEADY, unsteadiness=0), screen=SCREEN, presses=())
    for place in [(0.2, 0.3), (0.8, 0.7)]:
        enact(visit.actor, "point", steadiness.theta_at(*place), side="right", hold_s=0.8, rest=False)
        hold = only(Hold, visit.wait(0))[-1]
        assert hold.theta == pytest.approx(steadiness.theta_at(*place), abs=6)
        assert visit.place == pytest.approx(visit.aimed_at(SCREEN, hold.theta), abs=0.03)
        assert visit.place == pytest.approx((hold.screen.x, hold.screen.y), abs=0.03)
    visit.steer(0.3, 0.6, pause_s=0.8, forward=0.4)
    bent = visit.place
    uncalibrated = Steering(replace(STEADY, unsteadiness=0))
    uncalibrated.steer(0.3, 0.6, pause_s=0.8, forward=0.4)
    assert bent == pytest.approx(uncalibrated.place, abs=0.04)


def test_the_cursor_can_be_switched_off():
    visit = Steering(cursor=False)
    visit.steer(0.5, 0.5, pause_s=3.0)
    assert not only(Cursor | Select, visit.events)


def test_a_model_says_whether_steering_could_make_its_gesture():
    strokes = {name: path_shape(model) for name, model in load_models().items()}
    swipes = dict.fromkeys(["swipe_left", "swipe_right", "swipe_up", "swipe_down"], PathShape.ONE_WAY)
    assert strokes == {**swipes, "wave": PathShape.TO_AND_FRO, "point": None, "size": None}


@pytest.mark.parametrize("seed", range(4))
def test_steering_fires_no_swipe_whatever_its_name(seed):
    models = {f"g{number}": model for number, model in enumerate(load_models().values())}
    visit = Steering(Person.random(seed), seed=seed, models=models)
    visit.steer(0.5, 0.5, pause_s=0.6)
    visit.steer(0.3, 0.4)
    for place in [(0.95, 0.5), (0.05, 0.5), (0.5, 0.95), (0.5, 0.05), (0.5, 0.95), (0.95, 0.5), (0.05, 0.5)]:
        visit.steer(*place, seconds=0.5)
    visit.lower()
    assert not visit.gestures


@pytest.mark.parametrize("swipe", ["swipe_left", "swipe_right", "swipe_up", "swipe_down"])
def test_a_swipe_fires_and_makes_no_click(swipe):
    visit = Steering(fingers=True)
    for hold_s in (0.1, 2.5):
        enact(visit.actor, swipe, side="right", hold_s=hold_s)
        visit.wait(1.5)
    assert visit.gestures.count(swipe) == 2
    assert not any(cursor.pressed for cursor in only(Cursor, visit.events))


def test_frame_by_frame_gives_the_same_as_a_whole_recording():
    recording = perform(3, 20, tracker=Tracker(fingers=True, dropout=0.02)).recording
    whole = only(Cursor, fresh_pointer().push_recording(recording))
    pointer = fresh_pointer()
    single = only(Cursor, [event for frame in recording for event in pointer.push(frame)])
    assert len(whole) > 100
    assert [replace(c, person=0) for c in single] == [replace(c, person=0) for c in whole]


def test_a_recording_whose_clock_restarts_gives_the_same_events_as_its_frames():
    take = perform(3, 12).recording
    still = take.between(0, 0).held(0, 12)
    recording = Recording.joined([still, take])

    def order(events):
        return [(type(event), event.t) for event in events]

    whole = order(fresh_pointer().push_recording(recording))
    pointer = fresh_pointer()
    assert whole == order(event for frame in recording for event in pointer.push(frame))


@pytest.mark.parametrize("place", [(0.0, 1.0), (0.3, 0.8)])
def test_the_reach_for_a_place_puts_the_cursor_there(place):
    right, up = reach_for(*place)
    assert place_in_box(right - box_centre(1), up) == pytest.approx(place)


WILD = st.sampled_from([np.nan, np.inf, 0.0, -1.0, 1e-300, 1e9, 1e300])


@given(st.integers(0, 89), st.integers(1, 30), st.sampled_from(list(ROW)), st.integers(0, 3), WILD)
def test_wild_points_leave_the_cursor_on_the_screen_and_it_recovers(at, frames, point, axes, value):
    recording = steadiness.reaching(np.full(180, 0.3), pointing=False)
    points = recording.points.copy()
    points[at : at + frames, ROW[point], : axes or 3] = value
    cursors = only(Cursor, fresh_pointer().push_recording(Recording(recording.t, points)))
    assert all(0 <= c.x <= 1 and 0 <= c.y <= 1 and 0 <= c.progress <= 1 for c in cursors)
    assert cursors[-1].visible and cursors[-1].x == pytest.approx(0.3, abs=0.05)


def test_a_clock_that_jumps_starts_the_cursor_afresh():
    recording, pointer = steadiness.reaching(np.full(15, 0.3), pointing=False), fresh_pointer()
    for start in (1000.0, 0.0, 1e9):
        events = [e for frame in recording for e in pointer.push(Frame(start + frame.t, frame.points))]
        assert only(Cursor, events)[-1].visible and not only(Select, events)
