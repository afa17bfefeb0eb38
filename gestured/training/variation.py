"""The takes again, as other people and other trackers might have given them."""

from dataclasses import dataclass

import numpy as np

from gestured.arrays import Floats, Ints, Singles
from gestured.motion.body import BELOW_SHOULDER, ROW, SIDES
from gestured.motion.features import measure
from gestured.motion.recording import Recording
from gestured.training.copies import Copy
from gestured.training.reel import Reel

_KNOT_S = 3.0  # Each variation drifts to a new value this often.
_KNOT_SD = 1.2  # Between two knots a drift is narrower, so this gives it a deviation of about 1.
_PACE_SD, _PACE_LIMITS = 0.18, (0.6, 1.7)
_STRETCH_SD = 0.14
_TURN_SD = np.radians([7.0, 13.0, 7.0])
_SHIFT_SD = 0.1  # of a stroke's size
_NOISE_SD = 0.012  # of a stroke's size, at most
#: How much of a shift the elbow, wrist, index finger and thumb take.
_SHIFT_SHARES = np.array([[0.5], [1], [1], [1]], np.float32)


def varied_copy(
    reel: Reel, names: tuple[str, ...], until: float, size: float, strength: float, seed: int
) -> Copy:
    """The reel up to `until` at another pace, with its arms turned, stretched, shifted and shaken.

    `size` is how far a typical stroke ranges, in the source's units. `strength` scales every variation.
    """
    rng = np.random.default_rng(seed)
    frames = np.searchsorted(reel.recording.t, until, side="right")
    t, points = reel.recording.t[:frames], reel.recording.points[:frames].astype(np.float32)
    drift = _Drift(t, strength, rng)
    _reshape_arms(points, reel.edges, size, drift)
    noise_sd = np.minimum(np.abs(drift(1, 1)), 2) * np.float32(_NOISE_SD * size / 2)
    points += noise_sd * rng.standard_normal(points.shape, np.float32)
    slowness = np.exp(_PACE_SD * drift()).clip(*_PACE_LIMITS)
    paced = np.cumsum(np.diff(t, prepend=t[0]) * slowness)
    rows, ticks = measure(Recording(paced, points.astype(np.float64)), names)
    return Copy(names, rows, np.interp(ticks, paced, t))


@dataclass(frozen=True, eq=False)
class _Drift:
    """Random values that change slowly over `t`, with a standard deviation of about `strength`."""

    t: Floats
    strength: float
    rng: np.random.Generator

    def __call__(self, *shape: int) -> Singles:
        """A new drift, (frames, *shape)."""
        position = self.t / _KNOT_S + self.rng.random()
        knot = position.astype(np.int64)
        share = (position % 1).astype(np.float32).reshape(-1, *[1] * len(shape))
        knots = _KNOT_SD * self.strength * self.rng.standard_normal((knot[-1] + 2, *shape), np.float32)
        return knots[knot] * (1 - share) + knots[knot + 1] * share


def _reshape_arms(points: Singles, edges: Ints, size: float, drift: _Drift) -> None:
    """Turn and stretch both arms alike, and shift each its own way, in place."""
    identity = np.eye(3, dtype=np.float32)
    turn = drift(3) * _TURN_SD.astype(np.float32)
    # The angles are small, so a cross product serves as the rotation.
    warp = identity * np.exp(_STRETCH_SD * drift(3, 1)) + np.cross(turn[:, None], identity)
    for side in SIDES:
        arm = points[:, BELOW_SHOULDER[side]]
        anchor = np.nan_to_num(_anchor(points[:, ROW[f"{side}_shoulder"]], arm, edges))[:, None]
        shift = np.float32(_SHIFT_SD * size) * drift(1, 3) * _SHIFT_SHARES
        np.copyto(arm, anchor + np.nan_to_num(arm - anchor) @ warp + shift, where=np.isfinite(arm))


def _anchor(shoulder: Singles, arm: Singles, edges: Ints) -> Singles:
    """What an arm turns about: its shoulder or, with none, the middle of where it goes in each take."""
    starts = edges[edges < len(arm)]
    wrist = arm[:, 1]
    middle = (np.fmin.reduceat(wrist, starts) + np.fmax.reduceat(wrist, starts)) / 2
    return np.where(np.isnan(shoulder), np.repeat(middle, np.diff(starts, append=len(arm)), axis=0), shoulder)
