"""The takes again, as other people and other trackers might have given them."""

from dataclasses import dataclass

import numpy as np

from gestured.arrays import Floats, Ints, Singles
from gestured.motion.body import ROW, SIDES
from gestured.motion.features import measure
from gestured.motion.recording import Recording
from gestured.training.reel import Reel

_KNOT_S = 3.0  # Each variation drifts to a new value this often.
_PACE_SD = 0.18
_STRETCH_SD = 0.14
_TURN_SD = np.radians([7.0, 13.0, 7.0])
_SHIFT_SD = 0.1  # of a stroke's size
_NOISE_SD = 0.012  # of a stroke's size, at most


@dataclass(frozen=True, eq=False)
class Copy:
    """Rows of features, with the moment of the reel that each shows."""

    names: tuple[str, ...]
    rows: Singles
    t: Floats

    def row_at(self, t: Floats | list[float]) -> Ints:
        return np.minimum(np.searchsorted(self.t, np.subtract(t, 0.016)), len(self.t) - 1)

    def columns(self, names: tuple[str, ...]) -> list[int]:
        return [self.names.index(name) for name in names]


def plain_copy(reel: Reel, names: tuple[str, ...]) -> Copy:
    return Copy(names, *measure(reel.recording, names))


def varied_copy(
    reel: Reel, names: tuple[str, ...], until: float, size: float, strength: float, seed: int
) -> Copy:
    """The reel up to `until` at another pace, with its arms turned, stretched, shifted and shaken.

    `size` is how far a typical stroke ranges, in the source's units. `strength` scales every variation.
    """
    rng = np.random.default_rng(seed)
    frames = np.searchsorted(reel.recording.t, until, side="right")
    t, points = reel.recording.t[:frames], reel.recording.points[:frames].astype(np.float32)

    def drift(*shape: int) -> Singles:
        position = t / _KNOT_S + rng.random()
        knot, share = (
            position.astype(np.int64),
            (position % 1).astype(np.float32).reshape(-1, *[1] * len(shape)),
        )
        knots = 1.2 * strength * rng.standard_normal((knot[-1] + 2, *shape), np.float32)
        return knots[knot] * (1 - share) + knots[knot + 1] * share

    turn = drift(3) * _TURN_SD.astype(np.float32)
    warp = np.eye(3, dtype=np.float32) * np.exp(_STRETCH_SD * drift(3, 1)) + np.cross(
        turn[:, None], np.eye(3, dtype=np.float32)
    )
    for side in SIDES:
        shoulder = ROW[f"{side}_shoulder"]
        arm = points[:, shoulder + 1 : shoulder + 5]
        anchor = np.nan_to_num(_anchor(points[:, shoulder], arm, reel.edges))[:, None]
        shift = np.float32(_SHIFT_SD * size) * drift(1, 3) * np.array([[0.5], [1], [1], [1]], np.float32)
        arm[:] = (
            anchor + np.nan_to_num(arm - anchor) @ warp + shift + 0 * arm
        )  # The last term keeps the NaNs.
    noise = np.minimum(np.abs(drift(1, 1)), 2) * np.float32(_NOISE_SD * size / 2)
    points += noise * rng.standard_normal(points.shape, np.float32)
    paced = np.cumsum(np.diff(t, prepend=t[0]) * np.exp(_PACE_SD * drift()).clip(0.6, 1.7))
    rows, ticks = measure(Recording(paced, points.astype(np.float64)), names)
    return Copy(names, rows, np.interp(ticks, paced, t))


def _anchor(shoulder: Singles, arm: Singles, edges: Ints) -> Singles:
    """What an arm turns about: its shoulder or, with none, the middle of where it goes in each take."""
    starts = edges[edges < len(arm)]
    middle = (np.fmin.reduceat(arm[:, 1], starts) + np.fmax.reduceat(arm[:, 1], starts)) / 2
    return np.where(np.isnan(shoulder), np.repeat(middle, np.diff(starts, append=len(arm)), axis=0), shoulder)
