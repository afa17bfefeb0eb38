"""For each variant on each row: is this the moment to fire, and is the gesture under way?"""

import math
from collections.abc import Sequence

import numpy as np

from gestured.arrays import Floats, Ints, Singles
from gestured.jit import inlined, realtime_kernel
from gestured.model.model import Variant
from gestured.spotting.evidence import LANE, REACH, SCORE, STATES, gather

#: The last axis of a verdict. `PROGRESS` is 0 unless the stroke's beginning matches well enough.
LOGIT, PROGRESS = range(2)
GATED = -100.0
#: Standardised evidence is clipped here, so that one glitch of the tracker cannot outvote the rest.
CLIP = 5.0

_OFFSET, _INPUTS, _HIDDEN = range(3)


class Verifiers:
    """All variants' verifiers, packed for one kernel call."""

    def __init__(self, variants: Sequence[Variant], plans: Ints) -> None:
        packs = [_pack(variant) for variant in variants]
        offsets = np.cumsum([0, *map(len, packs)])
        sizes = [
            (at, *v.verifier.hidden_weights.shape[::-1]) for at, v in zip(offsets, variants, strict=False)
        ]
        self._plans = plans
        self._sizes = np.array(sizes, np.int64)
        self._weights = np.concatenate(packs).astype(np.float32)
        self._evidence = np.empty(self._sizes[:, _INPUTS].max(), np.float32)

    def judge(self, rows: Singles, first: int, scores: Singles, verdicts: Singles, floor: float) -> bool:
        """Fill `verdicts` from `rows[first]` on. True if a logit passes `floor` or a stroke is under way."""
        return _judge(
            rows, first, scores, self._plans, self._sizes, self._weights, self._evidence, verdicts, floor
        )


def _pack(variant: Variant) -> Floats:
    net = variant.verifier
    scalars = [net.gate, variant.onset, net.output_bias]
    arrays = [net.centre, 1 / net.scale, net.hidden_biases, net.output_weights, net.hidden_weights.ravel()]
    return np.concatenate([scalars, *arrays])


@realtime_kernel
def _judge(
    rows: Singles,
    first: int,
    scores: Singles,
    plans: Ints,
    sizes: Ints,
    weights: Singles,
    evidence: Singles,
    verdicts: Singles,
    floor: float,
) -> bool:
    """scores (T, rows, lanes) as the engine gives them; verdicts (at least T, variants, 2)."""
    eventful = False
    for index in range(len(scores)):
        for variant in range(len(plans)):
            plan, at = plans[variant], sizes[variant, _OFFSET]
            logit = GATED
            if scores[index, plan[SCORE], plan[LANE]] > weights[at]:
                gather(rows, first + index, scores, index, plan, evidence)
                logit = _logit(weights[at + 2 :], sizes[variant, _INPUTS], sizes[variant, _HIDDEN], evidence)
            progress = _progress(scores, index, plan, weights[at + 1])
            verdicts[index, variant, LOGIT], verdicts[index, variant, PROGRESS] = logit, progress
            eventful |= logit > floor or progress > 0
    return eventful


@inlined
def _logit(net: Singles, inputs: int, hidden: int, evidence: Singles) -> float:
    """`net` is laid out as `_pack` leaves it, from the output bias on. Missing evidence counts as average."""
    centre, gain, biases = net[1:], net[1 + inputs :], net[1 + 2 * inputs :]
    outputs, matrix = biases[hidden:], biases[2 * hidden :]
    for i in range(inputs):
        z = (evidence[i] - centre[i]) * gain[i]
        evidence[i] = 0 if math.isnan(z) else min(max(z, -CLIP), CLIP)
    logit = float(net[0])
    for unit in range(hidden):
        total, unit_weights = biases[unit], matrix[unit * inputs :]
        for i in range(inputs):
            total += unit_weights[i] * evidence[i]
        if total > 0:
            logit += outputs[unit] * total
    return logit


@inlined
def _progress(scores: Singles, index: int, plan: Ints, onset: float) -> float:
    """The expected share of the chain that lies behind the newest frame."""
    lane, states = plan[LANE], plan[STATES]
    best = -math.inf
    for state in range(states):
        best = max(best, scores[index, plan[REACH] + state, lane])
    if best < onset:
        return 0.0
    total = weighted = 0.0
    for state in range(states):
        weight = math.exp(scores[index, plan[REACH] + state, lane] - best)
        total += weight
        weighted += weight * (state + 1)
    return float(weighted / (total * states))
