"""Noticing from the body alone that a camera or tracker looks up or down.

A straight arm that hangs is a plumb line. The neck cannot measure the pitch, since trackers differ by up to
25° in where they put the head. But it must lean the same way as the arms, which rules out a bow or leaning on
a table.
"""

import logging
import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import median

import numpy as np
from numpy.linalg import norm

from gestured.motion.body import ELBOWS, ROW, SHOULDERS, WRISTS, Frame
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats

_SAMPLE_EVERY_S = 0.2
#: A pitch is reported once it reaches the first angle, and until it falls below the second.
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
#: Among many files a few always show an odd posture, so a warning needs this share of them.
_LEAST_SHARE_OF_FILES = 0.2
_LEAST_POOLED_S = 5.0

log = logging.getLogger(__name__)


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
    """Estimates once it has seen somebody stand for `least_s`, from the latest `window_s` of standing."""

    def __init__(self, least_s: float = 1.5, window_s: float = 3600.0) -> None:
        self._fewest = least_s / _SAMPLE_EVERY_S
        self._samples_deg: deque[float] = deque(maxlen=round(window_s / _SAMPLE_EVERY_S))
        self._waiting: deque[Floats] = deque(maxlen=self._samples_deg.maxlen)
        self._slot = math.nan
        self._threshold_deg = _NOTICED_DEG

    def push(self, frame: Frame) -> None:
        """Keep a frame every `_SAMPLE_EVERY_S`. They are measured only when a result is asked for."""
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
        low, middle, high = ordered[quarter], ordered[len(ordered) // 2], ordered[-1 - quarter]
        is_pitched = abs(middle) >= self._threshold_deg and max(low, -high) >= _STEADY_DEG
        self._threshold_deg = _CLEARED_DEG if is_pitched else _NOTICED_DEG
        return Pitch(float(round(middle))) if is_pitched else None

    def _measure(self, points: Floats) -> None:
        with np.errstate(all="ignore"):
            self._samples_deg.extend(_standing_pitches_deg(points).tolist())


def _standing_pitches_deg(points: Floats) -> Floats:
    """The pitch in each of the (frames, len(POINTS), 3) frames that show an upright person's arm hanging."""
    shoulders, elbows, wrists = points[:, SHOULDERS], points[:, ELBOWS], points[:, WRISTS]
    arms, neck = shoulders - wrists, points[:, ROW["head"]] - shoulders.mean(axis=1)
    spans_m, bones_m = norm(arms, axis=-1), norm(shoulders - elbows, axis=-1) + norm(elbows - wrists, axis=-1)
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
    is_facing = across[:, 0] > _FACING * norm(across, axis=-1)
    agrees = (np.abs(by_neck - by_arms) < _NECK_AGREES_DEG) & ~arms_differ & ~neck_denies
    # A serial tracker's head and shoulders are assumed and not seen, so they say nothing about plumb.
    is_assumed = np.isnan(bones_m).all(axis=1) & (np.abs(neck[:, [0, 2]]).max(axis=1) < _EXACT_M)
    pitches_deg: Floats = by_arms[is_facing & agrees & ~is_assumed]
    return pitches_deg


def _backward_lean_deg(upward: Floats) -> Floats:
    return np.degrees(np.arctan2(upward[..., 2], upward[..., 1]))


class PitchSurvey:
    """Gives one warning about pitch for all the files of a command."""

    def __init__(self) -> None:
        self._judged: dict[str, Pitch | None] = {}
        self._short_files = PitchEstimator(_LEAST_POOLED_S)

    def watch(self, file: str, pieces: Iterable[Recording]) -> Iterator[Recording]:
        """Yield one file's pieces, measuring them on the way."""
        estimator = PitchEstimator()
        for piece in pieces:
            estimator.push_recording(piece)
            yield piece
        if estimator.has_seen_enough():
            self._judged[file] = estimator.pitch()
        else:
            self._short_files.pool(estimator)

    def warn(self) -> None:
        pitched = {file: pitch.deg for file, pitch in self._judged.items() if pitch}
        up = [file for file, deg in pitched.items() if deg > 0]
        files = max(up, [file for file, deg in pitched.items() if deg < 0], key=len)
        if files and len(files) >= _LEAST_SHARE_OF_FILES * len(self._judged):
            where = files[0] if len(files) == 1 else f"{files[0]} and {len(files) - 1} more"
            log.warning("%s: %s", where, Pitch(median(pitched[file] for file in files)))
        elif pitch := self._short_files.pitch():
            log.warning("the recordings, taken together: %s", pitch)
