from itertools import count

import pytest

from gestured.model.file import load_models
from gestured.motion.body import BODY_POINTS, HAND, POINTS, Frame, no_points
from gestured.screen.settings import ScreenSettings
from gestured.simulation import Tracker, enact
from gestured.spotting.events import Cursor, Hold, Select
from scripts.accuracy_rows import tapping
from scripts.accuracy_rows.steadiness import SCREEN, theta_at
from tests.screen.steering import STEADY, Steering, fresh_pointer, only

PRESSES = {"fist": "grab", "pinch": "grab", "push": "push"}


def aiming(kind, source="body", **settings):
    visit = Steering(source=source, fingers=kind != "push", **settings)
    visit.steer(0.4, 0.4, pause_s=0.6)
    return visit


@pytest.mark.parametrize(
    "kind, source",
    [
        *((kind, source) for kind in PRESSES for source in ("body", "hand")),
        ("fist", "pixels"),
        ("push", "wrists"),
    ],
)
def test_a_press_shows_its_progress_and_clicks_where_the_cursor_was(kind, source):
    visit = aiming(kind, source, presses=(PRESSES[kind],))
    x, y = visit.place
    coming = [cursor for cursor in only(Cursor, visit.press(kind)) if cursor.press == PRESSES[kind]]
    assert 0 < coming[0].progress < 1 and visit.cursor.pressed and not visit.clicks
    visit.release(kind)
    assert visit.clicks == [(PRESSES[kind], pytest.approx(x, abs=0.01), pytest.approx(y, abs=0.01))]
    assert not visit.cursor.pressed


@pytest.mark.parametrize("kind", PRESSES)
def test_pressing_and_moving_drags_and_is_neither_click_nor_swipe(kind):
    visit = aiming(kind)
    x, y = visit.place
    visit.press(kind)
    assert all(cursor.pressed for cursor in only(Cursor, visit.nudge(0.4, seconds=0.6)))
    dragged = visit.place
    assert dragged == pytest.approx((x + 0.4 / 0.9, y), abs=0.05)
    letting_go = only(Cursor, visit.release(kind))
    dropped = next(cursor for cursor in letting_go if not cursor.pressed)
    assert (dropped.x, dropped.y) == pytest.approx(dragged, abs=0.02)
    assert not visit.clicks and not visit.gestures


def test_a_push_that_drags_and_draws_back_is_never_a_wave():
    for seed in range(30):
        visit = aiming("push", seed=seed)
        visit.press("push")
        visit.nudge(0.4, seconds=0.6)
        visit.release("push")
        assert not visit.gestures


PEOPLE = count(1)
ENDINGS = {
    "hand lost": lambda visit: visit.wait(1.0, hidden=HAND["right"]),
    "hand lowered": lambda visit: visit.lower(),
    "person gone": lambda visit: visit.wait(1.0, hidden=range(len(POINTS))),
    "another person": lambda visit: visit.pointer.push(Frame(visit.actor.now, no_points(), next(PEOPLE))),
    "tracker gone": lambda visit: visit.pointer.lose(),
}


@pytest.mark.parametrize("kind", ["fist", "push"])
@pytest.mark.parametrize("ending", ENDINGS)
def test_nothing_stays_pressed_and_nothing_is_clicked(kind, ending):
    visit = aiming(kind)
    visit.press(kind)
    events = ENDINGS[ending](visit)
    last = only(Cursor, events)[-1]
    assert not (last.visible or last.pressed or only(Select, events))


def test_a_dwell_does_not_click_in_the_middle_of_a_push():
    visit = aiming("push")
    visit.wait(0.3)
    assert 0.55 < visit.cursor.progress < 0.75
    visit.nudge(forward=0.3, seconds=1.0)
    visit.release("push")
    assert [press for press, *_ in visit.clicks] == ["push"]


def test_a_fist_whose_fingers_are_lost_is_no_click():
    visit = aiming("fist")
    visit.press("fist")
    visit.wait(1.0, hidden=range(len(BODY_POINTS), len(POINTS)))
    assert not visit.cursor.pressed and not visit.clicks


def test_a_hand_that_comes_up_closed_does_not_press():
    visit = Steering(fingers=True, presses=("grab",))
    visit.actor.shape("right", "fist")
    visit.wait(0.5)
    visit.steer(0.5, 0.5, pause_s=1.0)
    assert visit.cursor.visible and not any(cursor.pressed for cursor in only(Cursor, visit.events))


