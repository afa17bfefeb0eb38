"""Our bundles, as the library python-tuio reads them."""

from contextlib import closing

import pytest
from pythonosc.osc_bundle import OscBundle
from pythontuio import TuioListener
from pythontuio.dispatcher import TuioDispatcher

from gestured.outputs.tuio import Settings, Tuio
from gestured.protocol.stamping import Stamper
from tests.outputs.desktop import cursor
from tests.protocol.samples import status


class Touches(TuioListener):
    def __init__(self):
        self.seen = []

    def add_tuio_cursor(self, touch):
        self.seen.append(("add", touch.session_id, touch.position))

    def update_tuio_cursor(self, touch):
        self.seen.append(("move", touch.position, touch.velocity, touch.motion_acceleration))

    def remove_tuio_cursor(self, touch):
        self.seen.append(("remove", touch.session_id))


def send(receiver, messages, **settings):
    with closing(Tuio(Settings(address=f"127.0.0.1:{receiver.getsockname()[1]}", **settings))) as output:
        for message in messages:
            output.send(message)


@pytest.mark.parametrize(
    ("hover", "expected"),
    [
        (
            False,
            [
                ("add", 1, (0.25, 0.5)),
                ("move", (0.5, 0.5), (0.5, 0.0), 1.0),
                ("remove", 1),
                ("add", 2, (0.5, 0.5)),
                ("remove", 2),
            ],
        ),
        (
            True,
            [
                ("add", 1, (0.25, 0.5)),
                ("move", (0.25, 0.5), (0.0, 0.0), 0.0),
                ("move", (0.5, 0.5), (0.5, 0.0), 1.0),
                ("move", (0.5, 0.5), (0.0, 0.0), -1.0),
                ("move", (0.5, 0.5), (0.0, 0.0), 0.0),
                ("remove", 1),
            ],
        ),
    ],
)
def test_a_press_is_a_touch_and_with_hover_so_is_steering(receiver, hover, expected):
    path = [(0.25, False), (0.25, True), (0.5, True), (0.5, False), (0.5, True)]
    messages = [cursor(x, 0.5, pressed, t=frame / 2) for frame, (x, pressed) in enumerate(path)]
    send(receiver, [*messages, cursor(0.5, 0.5, visible=False)], hover=hover)
    client, touches = TuioDispatcher(), Touches()
    client.add_listener(touches)
    for _ in expected:
        client.call_handlers_for_packet(*receiver.recvfrom(2048))
    assert touches.seen == expected


def test_a_bundle_is_whole_and_each_status_repeats_it(receiver):
    send(receiver, [cursor(0.25, 0.5, True), status(Stamper("lobby"))])
    for frame in (1, 2):
        bundle = OscBundle(receiver.recv(2048))
        assert {message.address for message in bundle} == {"/tuio/2Dcur"}
        assert b",sifffff\0" in bundle.dgram
        assert [message.params for message in bundle] == [
            ["source", "gestured@lobby"],
            ["alive", 1],
            ["set", 1, 0.25, 0.5, 0, 0, 0],
            ["fseq", frame],
        ]
