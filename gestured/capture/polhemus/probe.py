"""A short look at the serial ports and at a tracker, for diagnosis."""

import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from serial.tools.list_ports import comports

from gestured.capture.polhemus.driver import Polhemus
from gestured.capture.polhemus.settings import Settings
from gestured.capture.source import DeviceState
from gestured.motion.body import ROW, Frame

_STABLE_NAMES = Path("/dev/serial/by-id")
_LONGEST_HANDSHAKE_S = 4.0
_REACH_M = 1.1


class Port(NamedTuple):
    path: str
    description: str


class Probe(NamedTuple):
    """`state.detail` names the model, or the fault and its fix. Positions are from the transmitter."""

    state: DeviceState
    rate_hz: float
    positions_m: dict[str, tuple[float, ...]]


def serial_ports() -> list[Port]:
    """This machine's ports, by names that survive replugging where there are any. Nothing is opened."""
    stable = {str(link.resolve()): str(link) for link in _STABLE_NAMES.glob("*")}
    return sorted(Port(stable.get(port.device, port.device), port.description) for port in comports())


def probe(port: str, settings: Settings | None = None, duration_s: float = 1.5) -> Probe:
    """Connect as the daemon would, and measure what comes for `duration_s`."""
    settings = settings or Settings()
    state, frames = _sample(port, settings, duration_s)
    if state.state == "lost" or len(frames) < 2:
        return Probe(state, 0.0, {})
    positions = {
        point: tuple(frame.points[ROW[point]].tolist())
        for frame in frames
        for point in settings.stations.values()
        if np.isfinite(frame.points[ROW[point]]).all()
    }
    far = [
        name
        for name, at in positions.items()
        if np.linalg.norm(np.subtract(at, settings.shoulders_m)) > _REACH_M
    ]
    if far and state.state == "ok" and "head" not in positions:
        advice = f"{far[0]} is out of reach of `shoulders_m`; if it is being worn, set that and the axes"
        state = DeviceState("degraded", f"{state.detail}: {advice}")
    return Probe(state, (len(frames) - 1) / (frames[-1].t - frames[0].t), positions)


def _sample(port: str, settings: Settings, duration_s: float) -> tuple[DeviceState, list[Frame]]:
    state = DeviceState("lost")
    frames: list[Frame] = []
    give_up = time.monotonic() + _LONGEST_HANDSHAKE_S
    with closing(Polhemus(port, settings).read()) as readings:
        for reading in readings:
            if isinstance(reading, Frame):
                frames.append(reading)
                if reading.t - frames[0].t >= duration_s:
                    break
            elif isinstance(reading, DeviceState):
                state = reading
                if state.state == "lost" and (frames or time.monotonic() > give_up):
                    break
    return state, frames
