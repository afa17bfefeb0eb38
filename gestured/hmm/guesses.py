"""First assignments of frames to states, from which EM starts. Each is a matrix of posteriors, (T, N)."""

import numpy as np

from gestured.arrays import Floats
from gestured.hmm.batch import Batch


def even_split(batch: Batch, states: int) -> Floats:
    """Every sequence passes through the states in order, at a steady pace."""
    elapsed = np.arange(len(batch.frames)) - batch.edges[batch.owners] + 0.5
    posteriors: Floats = np.eye(states)[(states * elapsed / batch.lengths[batch.owners]).astype(np.int64)]
    return posteriors


def clusters(frames: Floats, states: int, seed: int) -> Floats:
    """A few rounds of k-means from seeds that lie far apart, with every feature given the same spread.

    scikit-learn has this, but importing it takes longer than training a gesture.
    """
    rng = np.random.default_rng(seed)
    points = (frames - frames.mean(axis=0)) / np.maximum(
        frames.std(axis=0), 1e-12 * np.abs(frames[0]) + 1e-30
    )
    sample = points[rng.permutation(len(points))[:2000]]
    centres = sample[:1]
    while len(centres) < states:
        gaps = _squared_distances(sample, centres).min(axis=1) + 1e-12
        candidates = sample[rng.choice(len(sample), 4, p=gaps / gaps.sum())]
        remaining = np.minimum(gaps[:, None], _squared_distances(sample, candidates)).sum(axis=0)
        centres = np.vstack([centres, candidates[remaining.argmin()]])
    for _ in range(5):
        members = _nearest(sample, centres)
        centres = (members.T @ sample + centres) / (members.sum(axis=0)[:, None] + 1)
    return _nearest(points, centres)


def _nearest(points: Floats, centres: Floats) -> Floats:
    members: Floats = np.eye(len(centres))[_squared_distances(points, centres).argmin(axis=1)]
    return members


def _squared_distances(points: Floats, centres: Floats) -> Floats:
    lengths = np.einsum("ta,ta->t", points, points)[:, None] + np.square(centres).sum(axis=1)
    distances: Floats = np.maximum(lengths - 2 * points @ centres.T, 0.0)
    return distances
