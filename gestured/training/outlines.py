"""Fitting the whole-body chain by which `classify` tells gestures apart."""

from collections.abc import Sequence

import numpy as np

from gestured.hmm.em import fit
from gestured.model.model import Outline
from gestured.spotting.outline import outline_frames
from gestured.training.design import Design
from gestured.training.patterns import variance_floor
from gestured.training.variation import Copy

_MOST_STATES = 16
_FRAMES_PER_STATE = 3
_MOST_SEQUENCES = 120
_SHRINK = 0.1


def fit_outline(design: Design, copies: Sequence[Copy]) -> Outline | None:
    examples = design.examples[:: 1 + len(design.examples) // _MOST_SEQUENCES]
    columns = copies[0].columns(design.whole)
    spans = [
        copy.rows[slice(*copy.row_at(list(example.outlined)) + np.array([0, 1])), columns]
        for copy in copies[: 1 + _MOST_SEQUENCES // len(examples)]
        for example in examples
    ]
    states = int(np.clip(np.median([len(rows) for rows in spans]) // _FRAMES_PER_STATE, 1, _MOST_STATES))
    sequences = [frames for rows in spans if len(frames := outline_frames(rows, states))]
    if not sequences:
        return None
    # Every gesture gets the same floor, from all movement, so that none gains by being narrow.
    everything = outline_frames(copies[0].rows[:: 1 + len(copies[0].rows) // 5000, columns], 1)
    floor = variance_floor(design.whole, everything.var(axis=0))
    return Outline(
        features=design.whole, chain=fit(sequences, states=states, floor=floor, shrink=_SHRINK, iterations=4)
    )
