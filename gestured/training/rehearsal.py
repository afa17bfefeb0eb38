"""Running one pattern through the engine over its own examples."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gestured.arrays import Ints, Singles
from gestured.engine import WINDOW
from gestured.model.model import Pattern
from gestured.spotting.evidence import LANE, REACH, SCORE, Alignment, alignment, build_engine
from gestured.training.copies import Copy
from gestured.training.examples import Example
from gestured.training.timing import LATEST_ROWS

_WARM_UP_ROWS = 10
_STILL_TO_COME = 0.4  # of a stroke, midway


class Rehearsal(NamedTuple):
    """`scores[-1]` is the engine's output `LATEST_ROWS` after the stroke's last row, `end`."""

    pattern: Pattern
    plan: Ints
    scores: Singles
    start: int
    end: int

    def aligned(self, offset: int) -> Alignment:
        """The match `offset` rows after the stroke's end."""
        return alignment(self.pattern, self.plan, self.scores[offset - LATEST_ROWS - 1])

    def score_when(self, offsets: tuple[int, int]) -> float:
        """The best score that lasts two rows, from the first to the last of these offsets."""
        scores = self.scores[offsets[0] - LATEST_ROWS - 1 :, self.plan[SCORE], self.plan[LANE]]
        return float(np.sort(scores[: offsets[1] - offsets[0] + 1])[-2])

    @property
    def midway_score(self) -> float:
        """The best part-way match when the stroke is somewhat over half done."""
        row = max(len(self.scores) - 1 - LATEST_ROWS - round(_STILL_TO_COME * (self.end - self.start)), 0)
        return float(self.scores[row, self.plan[REACH] :][: self.pattern.states, self.plan[LANE]].max())


def rehearse(pattern: Pattern, examples: Sequence[Example], copies: Sequence[Copy]) -> Iterator[Rehearsal]:
    """Each example in each copy. A rehearsal's scores last only until the next is asked for."""
    engine, (plan,) = build_engine([pattern], copies[0].names)
    span = WINDOW * pattern.stride + _WARM_UP_ROWS
    for copy in copies:
        starts, ends = copy.row_at([e.start for e in examples]), copy.row_at([e.end for e in examples])
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            rows = np.arange(end - span, end + LATEST_ROWS + 1).clip(0, len(copy.rows) - 1)
            yield Rehearsal(pattern, plan, engine.push(copy.rows[rows]), start, end)
