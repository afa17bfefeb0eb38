from contextlib import closing
from dataclasses import replace

import pytest
from pythonosc.osc_message import OscMessage

from gestured.outputs.osc import Settings, open_output
from gestured.protocol.stamping import Stamper
from gestured.spotting import events
from tests.protocol.samples import detection

COMMON = (1, 1, "both", "size", {"size_m": 0.5}, 2.0)
HOLD = events.Hold(*COMMON, {"size_m": 0.1}, False)
PLACE = events.ScreenPosition(0.25, 0.75, 0.0, 0.0)


def sent_as(message, receiver):
    with closing(open_output(Settings(address=f"localhost:{receiver.getsockname()[1]}"))) as output:
        output.send(message)
    return next_of(receiver)


def next_of(receiver):
    received = OscMessage(receiver.recv(1024))
    return received.address, received.params


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (detection(azimuth_deg=12.5, elevation_deg=-3), ("/gesture/point", [12.5, -3.0])),
        (detection("swipe_up"), ("/gesture/swipe_up", [])),
        (HOLD, ("/hold/size", [0.5])),
        (events.Hold(*COMMON, {"size_m": 0.1}, True), ("/release/size", [])),
        (events.Progress(*COMMON, 0.25, False), ("/progress/size", [0.25])),
        (events.Progress(*COMMON, 0.25, True), ("/cancel/size", [])),
        (events.Presence(1, True, 0.0), ("/presence", [1.0])),
        (events.Select(*COMMON, {"size_m": 0.1}, False, "grab", screen=PLACE), ("/select", [0.25, 0.75])),
        (events.Hand(1, "left", "fist", 0.75, 0.0), ("/hand/left/fist", [0.75])),
        (
            events.Cursor(1, "left", True, 0.25, 0.75, False, 0.5, "push", 0.0),
            ("/cursor", [0.25, 0.75, 1.0, 0.0, 0.5]),
        ),
    ],
)
def test_event_becomes_an_address_and_floats(receiver, event, expected):
    assert sent_as(Stamper().event(event), receiver) == expected


def test_a_place_on_the_screen_follows_its_hold_and_leaves_that_as_it_was(receiver):
    assert sent_as(Stamper().event(replace(HOLD, screen=PLACE)), receiver) == ("/hold/size", [0.5])
    assert next_of(receiver) == ("/screen/size", [0.25, 0.75])
