"""The per-frame terms of Gaussian states, whatever moves their means.

θ moves a state's whitened mean only within some M of the D dimensions. A rotation puts those first: they are
u, and the rest are summed into c once, when the frame arrives. Nothing large is ever subtracted from
something large, which is what makes float32 enough.
"""

import math

import numpy as np

from gestured.engine.blocks import Record, Records, in_lanes
from gestured.engine.grids import one_lane, view
from gestured.engine.lanes import WIDTH, maximum, minimum, splat
from gestured.engine.logarithms import BITS_PER_NAT, log2_add
from gestured.engine.track import Track
from gestured.engine.window import newest_slot, read_frame
from gestured.errors import InputError
from gestured.hmm.linear import LinearGaussian
from gestured.jit import inlined
from gestured.support.arrays import Floats, Singles

# In standard deviations, roughly. Capping the distance keeps sums over a window finite.
_FARTHEST = 1e9
# Below any real density. Unlike IMPOSSIBLE, it can be subtracted without making a ruled-out path possible.
_NO_COMPONENT = -1e4 * _FARTHEST**2
_CONSTANT, _IS_BACKGROUND, _MEANS = range(3)


def frame_table(
    track: Track, means: Floats, covariances: Floats, directions: Floats
) -> tuple[Floats, Floats]:
    """The table that `observe` reads, and each direction as it appears in u.

    `directions` (N, D, H) spans the ways in which the `means` (N, D) can move; it returns as (N, M, H). The
    table has a lane for each state and then each background component. Its entries are the log of the
    normalising constant, whether it is background, the mean, and the whitening matrix less its zeros.
    """
    background, weights = track.background.emissions, track.background.weights
    if not isinstance(background, LinearGaussian):
        raise InputError("A chain with Gaussian states needs a Gaussian background.")
    states, features, spanned = directions.shape
    terms = min(features, spanned)
    factors = np.linalg.cholesky(np.concatenate([covariances, background.covariances]))
    whitening = np.linalg.inv(factors) * math.sqrt(BITS_PER_NAT / 2)
    rotation, seen = np.linalg.qr(whitening[:states] @ directions, mode="complete")
    whitening[:states] = rotation.mT @ whitening[:states]
    # Only the length of the remaining rows' product matters, so a second rotation makes them triangular.
    whitening[:, terms:] = np.linalg.qr(whitening[:, terms:], mode="r")
    needed = np.triu(np.ones((features, features), bool), -terms)

    constants = -np.log2(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)  # 2π cancels in the ratio
    constants[states:] += np.log2(np.maximum(weights, np.finfo(float).tiny))
    is_background = np.arange(len(constants)) >= states
    all_means = np.concatenate([means, background.means])
    table = np.column_stack([constants, is_background, all_means, whitening[:, needed]])
    return in_lanes(table), seen[:, :terms]


@inlined
def observe(memory: Singles, block: Record, tracks: Records, features: Singles, row: int) -> None:
    """Put the terms of `features[row]` in the ring."""
    ring, components = view(memory, block.ring), view(memory, block.components)
    phase, slot = newest_slot(block)
    for j in range(block.states):
        ring[phase, j, 0, slot] = 0.0
    for k in range(components.shape[0]):
        components[k] = _NO_COMPONENT
    for lane in range(block.lanes):
        track = tracks[block.first_track + lane]
        for chunk in range(view(memory, track.table).shape[0]):
            if read_frame(memory, block, track, lane, features, row):
                _whiten(memory, block, track, chunk)
                _deal(memory, block, track, chunk, lane, phase, slot)
    background = components[0]
    for k in range(1, components.shape[0]):
        background, _ = log2_add(background, components[k])
    for j in range(block.states):
        ring[phase, j, 0, slot] = ring[phase, j, 0, slot] - background


@inlined
def _whiten(memory: Singles, block: Record, track: Record, chunk: int) -> None:
    """From `block.frame`, which it uses up, to `block.frame_terms` of sixteen states or components."""
    table, frame, terms = (
        view(memory, track.table),
        view(memory, block.frame),
        view(memory, block.frame_terms),
    )
    features, kept = track.features, track.terms
    for i in range(features):
        frame[i] = frame[i] - table[chunk, _MEANS + i]
    entry, distance = _MEANS + features, splat(0.0)
    for m in range(features):
        z = splat(0.0)
        for i in range(m - kept if m > kept else 0, features):
            z += table[chunk, entry] * frame[i]
            entry += 1
        if m < kept:
            terms[1 + m] = z = minimum(maximum(z, -_FARTHEST), _FARTHEST)
            z *= table[chunk, _IS_BACKGROUND]
        distance += z * z
    terms[0] = table[chunk, _CONSTANT] - minimum(distance, _FARTHEST**2)


@inlined
def _deal(
    memory: Singles, block: Record, track: Record, chunk: int, lane: int, phase: int, slot: int
) -> None:
    """Transpose `block.frame_terms`, which has a lane for each state, into the track's own lane."""
    ring, components = (
        one_lane(view(memory, block.ring), lane),
        one_lane(view(memory, block.components), lane),
    )
    terms, states, first = view(memory, block.frame_terms), track.states, chunk * WIDTH
    for m in range(1 + track.terms):
        for j in range(first, min(first + WIDTH, states)):
            ring[phase, j, m, slot] = one_lane(terms, j - first)[m]
    for unit in range(max(first, states), min(first + WIDTH, states + track.components)):
        components[unit - states] = one_lane(terms, unit - first)[0]
