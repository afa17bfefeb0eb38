"""Movement as a sum of displacements, which may overlap in time as a person's do."""

from typing import NamedTuple

import numpy as np

from gestured.support.arrays import Floats


class _Move(NamedTuple):
    start: float
    end: float
    #: Displacements at even steps of time, from zero; the last one stays. Shape (samples, channels).
    path: Floats


class Timeline:
    """The past and planned values of a few channels, such as the coordinates of a wrist."""

    def __init__(self, initial: Floats) -> None:
        self._base = initial
        self._moves: list[_Move] = []
        #: The value once every planned move is over.
        self.goal = initial

    def add(self, start: float, end: float, path: Floats) -> None:
        self._moves.append(_Move(start, end, path))
        self.goal = self.goal + path[-1]

    def at(self, t: Floats) -> Floats:
        """The values at ascending times; shape (len(t), channels)."""
        under_way = np.zeros((len(t), len(self._base)))
        finished = np.zeros((len(t) + 1, len(self._base)))
        for start, end, path in self._moves:
            first, last = t.searchsorted((start, end))
            finished[last] += path[-1]
            if first < last:
                position = (t[first:last] - start) * ((len(path) - 1) / (end - start))
                below = np.minimum(position.astype(np.int64), len(path) - 2)
                lower = path[below]
                under_way[first:last] += lower + (path[below + 1] - lower) * (position - below)[:, None]
        under_way += self._base + finished[:-1].cumsum(axis=0)
        return under_way

    def forget(self, before: float) -> None:
        """Free the moves that ended before a time which will not be asked about again."""
        self._base = self._base + sum(move.path[-1] for move in self._moves if move.end <= before)
        self._moves = [move for move in self._moves if move.end > before]

    def stop(self, when: float) -> None:
        """Drop whatever was planned after `when`."""
        moves, self._moves, self.goal = self._moves, [], self._base
        for start, end, path in moves:
            step_s = (end - start) / (len(path) - 1)
            steps = min(int((when - start) / step_s), len(path) - 1)
            if steps > 0:
                self.add(start, start + steps * step_s, path[: steps + 1])
