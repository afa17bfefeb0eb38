"""Linear Gaussian chains: φ_j(θ) = weights_j θ, with `weights` of shape (N, M, d)."""

from gestured.engine.ascent import ascend
from gestured.engine.blocks import Record, Records, Tables, centre_and_half_range
from gestured.engine.gaussian import frame_table, observe
from gestured.engine.grids import view
from gestured.engine.lanes import splat
from gestured.engine.track import Track
from gestured.engine.window import expect, next_row, report
from gestured.hmm.linear import LinearGaussian
from gestured.jit import inlined, realtime_kernel
from gestured.support.arrays import Singles


def tabulate(track: Track, emissions: LinearGaussian) -> Tables:
    centre, half_range = centre_and_half_range(track)
    table, weights = frame_table(
        track, emissions.mean(centre), emissions.covariances, emissions.slopes * half_range
    )
    return Tables(table, weights, terms=weights.shape[1], components=len(track.background.weights))


@realtime_kernel
def push(memory: Singles, blocks: Records, tracks: Records, features: Singles, scores: Singles) -> None:
    """Score `features` (T, F) into these blocks' lanes of `scores` (T, rows, lanes)."""
    for block in blocks:
        for row in range(len(features)):
            next_row(memory, block)
            observe(memory, block, tracks, features, row)
            for _ in range(block.steps if block.parameters else 1):
                _place_means(memory, block)
                expect(memory, block)
                ascend(memory, block, view(memory, block.weights))
            report(memory, block, scores, row)


@inlined
def _place_means(memory: Singles, block: Record) -> None:
    weights, theta, means = view(memory, block.weights), view(memory, block.theta), view(memory, block.means)
    for j in range(block.states):
        for m in range(block.terms):
            mean = splat(0.0)
            for k in range(block.parameters):
                mean += weights[j, m, k] * theta[k]
            means[j, m] = mean
