"""Conditioning a Gaussian on frames in which some values are missing.

With precision P and observed residuals r_o, the missing residuals have covariance C = P_mm⁻¹ and mean
−C P_mo r_o. The density of the observed is that of the frame so completed, divided by the peak of N(0, C).
"""

import math
from typing import NamedTuple

import numpy as np

from gestured.hmm.batch import Batch
from gestured.jit import inlined, kernel
from gestured.support.arrays import Floats, Ints


class Conditional(NamedTuple):
    """For one state, the distribution of what is missing in the G frames that have gaps."""

    #: (G, D): each frame less the state's mean, with what is expected in its gaps.
    residuals: Floats
    #: (G,): the log of the peak density of what is missing.
    log_peaks: Floats
    #: (K, D, D): Σ γ C over each sequence, which is 0 in the rows and columns that are never missing.
    covariances: Floats


def condition(batch: Batch, rows: Ints, means: Floats, whitener: Floats, weights: Floats) -> Conditional:
    """For the frames `rows` (G,), from one state's `means` (K, D), whitener (D, D) and γ (G,)."""
    features, owners = len(whitener), batch.owners[rows]
    found = Conditional(
        batch.frames[rows] - means[owners], np.empty(len(rows)), np.zeros((len(means), features, features))
    )
    work = np.empty((features + 1, features)), np.full(features, -1)
    _condition(whitener.T @ whitener, owners, np.ascontiguousarray(weights), *work, *found)
    return found


@kernel
def _condition(
    precision: Floats,
    owners: Ints,
    weights: Floats,
    work: Floats,
    absent: Ints,
    residuals: Floats,
    log_peaks: Floats,
    covariances: Floats,
) -> None:
    """Fills the NaN of residuals (G, D) and log_peaks (G,), and adds to covariances (K, D, D).

    work (D + 1, D) holds C and P_mo r_o, and absent (D,) the missing columns. C is reused while those repeat.
    """
    features = len(precision)
    pull, size, log_peak = work[features], 0, 0.0
    for g in range(len(residuals)):
        count, is_same = 0, True
        for a in range(features):
            if math.isnan(residuals[g, a]):
                is_same = is_same and absent[count] == a
                absent[count], residuals[g, a] = a, 0.0
                count += 1
        if not is_same or count != size:
            size = count
            for a in range(size):
                for b in range(size):
                    work[a, b] = precision[absent[a], absent[b]]
            log_peak = 0.5 * (_invert(work, size) - size * math.log(2 * math.pi))
        for a in range(size):
            pull[a] = 0.0
            for b in range(features):
                pull[a] += precision[absent[a], b] * residuals[g, b]
        for a in range(size):
            for b in range(size):
                residuals[g, absent[a]] -= work[a, b] * pull[b]
                covariances[owners[g], absent[a], absent[b]] += weights[g] * work[a, b]
        log_peaks[g] = log_peak


@inlined
def _invert(matrix: Floats, size: int) -> float:
    """Gauss–Jordan in place, on a positive definite top left corner. Returns its log-determinant before."""
    log_determinant = 0.0
    for p in range(size):
        pivot = matrix[p, p]
        log_determinant += math.log(pivot)
        matrix[p, p] = 1.0
        for b in range(size):
            matrix[p, b] /= pivot
        for a in range(size):
            if a != p:
                factor, matrix[a, p] = matrix[a, p], 0.0
                for b in range(size):
                    matrix[a, b] -= factor * matrix[p, b]
    return log_determinant
