import os
import termios
from contextlib import contextmanager

import numpy as np
import pytest
import serial
from hypothesis import given
from hypothesis import strategies as st

from gestured.capture.polhemus.emulator.firmware import FIRMWARES, Measurement
from gestured.capture.polhemus.emulator.playback import Playback
from gestured.capture.polhemus.emulator.tracker import Emulator, ForbiddenCommand
from gestured.errors import InputError
from gestured.motion.recording import Recording
from tests.capture.polhemus.movement import WRISTS, circling
from tests.capture.polhemus.test_records import POSITION, POSITION_M


def switched_on(model):
    firmware = FIRMWARES[model]()
    firmware.sensors = {2: Measurement(POSITION_M)}
    return firmware


@pytest.mark.parametrize(
    ("model", "commands", "reply"),
    [
        ("fastrak", b"P", b"02   20.50 -61.00  30.00-150.70 -42.08 156.93\r\n"),
        ("fastrak", b"uO2,2,1\rP", b"02   52.07-154.94  76.20\r\n"),
        ("fastrak", b"fO2,2,1\rP", b"02 " + POSITION + b"\r\n"),
        ("fastrak", b"H2,0,1,0\rO2,2,1\rP", b"02  -20.50  61.00 -30.00\r\n"),
        ("fastrak", b"Q", b"2 E*ERROR*Q*ERROR* EC-99*PS0*FL0*ST0\r\n"),
        ("patriot", b"P", b"02    20.500  -61.000   30.000 -150.700  -42.080  156.930 \r\n"),
        ("patriot", b"f1\ro*,2,1\rp", b"PA\x02P \x00\x0e\x00" + POSITION + b"\r\n"),
        ("liberty", b"F1\rO*,2\rP", b"LY\x02P \x00\x0c\x00" + POSITION),
        ("liberty", b"S", b""),
    ],
)
def test_replies_are_the_documented_bytes(model, commands, reply):
    assert switched_on(model).receive(commands) == reply


def test_fastrak_status_has_the_documented_length_and_flags():
    status = switched_on("fastrak").receive(b"fuCS")
    assert (len(status), status[:6], status[10:12]) == (55, b"21S3FB", b"F3")


def test_lower_case_c_stops_a_fastrak_and_starts_a_patriot():
    fastrak, patriot = switched_on("fastrak"), switched_on("patriot")
    fastrak.receive(b"Cc\r")
    patriot.receive(b"c\r")
    assert (fastrak.streaming, patriot.streaming) == (False, True)


@contextmanager
def port_that_must_fail(model, link):
    with (
        pytest.raises(ForbiddenCommand),
        Emulator(model, circling(), link),
        serial.Serial(str(link), timeout=20) as port,
    ):
        yield port


BOTH = [b"\x0b\r", b"\x13\r", b"\x19\r", b"A1,0,0,0\r", b"B1\r", b"W\r"]
NEVER = {
    "fastrak": [*BOTH, b"o96,N,8,0\r", b"X0.2,0.2,0.8,0.8\r", b"F1\r", b"U1\r", b"F0\r", b"O*,2,4,1\r"],
    "patriot": [*BOTH, b"\x171\r", b"\x0f96,N\r", b"G0,0,0\r", b"f\r", b"U\r"],
}


@pytest.mark.parametrize(("model", "command"), [(model, c) for model in NEVER for c in NEVER[model]])
def test_never_send_command_fails_the_test(model, command, tmp_path):
    with port_that_must_fail(model, tmp_path / "port") as port:
        port.write(command + b"P")
        assert port.read(1)


@pytest.mark.parametrize(("field", "flag"), [(0, termios.IXON), (3, termios.ECHO)])
def test_echo_or_flow_control_fails_the_test(field, flag, tmp_path):
    with port_that_must_fail("fastrak", tmp_path / "port") as port:
        attributes = termios.tcgetattr(port.fd)
        attributes[field] |= flag
        termios.tcsetattr(port.fd, termios.TCSANOW, attributes)
        port.write(b"S")
        assert port.read(1)


@pytest.mark.parametrize("model", FIRMWARES)
@given(st.lists(st.sampled_from([*(bytes([b]) for b in b"OHIPCSFUf*,\r-.0129\x15\x16"), b"nan", b"1e999"])))
def test_firmware_still_answers_after_any_commands(model, pieces):
    firmware = switched_on(model)
    firmware.receive(b"".join(pieces) + b"\r")
    assert firmware.receive(b"P")


def test_link_replaces_a_stale_one_but_never_a_file(tmp_path):
    link = tmp_path / "port"
    with Emulator("fastrak", circling(), link):
        device = link.readlink()
    assert not os.path.lexists(link)
    link.symlink_to(device)
    with Emulator("fastrak", circling(), link):
        assert link.is_char_device()
    link.write_text("mine")
    with pytest.raises(InputError, match="cannot make the link"), Emulator("fastrak", circling(), link):
        pass
    assert link.read_text() == "mine"


@pytest.mark.parametrize("origin", [(0, 0, 0), (-40, 3, -100), (2, -2, 0.3)])
def test_recording_is_put_at_the_default_place_whatever_its_origin(origin):
    playback = Playback(circling(origin))
    assert playback.shoulders_m == pytest.approx((0, 0.4, 0.9))
    assert playback.at(playback.duration_s)[1] == pytest.approx((0.6, -0.3, -0.5))


def test_person_who_walks_past_the_transmitter_is_moved_back():
    recording = circling()
    recording.points[:20, :, 2] -= 3
    playback = Playback(recording)
    assert min(playback.at(t)[1][0] for t in recording.t) > 0


def test_recording_without_solid_wrists_or_in_millimetres_is_refused():
    recording = circling()
    with pytest.raises(InputError, match="use metres"):
        Playback(Recording(recording.t, recording.points * 1000))
    recording.points[:, WRISTS, 2] = np.nan
    with pytest.raises(InputError, match="no 3-D wrist"):
        Playback(recording)
