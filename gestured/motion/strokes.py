"""Finding the movement within a labelled stretch of time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gestured.motion.body import BODY_POINTS, SIDES
from gestured.motion.features import HALF_ROW_S, RATE_HZ, measure
from gestured.motion.fingertips import Fingertips
from gestured.motion.recording import Recording
from gestured.support.arrays import Floats

#: Fingertips are the noisiest points, so their speed counts for less.
_FINGERTIP = 0.5
_WEIGHTS = {"head": 1.0} | {
    f"{side}_{joint}": weight
    for side in SIDES
    for joint, weight in (("wrist", 1), ("index", _FINGERTIP), ("thumb", _FINGERTIP))
}
_STILL = 0.18  # of the peak speed
_SMOOTHING_ROWS = 5
_MARGIN_ROWS = 6
#: The most still time that `outlined` keeps before and after a movement.
MARGIN_S = _MARGIN_ROWS / RATE_HZ
_AROUND_INSTANT_S = (0.8, 0.3)
#: How many rows a pose must last to count as held, for a gesture with θ and for one without.
_PAUSE_ROWS, _LONG_PAUSE_ROWS = 6, 20
_RETURN_ROWS = 45
_FAR_OUT = 0.5  # of the stroke's size
_MANY_FAR_OUT = 0.25  # of the strokes
_CAME_BACK = 0.9  # A stroke has come back if it ends short of this share of its furthest point.
_INSTANT_ROWS = (28, 48)  # The shortest and longest stroke that is sought before an instant.


class Activity:
    """How fast the body moves on each row of a recording."""

    def __init__(self, recording: Recording) -> None:
        rows, self.t = measure(recording, [f"{point}.v{axis}" for point in _WEIGHTS for axis in "xyz"])
        velocities = np.nan_to_num(rows).reshape(len(rows), len(_WEIGHTS), 3)
        self.velocities = velocities * np.array(list(_WEIGHTS.values()), np.float32)[:, None]
        # Velocities already trail the movement by a row, so this window, which leads by one, centres them.
        padded = np.pad(self.velocities, ((1, _SMOOTHING_ROWS - 2), (0, 0), (0, 0)))
        smooth = sum(padded[shift : shift + len(rows)] for shift in range(_SMOOTHING_ROWS))
        self.speed: Floats = np.linalg.norm(smooth, axis=2).max(axis=1, initial=0) / _SMOOTHING_ROWS
        for side in SIDES if recording.points.shape[1] > len(BODY_POINTS) else ():
            self.speed = np.fmax(
                self.speed, _FINGERTIP * Fingertips.of(recording, side).speeds(_SMOOTHING_ROWS)
            )

    def rows(self, start: float, end: float) -> tuple[int, int]:
        """The first and last row of a stretch of time."""
        first, after = np.searchsorted(self.t, [start - HALF_ROW_S, end + HALF_ROW_S]).tolist()
        last = max(after - 1, 0)
        return min(first, last), last

    def trim(self, first: int, last: int) -> tuple[int, int]:
        """The rows without the still time at either end. A stretch with no clear movement is kept whole."""
        speed = self.speed[first : last + 1]
        noise = np.sort(speed)[len(speed) // 10]
        if speed.max() <= 3 * noise:
            return first, last
        moving = np.flatnonzero(speed > max(_STILL * speed.max(), 1.5 * noise))
        return first + int(moving[0]), first + int(moving[-1])

    def outlined(self, start: float, end: float) -> tuple[float, float]:
        """The start and end of a label's movement, with a margin. An instant gets a fixed span around it."""
        if start == end:
            return start - _AROUND_INSTANT_S[0], end + _AROUND_INSTANT_S[1]
        first, last = self.rows(start, end)
        begins, ends = self.trim(first, last)
        return self.t[max(first, begins - _MARGIN_ROWS)], self.t[min(last, ends + _MARGIN_ROWS)]


