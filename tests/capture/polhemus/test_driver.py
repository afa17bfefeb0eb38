"""The driver against the emulator, over a real pseudo-terminal."""

from contextlib import closing

import numpy as np
import psutil
import pytest
import serial

from gestured.capture.polhemus import line
from gestured.capture.polhemus.emulator.firmware import Fastrak
from gestured.capture.polhemus.emulator.terminal import Terminal
from gestured.capture.polhemus.probe import probe
from gestured.capture.polhemus.settings import Settings
from gestured.capture.source import open_source
from gestured.errors import InputError
from tests.capture.polhemus.movement import (
    WRISTS,
    circling,
    distances_from_path,
    frames_for,
    is_frame,
    state,
    until,
)

MODELS = ["fastrak", "patriot", "liberty"]


@pytest.fixture
def connect(bench):
    return bench.connect


def assert_tracks(emulator, readings, duration_s=0.25):
    frames = frames_for(readings, duration_s)
    assert np.isfinite([frame.points[WRISTS] for frame in frames]).all(axis=(1, 2)).any()
    assert distances_from_path(frames, circling(), emulator.playback.shift_m).max() < 0.01


@pytest.mark.parametrize("encoding", ["binary", "ascii"])
@pytest.mark.parametrize("model", MODELS)
def test_tracker_left_streaming_with_other_settings_is_found_and_set_up(connect, model, encoding):
    emulator, readings = connect(model, "left-streaming", encoding=encoding)
    assert model.upper() in until(readings, state("ok"))[-1].detail
    assert_tracks(emulator, readings)
    assert emulator.firmware.binary == (encoding == "binary")


def test_liberty_keeps_its_full_rate_within_the_lines_capacity(connect):
    emulator, readings = connect("liberty")
    until(readings, is_frame)
    assert emulator.firmware.streaming
    assert len(emulator.firmware.poll()) * 10 * 240 <= 115200


@pytest.mark.parametrize("model", ["fastrak", "patriot"])
def test_closing_stops_the_tracker_and_a_second_connection_works(bench, connect, model):
    emulator, readings = connect(model)
    assert_tracks(emulator, readings)
    readings.close()
    bench.sleep(0.1)
    assert not emulator.firmware.streaming
    with closing(open_source(f"polhemus:{emulator.link}").read()) as again:
        assert_tracks(emulator, again)


@pytest.mark.parametrize(
    ("model", "fault", "advice"),
    [
        ("fastrak", "unplugged", "no such port"),
        ("fastrak", "busy", "another program"),
        ("fastrak", "silent", "a FASTRAK needs a null-modem cable"),
        ("patriot", "null-modem", "straight-through cable"),
        ("fastrak", "no-sensor", "Select switches"),
        ("liberty", "no-sensor", "is not a sensor"),
    ],
)
def test_fault_at_the_start_is_explained_and_waited_out(connect, model, fault, advice):
    emulator, readings = connect(model, fault)
    assert not any(map(is_frame, until(readings, state("lost", advice))))
    emulator.faults = ()
    assert_tracks(emulator, readings)


@pytest.mark.parametrize(("model", "fault"), [("liberty", "silent"), ("fastrak", "power-cut")])
def test_tracker_that_falls_silent_is_set_up_again(connect, model, fault):
    emulator, readings = connect(model)
    until(readings, is_frame)
    emulator.faults = {fault}
    until(readings, state("lost", "stopped sending"))
    emulator.faults = ()
    assert_tracks(emulator, readings)


def test_patriot_that_restarts_is_set_up_again_at_its_banner(bench, connect):
    emulator, readings = connect("patriot")
    until(readings, is_frame)
    emulator.faults = {"power-cut"}
    bench.sleep(0.2)
    emulator.faults = ()
    assert "restarted" in until(readings, state("lost"))[-1].detail
    assert_tracks(emulator, readings)


def test_unplugged_port_is_let_go_and_then_found_again_by_its_link(connect):
    emulator, readings = connect("fastrak")
    before = until(readings, is_frame)[-1]
    descriptors = psutil.Process().num_fds()
    emulator.faults = {"unplugged"}
    until(readings, state("lost", "no such port"))
    assert psutil.Process().num_fds() < descriptors - 2  # the driver's, beside the emulator's two
    emulator.faults = ()
    assert 0 < until(readings, is_frame)[-1].t - before.t < 4
    assert_tracks(emulator, readings)


def test_records_that_piled_up_during_a_stall_are_not_passed_off_as_new(bench, connect):
    _, readings = connect("patriot")
    before = frames_for(readings, 0.1)[-1]
    bench.sleep(1)
    after = until(readings, lambda reading: is_frame(reading) and reading.t > before.t + 0.1)[-1]
    assert after.t - before.t > 1


