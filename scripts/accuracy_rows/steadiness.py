"""How still the cursor rests and how closely it follows, with a simulated arm and 1 cm of noise."""

from collections.abc import Iterator

import numpy as np

from gestured.motion.body import ROW, no_points
from gestured.motion.directions import AZIMUTH, ELEVATION, direction_deg
from gestured.motion.recording import Recording
from gestured.screen.box import BOX_OUTWARD, BOX_WIDTH
from gestured.screen.geometry import Screen
from gestured.screen.pointer import Pointer
from gestured.screen.settings import ScreenSettings
from gestured.spotting.events import Cursor
from gestured.spotting.recognizer import Recognizer
from gestured.support.arrays import Floats

from .bench import Bench, Row
from .cursor import pointer_of

#: A 75-inch display, 1.5 m from the simulated person.
SCREEN = Screen(centre_m=(0.0, 1.45, -1.5), width_m=1.66, height_m=0.93)
_SHOULDER, _ARM_M = np.array([0.175, 1.4, 0.0]), 0.56
_RATE_HZ, _NOISE_M, _SETTLING_S = 30, 0.01, 2.0
#: The moving cursor goes to and fro across this share of the screen, this often.
_SWEEP, _SWEEP_HZ = 0.6, 0.4


def rows(bench: Bench) -> Iterator[Row]:
    pointer = Pointer(Recognizer(pointer_of(bench).recognizer.models))
    for name, screen in (("no calibration", None), ("pointing at a calibrated screen", SCREEN)):
        pointer.configure(ScreenSettings(), screen)
        measured = f"{jitter(pointer, 120):.2%} of the width; {1000 * lag_s(pointer, 120):.0f} ms"
        yield Row(f"Simulated, 1 cm of noise, {name}: jitter at rest; lag", measured, target="0.5%; 50 ms")


def jitter(pointer: Pointer, seconds: float) -> float:
    """The root mean square distance of a resting cursor from its mean, in widths of the screen."""
    _, x, y = _follow(pointer, np.full(round(seconds * _RATE_HZ), 0.4))
    return float(np.hypot(x.std(), y.std() * SCREEN.height_m / SCREEN.width_m))


def lag_s(pointer: Pointer, seconds: float) -> float:
    """From the phase of the sinusoid that fits the cursor best."""
    omega = 2 * np.pi * _SWEEP_HZ
    t, x, _ = _follow(pointer, 0.5 + _SWEEP / 2 * np.sin(omega * np.arange(seconds * _RATE_HZ) / _RATE_HZ))
    sine, cosine, _ = np.linalg.lstsq(np.column_stack([np.sin(omega * t), np.cos(omega * t), t**0]), x)[0]
    return float(np.arctan2(-cosine, sine) / omega)


def theta_at(x: float, y: float) -> dict[str, float]:
    return dict(zip((AZIMUTH, ELEVATION), direction_deg(SCREEN.place(x, y) - _SHOULDER), strict=True))


def reaching(xs: Floats, *, pointing: bool) -> Recording:
    """A straight arm that points at each x of `SCREEN`, or a bent one at that x of the box."""
    if pointing:
        wrists = np.array([SCREEN.place(x, 0.5) - _SHOULDER for x in xs])
        wrists *= 0.97 * _ARM_M / np.linalg.norm(wrists, axis=1, keepdims=True)
    else:
        wrists = _ARM_M * np.column_stack([BOX_OUTWARD + (xs - 0.5) * BOX_WIDTH, 0 * xs, 0 * xs - 0.5])
    reach = np.linalg.norm(wrists, axis=1, keepdims=True)
    elbows = wrists / 2 - np.sqrt(_ARM_M**2 - reach**2) / 2 * (0, 1, 0)
    points = np.tile(no_points(), (len(xs), 1, 1))
    for name, place in {
        "head": (-0.175, 0.22, 0),
        "left_shoulder": (-0.35, 0, 0),
        "left_elbow": (-0.37, -0.28, 0),
        "left_wrist": (-0.38, -0.55, -0.05),
        "right_shoulder": 0,
        "right_elbow": elbows,
        "right_wrist": wrists,
        "right_index": wrists * (1 + 0.18 / reach),
    }.items():
        points[:, ROW[name]] = _SHOULDER + place
    return Recording(np.arange(len(xs)) / _RATE_HZ, points)


def _follow(pointer: Pointer, xs: Floats) -> Floats:
    """The cursor's t, x and y, once it has settled."""
    pointer.lose()
    true = reaching(xs, pointing=bool(pointer.screen))
    noise = np.random.default_rng(0).normal(0, _NOISE_M, true.points.shape)
    events = pointer.push_recording(Recording(true.t, true.points + noise))
    return np.transpose([(e.t, e.x, e.y) for e in events if isinstance(e, Cursor) and e.t > _SETTLING_S])
