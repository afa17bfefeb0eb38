"""What the page shows of one recording: its points, its speed, each gesture's score, and the detections."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gestured.errors import InputError
from gestured.evaluation.run import Player
from gestured.model.model import Model
from gestured.motion.body import HAND, POINTS, SIDES
from gestured.motion.features import FRAME
from gestured.motion.recording import Recording
from gestured.spotting.events import Detection
from gestured.spotting.scanner import Scanner
from gestured.spotting.verifier import FIRE
from gestured.support.arrays import Floats, Singles

#: A curve has a byte for each frame: its height up to `TOP`, or `UNTRACKED`.
TOP, UNTRACKED = 254, 255
#: A score's curve spans this many logits on each side of the threshold.
_LOGITS = 8.0
_SPEED_FRAMES = 2
_SAMPLED_FRAMES = 200


@dataclass(frozen=True, eq=False)
class Analysis:
    #: Rising, (frames,).
    t: Floats
    #: The points that are ever seen, and their coordinates, (frames, len(names), 3).
    names: list[str]
    points: Singles
    #: The speed of the left and the right hand, then the score of each of `gestures`: (2 + gestures, frames).
    curves: NDArray[np.uint8]
    gestures: list[str]
    detections: list[Detection]

    def summary(self) -> dict[str, Any]:
        """`sample` holds frames from all through the recording, from which the page sizes the figure."""
        sample = self.points[:: 1 + len(self.t) // _SAMPLED_FRAMES].astype(np.float64).round(4).tolist()
        return {"frames": len(self.t), "names": self.names, "scored": self.gestures, "sample": sample}


def analyse(name: str, recording: Recording, models: Mapping[str, Model]) -> Analysis:
    if len(recording.restarts):
        raise InputError(
            f"the clock of {name} starts again at frame {recording.restarts[0] + 1}, so a time could mean "
            "two moments; split it there into one file for each take"
        )
    detections = list(Player(models).play([recording]))
    rising = recording.t > np.append(-np.inf, np.maximum.accumulate(recording.t)[:-1])
    seen = np.flatnonzero(np.isfinite(recording.points[..., 0]).any(axis=0))
    t, points = recording.t[rising], recording.points[:, seen].astype(np.float32)[rising]
    speeds = np.array([_speed(t, points[:, np.isin(seen, HAND[side])]) for side in SIDES])
    top_speed = np.percentile(speeds[speeds > 0], 99.5) if (speeds > 0).any() else 1.0
    heights = np.vstack([speeds / top_speed, 0.5 + _logits(t, recording, models) / (2 * _LOGITS)])
    curves = np.nan_to_num(TOP * heights.clip(0, 1), nan=UNTRACKED).round().astype(np.uint8)
    return Analysis(t, [POINTS[row] for row in seen], points, curves, list(models), detections)


def _speed(t: Floats, points: Singles) -> Floats:
    """The mean speed of a hand's tracked points, or NaN. It spans a few frames, to reduce noise."""
    before, after = (np.clip(np.arange(len(t)) + way * _SPEED_FRAMES, 0, len(t) - 1) for way in (-1, 1))
    moves = points[after] - points[before]
    distances = np.linalg.norm(np.nan_to_num(moves), axis=2).sum(axis=1)
    spans = np.isfinite(moves[..., 0]).sum(axis=1) * (t[after] - t[before])
    speed: Floats = np.divide(distances, spans, out=np.full(len(t), np.nan), where=spans > 0)
    return speed


def _logits(t: Floats, recording: Recording, models: Mapping[str, Model]) -> Singles:
    """For each gesture on each frame, the logit of whichever variant is nearest to firing."""
    scanner = Scanner([variant for model in models.values() for variant in model.variants], steps=1)
    firsts = np.cumsum([0, *(len(model.variants) for model in models.values())])[:-1]
    logits = np.full((len(t), len(models)), -_LOGITS, np.float32)
    for _ in scanner.scan_recording(recording):
        frames = np.searchsorted(t, scanner.stamps[scanner.first : scanner.end, FRAME]).clip(0, len(t) - 1)
        best = np.maximum.reduceat(scanner.predictions[: len(frames), :, FIRE], firsts, axis=1)
        np.fmax.at(logits, frames, best)
    return logits.T
