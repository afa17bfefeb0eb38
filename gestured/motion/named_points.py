"""Frames to and from points that are listed by name, as messages carry them."""

from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from typing import Any

from gestured.motion.body import POINTS, ROW, Frame, no_points
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats


def named_points(frame: Frame) -> dict[str, list[float]]:
    """The tracked points, each as [x, y, z], or [x, y] from a 2-D source."""
    return {
        name: point if isfinite(point[2]) else point[:2]
        for name, point in zip(POINTS, frame.points.tolist(), strict=True)
        if isfinite(point[0]) and isfinite(point[1])
    }


def points_of(named: Mapping[str, Sequence[float]]) -> Floats:
    """Each position is [x, y, z], or [x, y] from a 2-D source. Unknown names are left out."""
    points = no_points()
    for name in named.keys() & ROW.keys():
        points[ROW[name], : len(named[name])] = named[name]
    return points


def recording_of(frames: Iterable[Mapping[str, Any]]) -> Recording:
    """From frames that each have `t` and `points`, such as a daemon's snapshot."""
    return Recording.of(Frame(frame["t"], points_of(frame["points"])) for frame in frames)