@pytest.mark.parametrize("source", ["body", "pixels", "wrists", "hand"])
def test_a_dwell_clicks_once_for_each_rest(source):
    visit = Steering(source=source)
    visit.steer(0.5, 0.5)
    for rests, right in enumerate((0.15, -0.25), 1):
        progress = [cursor.progress for cursor in only(Cursor, visit.nudge(right, seconds=0.6, pause_s=4.0))]
        assert len(visit.clicks) == rests and len(set(progress)) > 20
        assert visit.clicks[-1] == ("dwell", *(pytest.approx(value, abs=0.02) for value in visit.place))


def test_a_hand_that_wavers_past_the_edge_dwells_once():
    visit = Steering()
    visit.steer(1.0, 0.4, pause_s=3.0)
    for right in (0.08, -0.08, 0.25, -0.25):
        visit.nudge(right, pause_s=2.0)
    assert [press for press, *_ in visit.clicks] == ["dwell"]


def test_a_glimpse_of_the_other_hand_does_not_stop_a_dwell():
    visit = Steering()
    visit.actor.reach({"left": STEADY.spot("left", -0.3, 0, 0.5)}, 0.1)
    visit.actor.reach({"right": STEADY.spot("right", 0.2, 0.1, 0.5)}, 0.7)
    visit.wait(0.3, hidden=HAND["left"])
    for _ in range(4):
        visit.wait(0.2)
        visit.wait(0.4, hidden=HAND["left"])
    assert len(visit.clicks) == 1


def test_two_raised_hands_and_a_hand_at_the_face_do_not_dwell():
    for spots in ({"left": (0.1, 0, 0.5), "right": (0.1, 0, 0.5)}, {"right": (0.0, 0.3, 0.2)}):
        visit = Steering()
        visit.actor.reach({side: STEADY.spot(side, *spot) for side, spot in spots.items()}, 0.8)
        visit.wait(6.0)
        assert visit.cursor.visible and not visit.clicks


def test_only_the_chosen_presses_click():
    visit = Steering(fingers=True, presses=("push",))
    visit.steer(0.5, 0.5, pause_s=3.0)
    for kind in ("fist", "push"):
        visit.press(kind)
        visit.release(kind)
    assert [press for press, *_ in visit.clicks] == ["push"]


def pointing(x, y, seconds):
    visit = Steering(screen=SCREEN)
    enact(visit.actor, "point", theta_at(x, y), side="right", hold_s=seconds, rest=False)
    visit.wait(0)
    return visit


def test_a_held_point_dwells_as_its_holds_say():
    visit = pointing(0.3, 0.6, 3.0)
    holds, (click,) = only(Hold, visit.events), only(Select, visit.events)
    (selected,) = [hold for hold in holds if hold.screen.selected]
    assert (click.id, click.theta, click.screen) == (selected.id, selected.theta, selected.screen)
    assert click.theta == pytest.approx(theta_at(0.3, 0.6), abs=6)
    assert (click.screen.x, click.screen.y) == pytest.approx(visit.aimed_at(SCREEN, click.theta), abs=0.03)
    assert any(0.4 < hold.screen.dwell < 0.6 for hold in holds)


def test_a_point_beside_the_screen_selects_nothing():
    assert not pointing(1.3, 0.5, 3.0).clicks


@pytest.mark.parametrize("new_models", [False, True])
def test_a_reload_does_not_select_again(new_models):
    visit = pointing(0.15, 0.3, 3.0)
    if new_models:
        visit.pointer.pass_on(visit.pointer.recognizer.use(load_models()))
    visit.pointer.configure(ScreenSettings(), SCREEN.model_copy())
    visit.wait(4.0)
    assert len(visit.clicks) == 1 and visit.cursor.visible


@pytest.mark.parametrize("press", ["grab", "push", "dwell"])
def test_a_simulated_visitor_taps_small_buttons(press):
    tracker = Tracker(noise_m=0.005, fingers=press == "grab")
    visitors = [tapping.Visitor(seed, press, fresh_pointer(), tracker) for seed in range(6)]
    assert tapping.hit_rate([tap for visitor in visitors for tap in visitor.taps(9)]) >= 0.98
