"""For each variant on each row: is this the moment to fire, and is a stroke under way?"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from gestured.engine.blocks import Records
from gestured.engine.grids import Arena, contents
from gestured.hmm.probability import logistic
from gestured.jit import inlined, realtime_kernel
from gestured.model.model import Variant
from gestured.spotting.evidence import gather, passes_gate, stroke_rows, unbroken_rows
from gestured.spotting.network import NETWORK_FIELDS, logits, pack, room_for_evidence
from gestured.spotting.stillness import is_still, rule
from gestured.support.arrays import Floats, Ints, Singles

#: The last axis of a prediction: two logits, and the length in rows of the stroke that they are about.
FIRE, UNDER_WAY, LENGTH = range(3)
#: The logits of a row that does not pass the gate.
GATED = -100.0
#: The most that the logit of a held gesture can be while the hands still move: too low at any sensitivity.
RESTLESS = -5.0

_RECORD = np.dtype(
    [
        ("gate", np.float64),
        #: How many rows have been tracked without a break.
        ("unbroken", np.int64),
        *NETWORK_FIELDS,
    ],
    align=True,
)


def probability(logit: float) -> float:
    return float(logistic(float(logit)))


class Verifiers:
    """All variants' verifiers, packed for one kernel call."""

    def __init__(self, variants: Sequence[Variant], plans: Ints, columns: Mapping[str, int]) -> None:
        arena = Arena()
        evidence = room_for_evidence(arena, max(variant.evidence_size for variant in variants))
        self._records = np.array([(v.gate, 0, *pack(arena, v.verifier, evidence)) for v in variants], _RECORD)
        self._memory = arena.memory()
        self._evidence = contents(self._memory, self._records[0]["evidence"]).ravel()
        self._rules = _padded([rule(variant.stillness, columns) for variant in variants])
        self._hints = _padded([np.ravel([(columns[n], x) for n, x in v.hints.items()]) for v in variants])
        self._plans = plans

    def judge(self, rows: Singles, first: int, scores: Singles, predictions: Singles) -> None:
        """Fill `predictions` from `rows[first]` on. Each call takes up where the last left off."""
        plans, rules, hints, records = self._plans, self._rules, self._hints, self._records
        _judge(rows, first, scores, plans, rules, hints, records, self._memory, self._evidence, predictions)


def _padded(rows: Sequence[Floats]) -> Floats:
    width = max(map(len, rows))
    return np.array([np.pad(row, (0, width - len(row))) for row in rows], np.float64)


@realtime_kernel
def _judge(
    rows: Singles,
    first: int,
    scores: Singles,
    plans: Ints,
    rules: Floats,
    hints: Floats,
    records: Records,
    memory: Singles,
    evidence: Singles,
    predictions: Singles,
) -> None:
    """scores (T, rows, lanes) as the engine gives them; predictions (at least T, variants, 3).

    One variant takes all the rows before the next, so that its weights stay in the processor's cache.
    """
    for variant in range(len(plans)):
        plan, record = plans[variant], records[variant]
        for index in range(len(scores)):
            row, prediction = first + index, predictions[index, variant]
            record.unbroken = unbroken_rows(rows, row, plan, record.unbroken)
            prediction[FIRE] = prediction[UNDER_WAY] = GATED
            if passes_gate(scores, index, plan, record.gate):
                gather(rows, row, record.unbroken, scores, index, plan, evidence)
                prediction[FIRE], prediction[UNDER_WAY] = logits(memory, record, evidence)
                _add_hints(hints[variant], rows[row], prediction)
                if prediction[FIRE] > RESTLESS and not is_still(rows, row, rules[variant]):
                    prediction[FIRE] = RESTLESS
                prediction[LENGTH] = stroke_rows(scores, index, plan)


@inlined
def _add_hints(hints: Floats, row: Singles, prediction: Singles) -> None:
    """`hints` has a column and its logits for each."""
    for at in range(0, len(hints), 2):
        hint = hints[at + 1] * row[int(hints[at])]
        if not math.isnan(hint):
            prediction[FIRE] += hint
            prediction[UNDER_WAY] += hint
