"""Checking serial ports, a Polhemus tracker, and any other source of frames."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from gestured.capture.polhemus.handshake import SWITCH_ADVICE
from gestured.capture.polhemus.line import on_native_usb
from gestured.capture.polhemus.probe import probe, serial_ports
from gestured.capture.polhemus.settings import Settings
from gestured.capture.source import DeviceState, Source
from gestured.doctor.finding import Finding
from gestured.doctor.pitch import check_pitch
from gestured.motion.body import POINTS, Frame
from gestured.motion.checks.pitch import PitchEstimator

_PATIENCE_S = 3.0


def list_ports() -> Iterator[Finding]:
    """Nothing is opened: a port may lead to equipment that a tracker's commands would upset."""
    ports = serial_ports()
    for port in ports:
        # A COM port is not a file.
        is_barred = Path(port.path).exists() and not os.access(port.path, os.R_OK | os.W_OK)
        fix = "; to use it, add this user to the group `dialout`" if is_barred else ""
        yield Finding("note", "serial port", f"{port.path} ({port.description}){fix}")
    if not ports:
        yield Finding("note", "serial ports", "none found")
    if on_native_usb():
        text = (
            "a Polhemus is on its own USB socket, which is not supported. Connect its RS-232 socket instead"
        )
        yield Finding("warning", "tracker", text)


def check_polhemus(port: str, settings: Settings) -> Iterator[Finding]:
    state, rate_hz, positions_m = probe(port, settings)
    yield _of_state("tracker", state, f"{state.detail}, at {rate_hz:.0f} frames a second")
    for point, position in positions_m.items():
        yield Finding("note", "sensor", f"{point} is at {np.round(position, 2).tolist()} m")
    for station, point in settings.stations.items():
        if positions_m and point not in positions_m:
            text = f"station {station}, for {point}, is silent. Plug its sensor in with the tracker off"
            yield Finding("warning", "sensor", f"{text}. {SWITCH_ADVICE}")


def check_frames(name: str, source: Source, duration_s: float) -> Iterator[Finding]:
    """Read the source as the daemon would."""
    state, times, tracked = DeviceState("ok"), [], np.zeros(len(POINTS), bool)
    pitch = PitchEstimator()
    give_up = time.monotonic() + duration_s + _PATIENCE_S
    with closing(source.read()) as readings:
        for reading in readings:
            if isinstance(reading, DeviceState):
                state = reading
            elif isinstance(reading, Frame):
                state = DeviceState("ok") if state.state == "lost" else state
                times.append(reading.t)
                pitch.push(reading)
                tracked |= np.isfinite(reading.points[:, 0])
            if (times and times[-1] - times[0] >= duration_s) or (source.live and time.monotonic() > give_up):
                break
    if state.state == "lost" or not times or times[-1] <= times[0]:
        yield Finding("fault", "source", state.detail or f"{name} gave no frames; check what feeds it")
        return
    rate_hz = (len(times) - 1) / (times[-1] - times[0])
    yield _of_state(
        "source", state, f"{name} gives {rate_hz:.0f} frames a second, with {tracked.sum()} points"
    )
    if not any(seen and point.endswith("wrist") for point, seen in zip(POINTS, tracked, strict=True)):
        yield Finding("warning", "source", "no wrist was tracked. Stand in view with your hands raised")
    yield from check_pitch(pitch)


def _of_state(subject: str, state: DeviceState, if_well: str) -> Finding:
    if state.state == "ok":
        return Finding("ok", subject, if_well)
    return Finding("fault" if state.state == "lost" else "warning", subject, state.detail)
