"""All takes end to end as one recording, so that each later step runs once over all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.motion.features import LONGEST_GAP_S
from gestured.motion.labels import Take
from gestured.motion.recording import Recording

_BREAK_S = 1.0
_ROOM_S = 0.3


@dataclass(frozen=True, eq=False)
class Reel:
    takes: tuple[Take, ...]
    recording: Recording
    #: Take k is frames `edges[k]` to `edges[k + 1]`.
    edges: Ints

    @classmethod
    def of(cls, takes: Sequence[Take]) -> "Reel":
        kept = tuple(take for take in takes if len(take.recording))
        steps = np.concatenate([np.diff(take.recording.t, prepend=np.inf) for take in kept])
        steps[(steps < 0) | (steps > LONGEST_GAP_S)] = _BREAK_S
        points = np.concatenate([take.recording.points for take in kept])
        edges = np.cumsum([0, *(len(take.recording) for take in kept)])
        return cls(kept, Recording(np.cumsum(steps), points), edges)

    @property
    def recorded_s(self) -> float:
        steps = np.diff(self.recording.t)
        return float(steps[steps < _BREAK_S / 2].sum())

    def time(self, take: int, t: float) -> float:
        """Where a moment on a take's own clock lies on the reel."""
        own = np.maximum.accumulate(self.takes[take].recording.t)
        return float(np.interp(t, own, self.recording.t[self.edges[take] : self.edges[take + 1]]))

    def take_at(self, t: Floats) -> Ints:
        return np.maximum(np.searchsorted(self.recording.t[self.edges[:-1]], t, side="right") - 1, 0)

    def points_between(self, start: float, end: float) -> Floats:
        first, after = np.searchsorted(self.recording.t, [start - 0.02, end + 0.02])
        return self.recording.points[first:after]


def with_room(take: Take) -> Take:
    """A gesture fires a moment after its stroke, so a take that is cut sooner holds its last pose."""
    if any(label.end > take.recording.t[-1] - _ROOM_S for label in take.labels):
        return replace(take, recording=take.recording.held(0, _ROOM_S))
    return take
