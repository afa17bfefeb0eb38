import socket
from contextlib import closing

import pytest
from pythonosc.osc_message import OscMessage

from gestured import events
from gestured.outputs.osc import Settings, open_output
from gestured.protocol.messages import Select
from gestured.protocol.stamping import Stamper
from tests.protocol.samples import detection

COMMON = (1, 1, "both", "size", {"size_m": 0.5}, 2.0)
HOLD = events.Hold(*COMMON, {"size_m": 0.1}, False)


def sent_as(message):
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(10)
        with closing(open_output(Settings(address=f"localhost:{receiver.getsockname()[1]}"))) as output:
            output.send(message)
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
    ],
)
def test_event_becomes_an_address_and_floats(event, expected):
    assert sent_as(Stamper().event(event)) == expected


def test_selection_gives_its_place():
    stamper = Stamper()
    screen = {"x": 0.25, "y": 0.75, "sd_x": 0, "sd_y": 0, "dwell": 1, "selected": True}
    assert sent_as(stamper.stamp(Select, **stamper.translate(HOLD)[1], screen=screen)) == (
        "/select",
        [0.25, 0.75],
    )