class Span(NamedTuple):
    """Some rows of a recording, both ends included."""

    activity: Activity
    first: int
    last: int

    @property
    def travel(self) -> Floats:
        """How far the body is from where it started, on each row."""
        moved = np.cumsum(self.activity.velocities[self.first : self.last + 1], axis=0)
        travel: Floats = np.linalg.norm(moved, axis=(1, 2))
        return travel

    def pose(self) -> tuple[int, int]:
        """The row on which the body comes to rest far from its start, and how many rows it stays, or 0."""
        travel, speed = self.travel, self.activity.speed[self.first : self.last + 1]
        far = travel > 0.75 * travel.max()
        # A pause on the way, as when the hands meet before they part, is not the pose.
        resting = np.flatnonzero(far & (speed < _STILL * speed.max()))
        rests = np.split(resting, np.flatnonzero(np.diff(resting) > _PAUSE_ROWS // 2) + 1)
        longest = max(rests, key=len)
        return (self.first + int(longest[0]), len(longest)) if len(longest) else (self.last, 0)

    def longer(self, rows: int) -> "Span":
        return self._replace(last=min(self.last + rows, len(self.activity.t) - 1))


def find_strokes(
    spans: Sequence[Span], instants: Sequence[bool], parametric: bool
) -> tuple[list[Span], bool]:
    """The stroke in each of one gesture's labelled spans, and whether it ends in a pose that is held.

    The stroke of a span that marks only an instant is the movement that usually leads up to it.
    """
    labelled = [span for span, instant in zip(spans, instants, strict=True) if not instant]
    strokes = [Span(span.activity, *span.activity.trim(span.first, span.last)) for span in labelled]
    held = (
        bool(labelled)
        and np.mean([_is_held(*pair, parametric) for pair in zip(labelled, strokes, strict=True)]) > 0.5
    )
    if held:
        strokes = [s._replace(last=min(s.longer(_PAUSE_ROWS).pose()[0], s.last)) for s in strokes]
    elif labelled and not parametric:
        strokes = without_returns(strokes)
    lead = _lead_in([span for span, instant in zip(spans, instants, strict=True) if instant])
    remaining = iter(strokes)
    return [
        span._replace(first=max(span.last - lead, 0)) if instant else next(remaining)
        for span, instant in zip(spans, instants, strict=True)
    ], bool(held)


def _is_held(labelled: Span, stroke: Span, parametric: bool) -> bool:
    """Whether it ends in a held pose. Swipes end in pauses too, so with no θ it must be long and end."""
    if parametric:
        return stroke.longer(2 * _PAUSE_ROWS).pose()[1] >= _PAUSE_ROWS
    travel = stroke._replace(last=labelled.last).longer(_RETURN_ROWS).travel
    comes_back = travel[travel.argmax() :].min() < _FAR_OUT * travel.max()
    return bool(comes_back) and stroke._replace(last=labelled.last).pose()[1] >= _LONG_PAUSE_ROWS


def without_returns(strokes: list[Span]) -> list[Span]:
    """If many of a gesture's strokes end far out in one direction, cut the way back from the others."""
    paths = [np.cumsum(s.activity.velocities[s.first : s.last + 1].sum(axis=1), axis=0) for s in strokes]
    sizes = np.array([np.linalg.norm(np.ptp(path, axis=0)) + 1e-12 for path in paths])
    ends = np.array([path[-1] for path in paths]) / sizes[:, None]
    far_out = ends[np.linalg.norm(ends, axis=1) > _FAR_OUT]
    if len(far_out) < _MANY_FAR_OUT * len(strokes) or np.linalg.norm(far_out.mean(axis=0)) < _FAR_OUT:
        return strokes
    cut = []
    for stroke, path in zip(strokes, paths, strict=True):
        along = path @ far_out.mean(axis=0)
        gained = along - np.minimum.accumulate(along)
        came_back = gained[-1] < _CAME_BACK * gained.max()
        cut.append(stroke._replace(last=stroke.first + int(gained.argmax())) if came_back else stroke)
    return cut


def _lead_in(instants: Sequence[Span]) -> int:
    """How many rows before these instants the movement usually begins."""
    shortest, longest = _INSTANT_ROWS
    lags = np.arange(longest + 1)
    profile = sum((s.activity.speed[np.maximum(s.last - lags, 0)] for s in instants), np.zeros(len(lags)))
    earlier = profile[shortest:]
    return shortest + int(np.argmax(earlier <= earlier.min() + _STILL * np.ptp(profile)))
