"""Collecting what a verifier learns from: every row on which its pattern passes the gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gestured.arrays import Bools, Floats, Ints, Singles
from gestured.model.model import Pattern
from gestured.spotting.evidence import LANE, SCORE, build_engine, gather_many
from gestured.training.copies import Copy
from gestured.training.design import Design
from gestured.training.examples import Example
from gestured.training.timing import timing_of

#: What a row is to a verifier. `UNTIMELY` is within a performance, but too early or late to fire.
OTHER, UNTIMELY, UNSURE, FIRE = range(4)

#: Other movement is kept or dropped in blocks of this many rows, each of which could be one false alarm.
_BLOCK_ROWS = 30
#: Rows that score far below the examples are many and easy, so only one in this many is kept.
_THINNING = 4
#: Simulated rows this near to one that may well be the gesture are left out with it.
_NEAR_ROWS = 10
_CHUNK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Draft:
    """A variant that has its pattern, with what it takes to fit the rest."""

    design: Design
    pattern: Pattern
    #: As in `patterns.Fitted`.
    unseen: list[Pattern]
    gate: float
    onset: float
    #: Nearly every example scores above this.
    usual: float
    #: Simulated movement that scores above this may well be the gesture, so it is not held against it.
    lookalike: float
    #: Performances of the gesture that are not examples of this variant.
    unused: tuple[Example, ...]


class Candidates(NamedTuple):
    """One entry per row. `example` indexes the design's examples, and is -1 for other movement."""

    evidence: Singles
    row: Ints
    t: Floats
    role: Ints
    example: Ints
    weight: Floats

    @classmethod
    def join(cls, parts: Sequence["Candidates"]) -> "Candidates":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, kept: Bools) -> "Candidates":
        return Candidates._make(array[kept] for array in self)


def collect(
    drafts: Sequence[Draft], copy: Copy, simulated_from: float, room: int, seed: int
) -> list[Candidates]:
    """Each draft's candidates in one copy, with about `room` rows of other movement at most.

    The reel is simulated movement from `simulated_from` on.
    """
    engine, plans = build_engine([draft.pattern for draft in drafts], copy.names)
    pools = [
        _Pool(draft, plan, copy, simulated_from, room, seed)
        for draft, plan in zip(drafts, plans, strict=True)
    ]
    for first in range(0, len(copy.rows), _CHUNK_ROWS):
        scores = engine.push(copy.rows[first : first + _CHUNK_ROWS])
        for pool in pools:
            pool.add(first, scores)
    return [pool.finish() for pool in pools]


class _Pool:
    """One draft's candidates in one copy.

    Each block of other movement has a lot from 0 to 1, and is kept while that is below `_kept_share`.
    Whenever the pool overflows the share is halved. In the end the rows that are left are weighted to match.
    """

    def __init__(
        self, draft: Draft, plan: Ints, copy: Copy, simulated_from: float, room: int, seed: int
    ) -> None:
        self._draft, self._plan, self._copy, self._room = draft, plan, copy, room
        self._role, self._example = _roles(draft, copy)
        self._simulated = copy.t >= simulated_from
        lots = np.random.default_rng(seed).random(len(copy.t) // _BLOCK_ROWS + 1)
        self._lot = np.where(self._example < 0, np.repeat(lots, _BLOCK_ROWS)[: len(copy.t)], 0)
        self._thinning = np.ones(len(copy.t))
        self._kept_share = 1.0
        self._parts: list[Candidates] = []

    def add(self, first: int, scores: Singles) -> None:
        """Take in the engine's output for the rows from `first` on."""
        span = slice(first, first + len(scores))
        score = scores[:, self._plan[SCORE], self._plan[LANE]]
        other = self._example[span] < 0
        self._thinning[span] = np.where(other & (score < self._draft.usual), _THINNING, 1)
        unused_performance = other & (self._role[span] == UNSURE)
        lookalike = _widened(self._simulated[span] & (score > self._draft.lookalike))
        wanted = (score > self._draft.gate) & self._is_kept(span) & ~unused_performance & ~lookalike
        self._parts.append(self._gather(first, scores, np.flatnonzero(wanted)))
        while sum((part.example < 0).sum() for part in self._parts) > self._room:
            self._kept_share /= 2
            self._parts = [part.where(self._is_kept(part.row)) for part in self._parts]

    def finish(self) -> Candidates:
        found = Candidates.join(self._parts)
        return found._replace(weight=np.where(found.example < 0, found.weight / self._kept_share, 1.0))

    def _is_kept(self, rows: slice | Ints) -> Bools:
        return self._lot[rows] * self._thinning[rows] < self._kept_share

    def _gather(self, first: int, scores: Singles, indices: Ints) -> Candidates:
        evidence = np.empty((len(indices), self._draft.pattern.evidence_size), np.float32)
        gather_many(self._copy.rows, first, scores, indices, self._plan, evidence)
        rows = first + indices
        return Candidates(
            evidence, rows, self._copy.t[rows], self._role[rows], self._example[rows], self._thinning[rows]
        )


def _widened(marked: Bools) -> Bools:
    """The rows within `_NEAR_ROWS` of a marked one."""
    return np.convolve(marked, np.ones(2 * _NEAR_ROWS + 1))[_NEAR_ROWS:-_NEAR_ROWS] > 0


def _roles(draft: Draft, copy: Copy) -> tuple[Ints, Ints]:
    """Each row's role, and the example that it belongs to or -1. Where spans overlap, the later loop wins."""
    role, owner = np.full(len(copy.t), OTHER), np.full(len(copy.t), -1)

    def rows(start: float, end: float, offsets: tuple[int, int]) -> slice:
        first, last = copy.row_at([start, end]) + np.array(offsets)
        return slice(max(first, 0), max(last + 1, 0))

    def performance(example: Example) -> slice:
        start, end = example.labelled
        return rows(min(example.start, start), end, timing_of(example).tolerated)

    for example in draft.unused:
        role[performance(example)] = UNSURE
    for index, example in enumerate(draft.design.examples):
        untimely = performance(example)
        role[untimely], owner[untimely] = UNTIMELY, index
    for index, example in enumerate(draft.design.examples):
        timing = timing_of(example)
        unsure = rows(example.end, example.end, timing.unsure)
        role[unsure], owner[unsure] = UNSURE, index
        role[rows(example.end, example.end, timing.fire)] = FIRE
    return role, owner
