"""Running a verifier's network, with a hidden unit to each lane.

The hidden layer is nearly all of the work, and is done in fixed point. That moves a logit by under 0.002.
"""

import numpy as np

from gestured.engine.blocks import Record, in_lanes
from gestured.engine.grids import PLACE, Arena, view
from gestured.engine.lanes import WIDTH, Lanes, lane_sum, maximum, minimum, splat, where
from gestured.engine.pairs import LARGEST, LARGEST_SUM, add_products, as_floats, paired, round_to_pairs
from gestured.jit import inlined
from gestured.model.model import Verifier
from gestured.support.arrays import Singles

#: Standardised evidence is clipped here, so that one glitch of the tracker cannot outvote the rest.
CLIP = 5.0
_STEPS_PER_SD = LARGEST // CLIP
#: This many pairs of inputs are summed as integers, in one turn of the inner loop.
_TURN = 4

NETWORK_FIELDS = [
    ("output_biases", np.float32, 2),
    ("scaling", PLACE),  # (chunks of inputs, 2): the centre and the gain
    ("weights", PLACE),  # (chunks of units, pairs of inputs)
    ("units", PLACE),  # (chunks of units, 4): what a step of the sum is worth, the bias, the output weights
    ("evidence", PLACE),  # (chunks of inputs,), which all networks share
]


def _in_whole_pairs(inputs: int) -> int:
    """Inputs are rounded two vectors at a time, so their count is padded to that."""
    return inputs + -inputs % (2 * WIDTH)


def room_for_evidence(arena: Arena, inputs: int) -> tuple[int, ...]:
    return arena.zeros(_in_whole_pairs(inputs) // WIDTH)


def pack(arena: Arena, net: Verifier, evidence: tuple[int, ...]) -> tuple[object, ...]:
    """The values of `NETWORK_FIELDS`."""
    inputs = net.centre.size
    scaling = np.zeros((_in_whole_pairs(inputs), 2))
    scaling[:inputs] = np.column_stack([net.centre, _STEPS_PER_SD / net.scale])
    weights = np.pad(net.hidden_weights, [(0, 0), (0, -inputs % (2 * _TURN))])
    # Each unit's steps are as fine as they can be, with no weight or sum too large even when rounded up.
    sizes = np.abs(weights).reshape(len(weights), -1, 2 * _TURN)
    sums = sizes.sum(axis=2, keepdims=True) / (LARGEST_SUM / LARGEST - _TURN)
    step = np.maximum(sizes / LARGEST, sums).max(axis=(1, 2), initial=1e-20)
    units = np.column_stack([step / _STEPS_PER_SD, net.hidden_biases, net.output_weights.T])
    steps = paired(in_lanes(weights / step[:, None]))
    return (
        net.output_biases,
        arena.add(in_lanes(scaling)),
        arena.add(steps),
        arena.add(in_lanes(units)),
        evidence,
    )


@inlined
def logits(memory: Singles, net: Record, evidence: Singles) -> tuple[float, float]:
    """`evidence` is the memory of `net.evidence`, and is used up."""
    scaling, chunks = view(memory, net.scaling), view(memory, net.evidence)
    for at in range(scaling.shape[0] // 2):
        low = _standardised(chunks[2 * at], scaling[2 * at, 0], scaling[2 * at, 1])
        high = _standardised(chunks[2 * at + 1], scaling[2 * at + 1, 0], scaling[2 * at + 1, 1])
        chunks[at] = round_to_pairs(low, high)
    weights, units = view(memory, net.weights), view(memory, net.units)
    first = second = splat(0.0)
    for chunk in range(units.shape[0]):
        total = splat(0.0)
        for turn in range(weights.shape[1] // _TURN):
            pair = _TURN * turn
            sums = add_products(splat(0.0), weights[chunk, pair], evidence[pair])
            sums = add_products(sums, weights[chunk, pair + 1], evidence[pair + 1])
            sums = add_products(sums, weights[chunk, pair + 2], evidence[pair + 2])
            total += as_floats(add_products(sums, weights[chunk, pair + 3], evidence[pair + 3]))
        active = maximum(total * units[chunk, 0] + units[chunk, 1], 0.0)
        first += units[chunk, 2] * active
        second += units[chunk, 3] * active
    return net.output_biases[0] + lane_sum(first), net.output_biases[1] + lane_sum(second)


@inlined
def _standardised(values: Lanes, centre: Lanes, gain: Lanes) -> Lanes:
    """Missing evidence counts as average."""
    z, limit = (values - centre) * gain, CLIP * _STEPS_PER_SD
    return where(abs(z) > 0.0, minimum(maximum(z, -limit), limit), 0.0)
