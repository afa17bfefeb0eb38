"""Noticing from the body alone that a camera or tracker looks up or down.

A straight arm that hangs is a plumb line. The head cannot measure the pitch, since trackers place it up to
25° apart, but it must tip the same way: somebody who bows, or rests their hands on a table, moves only one.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from gestured.motion.body import ROW, SIDES, Frame
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats

_SHOULDERS, _ELBOWS, _WRISTS = (
    [ROW[f"{side}_{joint}"] for side in SIDES] for joint in ("shoulder", "elbow", "wrist")
)

_SAMPLE_EVERY_S = 0.2
#: A pitch is noticed from the first angle, and then until it is under the second.
_NOTICED_DEG, _CLEARED_DEG = 14.0, 11.0
#: Three samples in four must pass this angle, which a bow or a swing of the arms does not.
_STEADY_DEG = 10.0
#: Beyond this, it is more likely a raised arm or somebody who reclines.
_STEEPEST_DEG = 40.0

#: How far back an upright person's hanging arm and neck lean, on a level tracker.
_USUAL_ARM_DEG, _USUAL_NECK_DEG = 6.0, -11.0
#: How far the neck's reading may be from the arms', and the arms' from each other.
_NECK_AGREES_DEG, _ARMS_AGREE_DEG = 21.0, 15.0
#: A straight arm spans this share of its two bones or, with no elbow, this length.
_STRAIGHT, _STRAIGHT_M = 0.94, 0.5
#: The sine of how far an arm may hang to the side, and the cosine of how far the shoulders may be turned.
_SIDEWAYS, _FACING = 0.35, 0.85
_EXACT_M = 1e-4


@dataclass(frozen=True)
class Pitch:
    """`deg` is positive for a tracker that looks up."""

    deg: float

    def __str__(self) -> str:
        way, error = ("up", "high") if self.deg > 0 else ("down", "low")
        angle = f"about {abs(self.deg):.0f}°"
        return (
            f"the camera or tracker seems to look {way} by {angle}, so elevation_deg reads {angle} too "
            f"{error} and gestures may be missed or mistaken. Level it, calibrate a stereo pair again, "
            f"or turn the points by {-self.deg:.0f}° about x"
        )


class PitchEstimator:
    """Judges once it has seen `least_s` of somebody standing, by the latest `window_s` of that."""

    def __init__(self, least_s: float = 1.5, window_s: float = 3600.0) -> None:
        self._fewest = least_s / _SAMPLE_EVERY_S
        self._samples_deg: deque[float] = deque(maxlen=round(window_s / _SAMPLE_EVERY_S))
        self._waiting: deque[Floats] = deque(maxlen=self._samples_deg.maxlen)
        self._slot = math.nan
        self._threshold_deg = _NOTICED_DEG

    def push(self, frame: Frame) -> None:
        """Only sets a frame aside now and then. The arithmetic waits until somebody asks."""
        if (slot := frame.t // _SAMPLE_EVERY_S) != self._slot:
            self._slot = slot
            self._waiting.append(frame.points)

    def push_recording(self, recording: Recording) -> None:
        if len(recording):
            slots = recording.t // _SAMPLE_EVERY_S
            self._measure(recording.points[np.diff(slots, prepend=self._slot) != 0])
            self._slot = float(slots[-1])

    def pool(self, other: "PitchEstimator") -> None:
        """Also count what another has measured."""
        self._samples_deg.extend(other._samples_deg)

    def has_seen_enough(self) -> bool:
        if self._waiting:
            self._measure(np.array(self._waiting))
            self._waiting.clear()
        return len(self._samples_deg) >= self._fewest

    def pitch(self) -> Pitch | None:
        """None if the tracker is level enough, or too little has been seen."""
        if not self.has_seen_enough():
            return None
        ordered = sorted(self._samples_deg)
        quarter = len(ordered) // 4
        low, median, high = ordered[quarter], ordered[len(ordered) // 2], ordered[-1 - quarter]
        is_pitched = abs(median) >= self._threshold_deg and max(low, -high) >= _STEADY_DEG
        self._threshold_deg = _CLEARED_DEG if is_pitched else _NOTICED_DEG
        return Pitch(float(round(median))) if is_pitched else None

    def _measure(self, points: Floats) -> None:
        with np.errstate(all="ignore"):
            self._samples_deg.extend(_standing_pitches_deg(points).tolist())


def _standing_pitches_deg(points: Floats) -> Floats:
    """The pitch in each of the (frames, len(POINTS), 3) frames that show an upright person's arm hanging."""
    shoulders, elbows, wrists = points[:, _SHOULDERS], points[:, _ELBOWS], points[:, _WRISTS]
    arms, neck = shoulders - wrists, points[:, ROW["head"]] - shoulders.mean(axis=1)
    spans_m, bones_m = _length(arms), _length(shoulders - elbows) + _length(elbows - wrists)
    by_arm = _backward_lean_deg(arms) - _USUAL_ARM_DEG
    hangs = (
        (spans_m > np.where(np.isnan(bones_m), _STRAIGHT_M, _STRAIGHT * bones_m))
        & (np.abs(arms[..., 0]) < _SIDEWAYS * spans_m)
        & (np.abs(by_arm) < _STEEPEST_DEG)
    )
    by_arms = np.where(hangs, by_arm, 0).sum(axis=1) / hangs.sum(axis=1)
    by_neck = _backward_lean_deg(neck) - _USUAL_NECK_DEG
    across = shoulders[:, 1] - shoulders[:, 0]
    arms_differ = hangs.all(axis=1) & (np.abs(by_arm[:, 0] - by_arm[:, 1]) > _ARMS_AGREE_DEG)
    # A neck that is upright, or tips the other way, speaks against a pitch that the arms suggest.
    neck_denies = (np.abs(by_arms) > _STEADY_DEG) & (by_neck * by_arms <= 0)
    is_facing = across[:, 0] > _FACING * _length(across)
    agrees = (np.abs(by_neck - by_arms) < _NECK_AGREES_DEG) & ~arms_differ & ~neck_denies
    # A serial tracker's head and shoulders are assumed and not seen, so they say nothing about plumb.
    is_assumed = np.isnan(bones_m).all(axis=1) & (np.abs(neck[:, [0, 2]]).max(axis=1) < _EXACT_M)
    pitches_deg: Floats = by_arms[is_facing & agrees & ~is_assumed]
    return pitches_deg


def _backward_lean_deg(upward: Floats) -> Floats:
    return np.degrees(np.arctan2(upward[..., 2], upward[..., 1]))


def _length(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1)
    return lengths
