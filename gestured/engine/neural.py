"""Neural Gaussian chains: φ_j(θ) = Σ_h output_jh (σ(input_jh · θ + bias_jh) − σ(bias_jh)).

`weights` has shape (N, H, 3, ·), and holds for each hidden unit its `_OFFSETS`, `_INPUT` and `_OUTPUT` rows.
"""

import numpy as np

from gestured.engine.ascent import ascend
from gestured.engine.blocks import Record, Records, Tables, centre_and_half_range
from gestured.engine.gaussian import frame_table, observe
from gestured.engine.grids import Grid, view
from gestured.engine.lanes import Lanes, any_lane, minimum, splat, where
from gestured.engine.logarithms import BITS_PER_NAT, exp2
from gestured.engine.track import Track
from gestured.engine.window import expect, next_row, report
from gestured.hmm.neural import NeuralGaussian
from gestured.hmm.probability import logistic
from gestured.jit import inlined, realtime_kernel
from gestured.support.arrays import Singles

_HALVINGS = 4
RESTART_FRAMES = 8
CATCH_UP_STEPS = 3  # Extra steps on the row after a restart, in case a gesture ends on that very row.
_OFFSETS, _INPUT, _OUTPUT = range(3)
_ROUNDING_BITS = 1e-3  # A step that loses less than this has converged, and is not worth halving.


def tabulate(track: Track, emissions: NeuralGaussian) -> Tables:
    centre, half_range = centre_and_half_range(track)
    table, outputs = frame_table(
        track, emissions.mean(centre), emissions.covariances, emissions.output_weights
    )
    states, terms, hidden = outputs.shape
    biases = emissions.input_biases + emissions.input_weights @ centre
    weights = np.zeros((states, hidden, 3, max(2, len(centre), terms)))
    # Inputs are negated and in bits, so that σ = 1 / (1 + 2^input).
    weights[:, :, _OFFSETS, :2] = np.dstack([-BITS_PER_NAT * biases, logistic(biases)])
    weights[:, :, _INPUT, : len(centre)] = -BITS_PER_NAT * emissions.input_weights * half_range
    weights[:, :, _OUTPUT, :terms] = outputs.mT
    return Tables(table, weights, terms, components=len(track.background.weights), units=hidden)


@realtime_kernel
def push(memory: Singles, blocks: Records, tracks: Records, features: Singles, scores: Singles) -> None:
    """Score `features` (T, F) into these blocks' lanes of `scores` (T, rows, lanes)."""
    for block in blocks:
        for row in range(len(features)):
            steps = block.steps + (CATCH_UP_STEPS if _is_restart_due(block) else 0)
            next_row(memory, block)
            observe(memory, block, tracks, features, row)
            for _ in range(steps):
                _place_means(memory, block, view(memory, block.means))
                _place_slopes(memory, block)
                expect(memory, block)
                _ascend_until_it_helps(memory, block)
            report(memory, block, scores, row)
            if _is_restart_due(block):
                _restart_if_losing(memory, block)


@inlined
def _is_restart_due(block: Record) -> bool:
    return bool(block.rows_seen % (RESTART_FRAMES * block.stride) == 0)


@inlined
def _restart_if_losing(memory: Singles, block: Record) -> None:
    """A network's likelihood has local maxima in θ, and a resting arm can leave θ in one for good."""
    theta, score = view(memory, block.theta), view(memory, block.score)[0]
    for k in range(block.parameters):
        theta[k] = where(score < 0.0, 0.0, theta[k])


@inlined
def _place_means(memory: Singles, block: Record, means: Grid[Lanes]) -> None:
    """Run the networks at `block.theta`, leaving their activations in `block.units`."""
    weights, theta, units = view(memory, block.weights), view(memory, block.theta), view(memory, block.units)
    states, hidden, terms, d = block.states, weights.shape[1], block.terms, block.parameters
    for j in range(states):
        for h in range(hidden):
            total = weights[j, h, _OFFSETS, 0]
            for k in range(d):
                total += weights[j, h, _INPUT, k] * theta[k]
            units[j, h] = 1.0 / (1.0 + exp2(minimum(total, 30.0)))
    for j in range(states):
        for m in range(terms):
            total = splat(0.0)
            for h in range(hidden):
                total += weights[j, h, _OUTPUT, m] * (units[j, h] - weights[j, h, _OFFSETS, 1])
            means[j, m] = total


@inlined
def _place_slopes(memory: Singles, block: Record) -> None:
    """From `block.units`, which it uses up, to `block.slopes`."""
    weights, units, slopes = (
        view(memory, block.weights),
        view(memory, block.units),
        view(memory, block.slopes),
    )
    hidden, terms, d = weights.shape[1], block.terms, block.parameters
    for j in range(block.states):
        for h in range(hidden):
            units[j, h] = units[j, h] * (units[j, h] - 1.0) * (1 / BITS_PER_NAT)
        for m in range(terms):
            for k in range(d):
                total = splat(0.0)
                for h in range(hidden):
                    total += weights[j, h, _OUTPUT, m] * weights[j, h, _INPUT, k] * units[j, h]
                slopes[j, m, k] = total


@inlined
def _ascend_until_it_helps(memory: Singles, block: Record) -> None:
    """A Gauss–Newton step, halved in each lane where it lowers Σ γ log b, and at last given up."""
    theta, origin = view(memory, block.theta), view(memory, block.origin)
    for k in range(block.parameters):
        origin[k] = theta[k]
    ascend(memory, block, view(memory, block.slopes))
    for halvings in range(_HALVINGS + 1):
        worse = _gain(memory, block) < -_ROUNDING_BITS
        if not any_lane(worse):
            break
        share = 0.5 if halvings < _HALVINGS else 0.0
        for k in range(block.parameters):
            theta[k] = where(worse, origin[k] + share * (theta[k] - origin[k]), theta[k])


@inlined
def _gain(memory: Singles, block: Record) -> Lanes:
    """How much larger Σ γ log b is at `block.theta` than it was at `block.means`."""
    means, trial = view(memory, block.means), view(memory, block.trial)
    occupancy, pull = view(memory, block.occupancy), view(memory, block.pull)
    _place_means(memory, block, trial)
    gain = splat(0.0)
    for j in range(block.states):
        for m in range(block.terms):
            moved = trial[j, m] - means[j, m]
            gain += moved * (2.0 * pull[j, m] - occupancy[j] * moved)
    return gain
