"""For each variant on each row: is this the moment to fire, and is a stroke under way?"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from gestured.arrays import Floats, Ints, Singles
from gestured.jit import inlined, realtime_kernel
from gestured.model.model import Variant
from gestured.spotting.evidence import gather, passes_gate, stroke_rows
from gestured.spotting.stillness import is_still, rule

#: The last axis of a verdict: two logits, and the length in rows of the stroke that they are about.
FIRE, UNDER_WAY, LENGTH = range(3)
#: The logits of a row that does not pass the gate.
GATED = -100.0
#: The most that the logit of a held gesture can be while the hands still move: too low at any sensitivity.
RESTLESS = -5.0
#: Standardised evidence is clipped here, so that one glitch of the tracker cannot outvote the rest.
CLIP = 5.0

_OFFSET, _INPUTS, _HIDDEN = range(3)


def probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


class Verifiers:
    """All variants' verifiers, packed for one kernel call."""

    def __init__(self, variants: Sequence[Variant], plans: Ints, columns: Mapping[str, int]) -> None:
        packs = [_pack(variant) for variant in variants]
        offsets = np.cumsum([0, *map(len, packs)])
        sizes = [
            (at, *v.verifier.hidden_weights.shape[::-1]) for at, v in zip(offsets, variants, strict=False)
        ]
        self._rules = _padded([rule(variant.stillness, columns) for variant in variants])
        self._hints = _padded([np.ravel([(columns[n], x) for n, x in v.hints.items()]) for v in variants])
        self._plans = plans
        self._sizes = np.array(sizes, np.int64)
        self._weights = np.concatenate(packs, dtype=np.float32)
        self._evidence = np.empty(self._sizes[:, _INPUTS].max(), np.float32)

    def judge(self, rows: Singles, first: int, scores: Singles, verdicts: Singles) -> None:
        """Fill `verdicts` from `rows[first]` on."""
        _judge(
            rows,
            first,
            scores,
            self._plans,
            self._rules,
            self._hints,
            self._sizes,
            self._weights,
            self._evidence,
            verdicts,
        )


def _padded(rows: Sequence[Floats]) -> Floats:
    width = max(map(len, rows))
    return np.array([np.pad(row, (0, width - len(row))) for row in rows], np.float64)


def _pack(variant: Variant) -> Floats:
    net = variant.verifier
    arrays = [net.output_biases, net.centre, 1 / net.scale, net.hidden_biases, net.output_weights]
    return np.concatenate([[variant.gate], *arrays, net.hidden_weights], axis=None)


@realtime_kernel
def _judge(
    rows: Singles,
    first: int,
    scores: Singles,
    plans: Ints,
    rules: Floats,
    hints: Floats,
    sizes: Ints,
    weights: Singles,
    evidence: Singles,
    verdicts: Singles,
) -> None:
    """scores (T, rows, lanes) as the engine gives them; verdicts (at least T, variants, 3)."""
    for index in range(len(scores)):
        for variant in range(len(plans)):
            plan, at, verdict = plans[variant], sizes[variant, _OFFSET], verdicts[index, variant]
            verdict[FIRE] = verdict[UNDER_WAY] = GATED
            if passes_gate(scores, index, plan, weights[at]):
                gather(rows, first + index, scores, index, plan, evidence)
                inputs, hidden = sizes[variant, _INPUTS], sizes[variant, _HIDDEN]
                _network(weights[at + 1 :], inputs, hidden, evidence, verdict)
                _add_hints(hints[variant], rows[first + index], verdict)
                if verdict[FIRE] > RESTLESS and not is_still(rows, first + index, rules[variant]):
                    verdict[FIRE] = RESTLESS
                verdict[LENGTH] = stroke_rows(scores, index, plan)


@inlined
def _network(net: Singles, inputs: int, hidden: int, evidence: Singles, verdict: Singles) -> None:
    """`net` is laid out as `_pack` leaves it, after the gate. Missing evidence counts as average."""
    centre, gain, biases = net[2:], net[2 + inputs :], net[2 + 2 * inputs :]
    outputs, matrix = biases[hidden:], biases[3 * hidden :]
    for i in range(inputs):
        z = (evidence[i] - centre[i]) * gain[i]
        evidence[i] = 0 if math.isnan(z) else min(max(z, -CLIP), CLIP)
    fire, under_way = net[0], net[1]
    for unit in range(hidden):
        total, unit_weights = biases[unit], matrix[unit * inputs :]
        for i in range(inputs):
            total += unit_weights[i] * evidence[i]
        if total > 0:
            fire += outputs[unit] * total
            under_way += outputs[hidden + unit] * total
    verdict[FIRE], verdict[UNDER_WAY] = fire, under_way


@inlined
def _add_hints(hints: Floats, row: Singles, verdict: Singles) -> None:
    """`hints` has a column and its logits for each."""
    for at in range(0, len(hints), 2):
        logits = hints[at + 1] * row[int(hints[at])]
        if not math.isnan(logits):
            verdict[FIRE] += logits
            verdict[UNDER_WAY] += logits
