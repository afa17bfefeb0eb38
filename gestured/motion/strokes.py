"""Finding the movement within a labelled stretch of time."""

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.motion.body import SIDES
from gestured.motion.features import measure
from gestured.motion.recording import Recording

#: Fingertips are the noisiest points, so their speed counts for less.
_MOVERS = {"head": 1.0} | {
    f"{side}_{joint}": weight
    for side in SIDES
    for joint, weight in (("wrist", 1), ("index", 0.5), ("thumb", 0.5))
}
_STILL = 0.18  # of the peak speed
_SMOOTHING_ROWS = 5
_MARGIN_ROWS = 6
_AROUND_INSTANT_S = (0.8, 0.3)
_PAUSE_ROWS = 6
_FAR_OUT = 0.5  # of the stroke's size
_MANY = 0.25
_CAME_BACK = 0.9
_INSTANT_ROWS = (28, 48)


class Activity:
    """How fast the body moves on each row of a recording."""

    def __init__(self, recording: Recording) -> None:
        rows, self.t = measure(recording, [f"{point}.v{axis}" for point in _MOVERS for axis in "xyz"])
        velocities = np.nan_to_num(rows).reshape(len(rows), len(_MOVERS), 3)
        self._velocities = velocities * np.array(list(_MOVERS.values()), np.float32)[:, None]
        # Velocities already trail the movement by a row, so this window, which leads by one, centres them.
        padded = np.pad(self._velocities, ((1, _SMOOTHING_ROWS - 2), (0, 0), (0, 0)))
        smooth = sum(padded[shift : shift + len(rows)] for shift in range(_SMOOTHING_ROWS))
        self.speed: Floats = np.linalg.norm(smooth, axis=2).max(axis=1, initial=0) / _SMOOTHING_ROWS

    def rows(self, start: float, end: float) -> tuple[int, int]:
        """The first and last row of a stretch of time."""
        first, after = np.searchsorted(self.t, [start - 0.017, end + 0.017]).tolist()
        last = max(after - 1, 0)
        return min(first, last), last

    def trim(self, first: int, last: int) -> tuple[int, int]:
        """Without the still time at either end. A stretch with no clear movement is kept whole."""
        speed = self.speed[first : last + 1]
        noise = np.sort(speed)[len(speed) // 10]
        if speed.max() <= 3 * noise:
            return first, last
        moving = np.flatnonzero(speed > max(_STILL * speed.max(), 1.5 * noise))
        return first + int(moving[0]), first + int(moving[-1])

    def outlined(self, start: float, end: float) -> tuple[float, float]:
        """The times of a label's movement with a little of the stillness around it, or of an instant's."""
        if start == end:
            return start - _AROUND_INSTANT_S[0], end + _AROUND_INSTANT_S[1]
        first, last = self.rows(start, end)
        begins, ends = self.trim(first, last)
        return self.t[max(first, begins - _MARGIN_ROWS)], self.t[min(last, ends + _MARGIN_ROWS)]

    def turning_point(self, first: int, last: int) -> tuple[int, bool]:
        """For a movement out and back: the row on which it arrives, and whether it pauses there."""
        travel = np.linalg.norm(np.cumsum(self._velocities[first : last + 1], axis=0), axis=(1, 2))
        if travel[-1] >= 0.5 * travel.max():
            return last, False
        speed = self.speed[first : last + 1]
        paused = np.flatnonzero((travel > 0.75 * travel.max()) & (speed < _STILL * speed.max()))
        return first + int(paused[0] if len(paused) else travel.argmax()), len(paused) >= _PAUSE_ROWS

    def without_returns(self, strokes: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """If many of a gesture's strokes end far out in one direction, cut the way back from the others."""
        paths = [np.cumsum(self._velocities[first : last + 1].sum(axis=1), axis=0) for first, last in strokes]
        sizes = np.array([np.linalg.norm(np.ptp(path, axis=0)) + 1e-12 for path in paths])
        ends = np.array([path[-1] for path in paths]) / sizes[:, None]
        far_out = ends[np.linalg.norm(ends, axis=1) > _FAR_OUT]
        if len(far_out) < _MANY * len(strokes) or np.linalg.norm(far_out.mean(axis=0)) < _FAR_OUT:
            return strokes
        cut = []
        for (first, last), path in zip(strokes, paths, strict=True):
            along = path @ far_out.mean(axis=0)
            gained = along - np.minimum.accumulate(along)
            cut.append(
                (first, first + int(gained.argmax()) if gained[-1] < _CAME_BACK * gained.max() else last)
            )
        return cut

    def lead_in(self, moments: Ints) -> int:
        """How many rows before these moments the movement usually begins."""
        shortest, longest = _INSTANT_ROWS
        profile = self.speed[np.maximum(moments[:, None] - np.arange(longest + 1), 0)].mean(axis=0)
        earlier = profile[shortest:]
        return shortest + int(np.argmax(earlier <= earlier.min() + _STILL * np.ptp(profile)))
