"""Collecting what a verifier learns from: every row on which its pattern passes the gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gestured.arrays import Bools, Floats, Ints, Singles
from gestured.model.model import Pattern
from gestured.spotting.evidence import LANE, SCORE, build_engine, gather_many
from gestured.training.design import Design
from gestured.training.examples import Example
from gestured.training.timing import timing_of
from gestured.training.variation import Copy

#: What a row is to a verifier. `UNTIMELY` is within a performance, but too early or late to fire.
OTHER, UNTIMELY, UNSURE, FIRE = range(4)
#: Other movement is kept or dropped in blocks of this many rows, each of which could be one false alarm.
BLOCK_ROWS = 30

#: Rows that score far below the examples are many and easy, so only one in this many is kept.
_THINNING = 4
#: Simulated rows this near to one that may well be the gesture are left out with it.
_NEAR_ROWS = 10
_CHUNK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Lesson:
    """One pattern, and what it takes to teach its verifier."""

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
    lessons: Sequence[Lesson], copy: Copy, borrowed_from: float, room: int, seed: int
) -> list[Candidates]:
    """Each lesson's candidates in one copy, with about `room` rows of other movement at most.

    The reel is simulated movement from `borrowed_from` on.
    """
    engine, plans = build_engine([lesson.pattern for lesson in lessons], copy.names)
    pools = [
        _Pool(lesson, plan, copy, borrowed_from, room, seed)
        for lesson, plan in zip(lessons, plans, strict=True)
    ]
    for first in range(0, len(copy.rows), _CHUNK_ROWS):
        scores = engine.push(copy.rows[first : first + _CHUNK_ROWS])
        for pool in pools:
            pool.add(first, scores)
    return [pool.finish() for pool in pools]


class _Pool:
    """Whenever it overflows it drops half of the blocks of other movement, and weights up the rest."""

    def __init__(
        self, lesson: Lesson, plan: Ints, copy: Copy, borrowed_from: float, room: int, seed: int
    ) -> None:
        self._lesson, self._plan, self._copy, self._room = lesson, plan, copy, room
        self._role, self._example = _roles(lesson, copy)
        self._borrowed = copy.t >= borrowed_from
        draws = np.random.default_rng(seed).random(len(copy.t) // BLOCK_ROWS + 1)
        self._draw = np.where(self._example < 0, np.repeat(draws, BLOCK_ROWS)[: len(copy.t)], 0)
        self._weight = np.ones(len(copy.t))
        self._share = 1.0
        self._parts: list[Candidates] = []

    def add(self, first: int, scores: Singles) -> None:
        span = slice(first, first + len(scores))
        score = scores[:, self._plan[SCORE], self._plan[LANE]]
        self._weight[span] = np.where((score < self._lesson.usual) & (self._example[span] < 0), _THINNING, 1)
        wanted = (score > self._lesson.gate) & self._drawn(span)
        wanted &= (self._role[span] != UNSURE) | (self._example[span] >= 0)
        alike = (score > self._lesson.lookalike) & self._borrowed[span]
        wanted &= np.convolve(alike, np.ones(2 * _NEAR_ROWS + 1))[_NEAR_ROWS:-_NEAR_ROWS] == 0
        indices = np.flatnonzero(wanted)
        evidence = np.empty((len(indices), self._lesson.pattern.evidence_size), np.float32)
        gather_many(self._copy.rows, first, scores, indices, self._plan, evidence)
        rows = first + indices
        self._parts.append(
            Candidates(
                evidence, rows, self._copy.t[rows], self._role[rows], self._example[rows], self._weight[rows]
            )
        )
        while sum((part.example < 0).sum() for part in self._parts) > self._room:
            self._share /= 2
            self._parts = [part.where(self._drawn(part.row)) for part in self._parts]

    def finish(self) -> Candidates:
        found = Candidates.join(self._parts)
        return found._replace(weight=np.where(found.example < 0, found.weight / self._share, 1.0))

    def _drawn(self, rows: slice | Ints) -> Bools:
        return self._draw[rows] * self._weight[rows] < self._share


def _roles(lesson: Lesson, copy: Copy) -> tuple[Ints, Ints]:
    role, owner = np.full(len(copy.t), OTHER), np.full(len(copy.t), -1)

    def rows(example: Example, first: int, last: int, ends: tuple[float, float] | None = None) -> slice:
        start, end = copy.row_at(list(ends or (example.end, example.end)))
        return slice(max(start + first, 0), max(end + last + 1, 0))

    def whole(example: Example) -> slice:
        return rows(
            example,
            *timing_of(example).tolerated,
            (min(example.start, example.labelled[0]), example.labelled[1]),
        )

    examples = lesson.design.examples
    for example in lesson.unused:
        role[whole(example)] = UNSURE
    for index, example in enumerate(examples):
        role[whole(example)], owner[whole(example)] = UNTIMELY, index
    for index, example in enumerate(examples):
        timing = timing_of(example)
        unsure = rows(example, *timing.unsure)
        role[unsure], owner[unsure] = UNSURE, index
        role[rows(example, *timing.fire)] = FIRE
    return role, owner
