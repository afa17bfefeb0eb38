"""Fitting the whole-body chain by which `classify` tells gestures apart."""

from collections.abc import Sequence

import numpy as np

from gestured.hmm.em import fit
from gestured.model.model import Outline
from gestured.motion.features import complete_rows
from gestured.training.chains import variance_floor
from gestured.training.copies import Copy
from gestured.training.design import Design

_MOST_STATES = 16
_FRAMES_PER_STATE = 3
_MOST_SEQUENCES = 120
_FLOOR_FRAMES = 5000
_SHRINK = 0.1
_ITERATIONS = 4


def fit_outline(design: Design, copies: Sequence[Copy]) -> Outline | None:
    examples = design.examples[:: 1 + len(design.examples) // _MOST_SEQUENCES]
    columns = copies[0].columns(design.whole)
    spans = []
    for copy in copies[: 1 + _MOST_SEQUENCES // len(examples)]:
        for example in examples:
            first, last = copy.row_at(example.outlined)
            spans.append(copy.rows[first : last + 1, columns])
    states = int(np.clip(np.median([len(rows) for rows in spans]) // _FRAMES_PER_STATE, 1, _MOST_STATES))
    sequences = [frames for rows in spans if len(frames := complete_rows(rows, states))]
    if not sequences:
        return None
    # Every gesture gets the same floor, from all movement, so that none gains by being narrow.
    everything = complete_rows(copies[0].rows[:: 1 + len(copies[0].rows) // _FLOOR_FRAMES, columns], 1)
    floor = variance_floor(design.whole, everything.var(axis=0))
    chain = fit(sequences, states=states, floor=floor, shrink=_SHRINK, iterations=_ITERATIONS)
    return Outline(features=design.whole, chain=chain)
