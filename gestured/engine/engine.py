"""Runs tracks of any kinds, shapes and strides over one stream of feature rows."""

import importlib
from collections.abc import Callable, Sequence
from itertools import groupby
from types import ModuleType

import numpy as np

from gestured.engine.blocks import Member, Packed, pack
from gestured.engine.lanes import WIDTH
from gestured.engine.track import Layout, Track
from gestured.errors import InputError
from gestured.support.arrays import Singles


class Engine:
    """Scores each track's window on every row, taking `steps` EM steps from the θ of the row before.

    The constructor compiles or loads its kernels, so the first push is as quick as any. An engine belongs to
    one thread at a time; several engines run in parallel.
    """

    def __init__(self, tracks: Sequence[Track], steps: int = 1) -> None:
        if steps < 1:
            raise InputError(f"The engine needs at least one EM step for each row, not {steps}.")
        d = max((len(track.chain.bounds) for track in tracks), default=0)
        n = max((len(track.chain.transitions) for track in tracks), default=0)
        self.layout = Layout(score=0, theta=1, occupancy=1 + d, ratio=1 + d + n, reach=1 + d + 2 * n)
        self._columns = max((max(track.columns) + 1 for track in tracks), default=0)
        self._buffer = self._scores = np.empty((0, self.layout.reach + n, len(tracks)), np.float32)

        order = sorted(range(len(tracks)), key=lambda i: _likeness(tracks[i]))
        self.lanes: tuple[int, ...] = tuple(np.argsort(order).tolist())
        self._kernels: list[tuple[Callable[..., None], Packed]] = []
        first_lane = 0
        for kind, members in groupby((tracks[i] for i in order), _kind):
            packed = pack(_blocks(kind, list(members)), first_lane, self.layout, steps)
            self._kernels.append((kind.push, packed))
            first_lane += len(packed.tracks)
        self.push(np.empty((0, self._columns), np.float32))

    def push(self, features: Singles) -> Singles:
        """Take rows of features (T, F), and return scores (T, rows, lanes) that the next push overwrites."""
        features = np.ascontiguousarray(features, np.float32)
        if features.ndim != 2 or features.shape[1] < self._columns:
            raise InputError(
                f"The features have shape {features.shape}; expected (rows, {self._columns} or more)."
            )
        if not features.flags.writeable:
            features = features.copy()  # numba would stop to compile the kernels again for a read-only array.
        rows = len(features)
        if rows != len(self._scores):
            if rows > len(self._buffer):
                self._buffer = np.empty((rows, *self._buffer.shape[1:]), np.float32)
            self._scores = self._buffer[:rows]
        for kernel, (memory, blocks, tracks) in self._kernels:
            kernel(memory, blocks, tracks, features, self._scores)
        return self._scores

    def reset(self) -> None:
        """Empty every window, and put θ back in the middle of its bounds."""
        for _, packed in self._kernels:
            packed.forget()


def _kind(track: Track) -> ModuleType:
    """The module of this package that is named like the track's emission family."""
    return importlib.import_module(f"{__package__}.{track.chain.emissions.kind}")


def _likeness(track: Track) -> tuple[str, int, int, int]:
    """A block costs what its largest member does, so similar tracks should be neighbours."""
    return _kind(track).__name__, track.stride, len(track.chain.transitions), len(track.chain.bounds)


def _blocks(kind: ModuleType, tracks: list[Track]) -> list[list[Member]]:
    blocks = []
    for _, same_stride in groupby(tracks, lambda track: track.stride):
        members = []
        for _, twins in groupby(same_stride, lambda track: (id(track.chain), id(track.background))):
            first, *others = twins
            tables = kind.tabulate(first, first.chain.emissions)
            members += [(track, tables) for track in (first, *others)]
        # Counting from the largest leaves the spare lanes in the cheapest block.
        blocks += [members[max(end - WIDTH, 0) : end] for end in range(len(members), 0, -WIDTH)][::-1]
    return blocks
