"""First assignments of frames to states, from which EM starts. Each is a matrix of posteriors, (T, N)."""

import numpy as np

from gestured.hmm.batch import Batch
from gestured.support.arrays import Floats

_SEQUENCES, _STEPS = 64, 40


def initial_posteriors(batch: Batch, states: int, ordered: bool, discrete: bool, seed: int) -> list[Floats]:
    """The starting points worth trying, since EM only climbs to the nearest optimum."""
    guess = even_split(batch, states) if ordered else clusters(batch.frames, states, seed)
    if discrete:
        # EM can never raise a probability that starts at 0.
        return [guess + np.random.default_rng(seed).uniform(0, 0.2 / states, guess.shape)]
    return [guess, change_points(batch, states)] if ordered and states <= _STEPS else [guess]


def even_split(batch: Batch, states: int) -> Floats:
    """Every sequence passes through the states in order, at a steady pace."""
    elapsed = np.arange(len(batch.frames)) - batch.edges[batch.owners] + 0.5
    posteriors: Floats = np.eye(states)[(states * elapsed / batch.lengths[batch.owners]).astype(np.int64)]
    return posteriors


def change_points(batch: Batch, states: int) -> Floats:
    """Each sequence is cut into the stretches that vary least, which finds states of very unequal length.

    A guess needs no more than a sample of the sequences, at a coarse pace. The other rows are 0.
    """
    chosen = np.unique(np.linspace(0, len(batch.lengths) - 1, _SEQUENCES).astype(np.int64))
    steps = max(states, min(_STEPS, batch.lengths.max()))
    rows = batch.edges[chosen, None] + np.outer(batch.lengths[chosen], np.arange(steps) + 0.5) // steps
    rows = rows.astype(np.int64)
    points = _standardised(batch.frames[rows.ravel()]).reshape(*rows.shape, -1)
    sums = np.concatenate([np.zeros_like(points[:, :1]), points.cumsum(axis=1)], axis=1)
    # The stretch from a up to b explains |Σ x|² / (b − a) of the sum of squares: gains[k, b, a].
    spans = np.subtract.outer(np.arange(steps + 1), np.arange(steps + 1))
    gains = np.where(spans > 0, _squared_distances(sums, sums) / np.maximum(spans, 1), -np.inf)
    best, beginnings = gains[..., 0], []
    for _ in range(states - 1):
        totals = gains + best[:, None]
        beginnings.append(totals.argmax(axis=2))
        best = np.take_along_axis(totals, beginnings[-1][..., None], axis=2)[..., 0]
    path, cuts = np.zeros_like(rows), np.full((len(rows), 1), steps)
    for beginning in reversed(beginnings):
        cuts = np.take_along_axis(beginning, cuts, axis=1)
        path += np.arange(steps) >= cuts
    posteriors = np.zeros((len(batch.frames), states))
    posteriors[rows, path] = 1.0
    return posteriors


def clusters(frames: Floats, states: int, seed: int) -> Floats:
    """A few rounds of k-means from seeds that lie far apart, with every feature given the same spread.

    scikit-learn has this, but importing it takes longer than training a gesture.
    """
    rng = np.random.default_rng(seed)
    points = _standardised(frames)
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


def _standardised(frames: Floats) -> Floats:
    spread = np.maximum(frames.std(axis=0), 1e-9 * np.abs(frames[0]) + 1e-30)
    points: Floats = (frames - frames.mean(axis=0)) / spread
    return points


def _nearest(points: Floats, centres: Floats) -> Floats:
    members: Floats = np.eye(len(centres))[_squared_distances(points, centres).argmin(axis=1)]
    return members


def _squared_distances(points: Floats, centres: Floats) -> Floats:
    lengths = np.vecdot(points, points)[..., None] + np.vecdot(centres, centres)[..., None, :]
    distances: Floats = np.maximum(lengths - 2 * points @ centres.mT, 0.0)
    return distances
