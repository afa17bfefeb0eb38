"""Small conversions between counts, probabilities and their logarithms."""

import numpy as np
from numpy.typing import NDArray

from gestured.support.arrays import Floats


def log(probabilities: Floats) -> Floats:
    """The logarithm, with the impossible at −inf."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def logistic(logits: NDArray[np.floating] | float) -> Floats:
    """1 / (1 + e⁻ˣ), by way of tanh, which cannot overflow. SciPy has it, but is slow to import."""
    probabilities: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return probabilities


def normalised(counts: Floats, otherwise: Floats | float = 1.0) -> Floats:
    """Rows that sum to 1. A row with no counts follows `otherwise`."""
    sums = counts.sum(axis=-1, keepdims=True)
    shares: Floats = counts / sums if sums.all() else normalised(np.where(sums > 0, counts, otherwise))
    return shares


def softmax(logs: Floats) -> tuple[Floats, Floats]:
    """The rows of exp(`logs`) normalised, and the logarithms of their sums. An impossible row is all 0."""
    top = np.maximum(logs.max(axis=-1, keepdims=True), np.finfo(np.float64).min)
    weights = np.exp(logs - top)
    sums = weights.sum(axis=-1, keepdims=True)
    return weights / np.maximum(sums, 1.0), (log(sums) + top)[..., 0]
