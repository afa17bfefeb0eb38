"""From cursor messages to what an app on a real X server is sent."""

import random
from contextlib import closing

import pytest
from Xlib import X

from gestured.outputs.mouse import HOLD_S, Mouse, Settings
from tests.outputs.desktop import cursor
from tests.service.harness import wait_for

HOVER, PRESS = cursor(0.5, 0.5), cursor(0.5, 0.5, True)
HELD, GONE = cursor(0.5, 0.5, True, t=HOLD_S), cursor(0.5, 0.5, visible=False)
DOWN = ("down", 500, 300)


def play(mouse, *messages):
    for message in messages:
        mouse.send(message)


@pytest.mark.parametrize(
    ("settings", "messages", "expected"),
    [
        pytest.param({}, [PRESS, PRESS, HOVER], [DOWN, ("up", 500, 300)], id="click"),
        pytest.param({}, [PRESS, HELD, HOVER], [DOWN, ("up", 500, 300)], id="slow click"),
        pytest.param(
            {}, [PRESS, cursor(0.7, 0.6, True), cursor(0.7, 0.6)], [DOWN, ("up", 700, 360)], id="drag"
        ),
        pytest.param(
            {},
            [PRESS, HELD, cursor(0.5, 0.9, True, t=1), cursor(0.5, 0.9)],
            [DOWN, ("up", 500, 540)],
            id="hold and drag down",
        ),
        pytest.param(
            {},
            [PRESS, *(cursor(0.5, y, True) for y in (0.4, 0.29, 0.31, 0.29, 0.38)), HOVER],
            [*[("wheel down", 500, 300)] * 3, ("wheel up", 500, 300)],
            id="scroll, with a tremor",
        ),
        pytest.param({}, [PRESS, GONE], [], id="cancelled at once"),
        pytest.param({}, [PRESS, HELD, GONE], [DOWN, ("up", 500, 600)], id="cancelled while held"),
        pytest.param(
            {}, [PRESS, cursor(0.7, 0.5, True), GONE], [DOWN, ("up", 700, 300)], id="cancelled drag"
        ),
        pytest.param({}, [GONE, PRESS, HELD, HOVER], [], id="arrives pressed"),
        pytest.param(
            {"movement": "drag"},
            [PRESS, cursor(0.5, 0.9, True), cursor(0.5, 0.9)],
            [DOWN, ("up", 500, 540)],
            id="only drags",
        ),
        pytest.param(
            {"movement": "scroll", "notches": 5},
            [PRESS, HELD, cursor(0.25, 0.5, True, t=1), HOVER],
            [("wheel right", 500, 300)],
            id="only scrolls",
        ),
        pytest.param(
            {"area": (0.5, 0, 1, 0.5)}, [PRESS, HOVER], [("down", 750, 150), ("up", 750, 150)], id="area"
        ),
    ],
)
def test_what_a_press_does(backend, window, settings, messages, expected):
    play(Mouse(Settings(**settings)), HOVER, *messages)
    assert window.seen() == expected


def test_the_pointer_reaches_each_corner(backend, window):
    mouse = Mouse(Settings())
    for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)):
        mouse.send(cursor(x, y))
        assert window.pointer == (1000 * x, 600 * y)


def test_a_real_mouse_ends_a_drag_and_the_hand_waits_its_turn(backend, window):
    mouse = Mouse(Settings(give_way_s=3600))
    play(mouse, HOVER, PRESS, HELD)
    window.real_mouse(X.MotionNotify, x=20, y=30)
    play(mouse, cursor(0.7, 0.5, True), HOVER, PRESS, HOVER, GONE)
    assert (window.seen(), window.pointer) == ([DOWN, ("up", 20, 30)], (20, 30))


def test_the_hand_takes_over_again_but_not_with_its_old_press(backend, window):
    mouse = Mouse(Settings(give_way_s=0.01))
    play(mouse, HOVER, PRESS)
    window.real_mouse(X.MotionNotify, x=20, y=30)
    wait_for(lambda: play(mouse, HELD, HOVER) or window.pointer == (500, 300))
    assert window.seen() == []


def test_a_real_wheel_or_a_held_button_counts_as_use(window):
    mouse = Mouse(Settings(give_way_s=0))
    for event in (X.ButtonPress, X.ButtonRelease):
        window.real_mouse(event, 5)
    mouse.send(HOVER)
    window.real_mouse(X.ButtonPress, 3)
    play(mouse, HOVER, HOVER, HOVER)
    assert window.pointer == (1, 1)
    window.real_mouse(X.ButtonRelease, 3)
    mouse.send(HOVER)
    assert window.pointer == (500, 300)


@pytest.mark.parametrize("movement", ["auto", "drag", "scroll"])
def test_the_button_is_down_only_while_the_hand_presses(window, movement):
    chance = random.Random(0)
    with closing(Mouse(Settings(movement=movement))) as mouse:
        for frame in range(200):
            visible = chance.random() < 0.9
            pressed = visible and chance.random() < 0.7
            x, y = (chance.choice([0.5, 0.5, 0.5, 0.8]) for _ in "xy")
            mouse.send(cursor(x, y, pressed, t=frame / 4, visible=visible))
            assert pressed or not window.anything_is_down
    buttons = [what for what, *_ in window.seen() if "wheel" not in what]
    assert buttons and buttons == ["down", "up"] * (len(buttons) // 2)