def test_every_use_of_an_unplugged_port_raises_the_one_error(tmp_path):
    terminal = Terminal(tmp_path / "port")
    port = line.Line(str(tmp_path / "port"), 115200)
    terminal.close()
    for use in (port.read, lambda: port.send(b"P"), lambda: port.ask(b"P")):
        with pytest.raises(line.TrackerLost, match="went away"):
            use()
    port.close()


def test_tracker_that_takes_one_connection_needs_no_restart_of_the_program(connect):
    emulator, readings = connect("patriot", "one-connection")
    until(readings, is_frame)
    readings.close()
    with closing(open_source(f"polhemus:{emulator.link}").read()) as again:
        until(again, state("lost", "switch it off and on"))
        emulator.faults = {"power-cut"}
        until(again, state("lost"))
        emulator.faults = ()
        assert_tracks(emulator, again)


def test_tracker_on_its_own_usb_socket_is_recognised(connect, tmp_path, monkeypatch):
    (tmp_path / "1-2").mkdir()
    (tmp_path / "1-2" / "idVendor").write_text("0f44\n")
    monkeypatch.setattr(line, "USB_DEVICES", tmp_path)
    _, readings = connect("liberty", "unplugged")
    assert "RS-232" in next(readings).detail


@pytest.mark.parametrize(
    ("model", "fault", "encoding", "advice"),
    [
        ("fastrak", "hot-plug", "ascii", "station 2 reports error 'd'"),
        ("fastrak", "errors", "binary", "weak signal"),
        ("patriot", "errors", "ascii", "mapped area"),
        ("patriot", "second-reader", "binary", "no other program"),
        ("fastrak", "slow-line", "ascii", "frames a second"),
    ],
)
def test_lesser_fault_is_reported_while_true_frames_go_on(connect, model, fault, encoding, advice):
    emulator, readings = connect(model, encoding=encoding)
    until(readings, is_frame)
    emulator.faults = {fault}
    frames = list(filter(is_frame, until(readings, state("degraded", advice))))
    assert len(frames) > 5
    assert distances_from_path(frames, circling(), emulator.playback.shift_m).max() < 0.01


@pytest.mark.parametrize(("model", "encoding"), [("fastrak", "ascii"), ("liberty", "binary")])
def test_line_noise_never_throws_a_wrist_far(connect, model, encoding):
    emulator, readings = connect(model, encoding=encoding)
    until(readings, is_frame)
    emulator.faults = {"noise"}
    frames = frames_for(readings, 1.5)
    distances = distances_from_path(frames, circling(), emulator.playback.shift_m)
    assert len(frames) < len(distances) < 2 * len(frames)
    assert distances.max() < 0.12


def test_hemisphere_flips_leave_the_movement_as_it_was(connect):
    assert_tracks(*connect("patriot", "flip"), duration_s=1.2)


def test_movement_threshold_is_cleared_so_that_a_still_sensor_reports(connect):
    _, readings = connect("fastrak", "threshold", recording=circling().between(0, 0))
    assert len(frames_for(readings, 0.3)) > 10


def test_sensors_on_stations_that_have_no_point_are_explained(connect):
    _, readings = connect("fastrak", stations={3: "right_wrist"})
    until(readings, state("lost", "station 1, 2; name their points"))


def test_isotrak_is_named_and_left_alone(connect, monkeypatch):
    monkeypatch.setattr(Fastrak, "_status", lambda self: b"21S" + b" " * 16 + b"\r\n")
    emulator, readings = connect("fastrak")
    until(readings, state("lost", "ISOTRAK"))
    assert not emulator.firmware.binary


def test_fastrak_whose_status_is_lost_never_gets_the_other_dialect(connect, monkeypatch):
    monkeypatch.setattr(Fastrak, "_status", lambda self: b"")
    emulator, readings = connect("fastrak")
    until(readings, state("lost", "make no sense"))
    assert not emulator.forbidden


@pytest.mark.parametrize(
    ("cause", "advice"),
    [
        ("FileNotFoundError(2, 'The system cannot find the file specified.', None, 2)", "no such port"),
        ("PermissionError(13, 'Access is denied.', None, 5)", "another program"),
    ],
)
def test_the_errors_of_windows_are_explained(monkeypatch, cause, advice):
    def refuse(*_, **__):
        raise serial.SerialException(f"could not open port 'COM3': {cause}")

    monkeypatch.setattr(serial, "Serial", refuse)
    with pytest.raises(line.TrackerLost, match=advice):
        line.Line("COM3", 115200)


def test_port_must_be_named():
    with pytest.raises(InputError, match="polhemus:/dev/ttyUSB0"):
        open_source("polhemus")


def test_probe_measures_the_rate_and_notices_a_wrong_place(connect):
    emulator, _ = connect("patriot")
    found = probe(str(emulator.link), Settings(shoulders_m=(0, 0.4, 3)), duration_s=1)
    assert found.rate_hz == pytest.approx(60, rel=0.02)
    assert set(found.positions_m) == {"right_wrist", "left_wrist"}
    assert "PATRIOT" in found.state.detail and "out of reach" in found.state.detail
