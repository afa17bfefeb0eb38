"""Forward and backward on scaled probabilities: several times faster than logarithms, where it is exact.

That is wherever no product underflows, which suits symbols and overlapping states. `forward` checks it.
"""

import math

import numpy as np

from gestured.hmm.dynamics import Dynamics
from gestured.hmm.evidence import Evidence
from gestured.jit import kernel
from gestured.support.arrays import Floats, Ints

#: Within these limits on α, transitions and log emissions, no product falls below the normal float64s.
_SMALLEST_ALPHA, _SMALLEST_MOVE, _LOG_RANGE = 1e-150, 1e-60, 100.0
#: Scales are multiplied up to this size, or down to its inverse, before a logarithm is taken of them.
_LARGEST_PRODUCT = 1e40


def forward(dynamics: Dynamics, evidence: Evidence, edges: Ints, alpha: Floats) -> Floats | None:
    """The log-likelihoods (K,), or None if they might not be exact.

    It fills `alpha` (T, N) with the filtered posteriors. If those are not needed, (2, N) will do.
    """
    if evidence.logs.min() < -_LOG_RANGE or evidence.logs.max() > _LOG_RANGE:
        return None
    moves = dynamics.start, dynamics.arrivals, dynamics.must_finish
    log_likelihoods = np.zeros(len(edges) - 1)
    is_exact = _forward(*moves, np.exp(evidence.logs), evidence.symbols, edges, alpha, log_likelihoods)
    return log_likelihoods if is_exact else None


def backward(dynamics: Dynamics, alpha: Floats, edges: Ints) -> tuple[Floats, Floats]:
    """γ (T, N), in the place of `alpha`, and the expected moves (N, N)."""
    if dynamics.must_finish:
        alpha[edges[1:] - 1] = np.isfinite(dynamics.log_end)
    moves = np.zeros_like(dynamics.transitions)
    _backward(dynamics.transitions, edges, np.empty_like(dynamics.start), alpha, moves)
    return alpha, moves * dynamics.transitions


@kernel
def _forward(
    start: Floats,
    arrivals: Floats,
    must_finish: bool,
    emissions: Floats,
    symbols: Ints,
    edges: Ints,
    alpha: Floats,
    log_likelihoods: Floats,
) -> bool:
    """emissions and symbols are an `Evidence`, as probabilities. Adds to log_likelihoods (K,)."""
    states = len(start)
    for i in range(states):
        for j in range(states):
            if 0.0 < arrivals[j, i] < _SMALLEST_MOVE or 0.0 < start[j] < _SMALLEST_MOVE:
                return False
    now = -1
    for k in range(len(log_likelihoods)):
        product = 1.0
        for t in range(edges[k], edges[k + 1]):
            before, now = now, now + 1 if now + 1 < len(alpha) else 0
            row, total = symbols[t] if len(symbols) else t, 0.0
            for j in range(states):
                arriving = start[j]
                if t > edges[k]:
                    arriving = 0.0
                    for i in range(states):
                        arriving += alpha[before, i] * arrivals[j, i]
                alpha[now, j] = arriving * emissions[row, j]
                total += alpha[now, j]
            for j in range(states):
                alpha[now, j] /= total
                if 0.0 < alpha[now, j] < _SMALLEST_ALPHA:
                    return False
            product *= total
            if not 1 / _LARGEST_PRODUCT < product < _LARGEST_PRODUCT:
                log_likelihoods[k] += math.log(product)
                product = 1.0
        if must_finish and alpha[now, -1] == 0.0:
            return False
        log_likelihoods[k] += math.log(product * (alpha[now, -1] if must_finish else 1.0))
    return True


@kernel
def _backward(transitions: Floats, edges: Ints, gains: Floats, alpha: Floats, moves: Floats) -> None:
    """Turns alpha (T, N) into γ, given each sequence's last row. Adds moves / transitions to moves (N, N)."""
    states = len(gains)
    for k in range(len(edges) - 1):
        for t in range(edges[k + 1] - 1, edges[k], -1):
            for j in range(states):
                arriving = 0.0
                for i in range(states):
                    arriving += alpha[t - 1, i] * transitions[i, j]
                gains[j] = alpha[t, j] / arriving if arriving > 0.0 else 0.0
            for i in range(states):
                filtered, leaving = alpha[t - 1, i], 0.0
                for j in range(states):
                    leaving += transitions[i, j] * gains[j]
                    moves[i, j] += filtered * gains[j]
                alpha[t - 1, i] = filtered * leaving
