"""Forward and backward on scaled probabilities: several times faster than logarithms, where it is exact.

That is wherever no product underflows, which suits symbols and overlapping states. `forward` checks it.
"""

import math

import numpy as np

from gestured.arrays import Floats, Ints
from gestured.hmm.dynamics import Dynamics
from gestured.jit import kernel

#: The smallest α, transition and emission allowed, over the largest emission, is still a normal float64.
_SMALLEST_ALPHA, _SMALLEST_MOVE, _LOG_RANGE = 1e-150, 1e-60, 100.0


def forward(dynamics: Dynamics, log_emissions: Floats, edges: Ints) -> tuple[Floats, Floats] | None:
    """The filtered posteriors (T, N) and log-likelihoods (K,), or None if they might not be exact."""
    if log_emissions.min() < -_LOG_RANGE or log_emissions.max() > _LOG_RANGE:
        return None
    alpha, log_likelihoods = np.exp(log_emissions), np.zeros(len(edges) - 1)
    exact = _forward(
        dynamics.start, dynamics.transitions, dynamics.must_finish, edges, alpha, log_likelihoods
    )
    return (alpha, log_likelihoods) if exact else None


def backward(dynamics: Dynamics, alpha: Floats, edges: Ints) -> tuple[Floats, Floats]:
    """γ (T, N), in the place of `alpha`, and the expected moves (N, N)."""
    if dynamics.must_finish:
        alpha[edges[1:] - 1] = np.isfinite(dynamics.log_end)
    moves = np.zeros_like(dynamics.transitions)
    _backward(dynamics.transitions, edges, np.empty_like(dynamics.start), alpha, moves)
    return alpha, moves * dynamics.transitions


@kernel
def _forward(
    start: Floats, transitions: Floats, must_finish: bool, edges: Ints, alpha: Floats, log_likelihoods: Floats
) -> bool:
    """Turns alpha (T, N) from emission probabilities into posteriors, and adds to log_likelihoods (K,)."""
    states = len(start)
    for i in range(states):
        for j in range(states):
            if 0.0 < transitions[i, j] < _SMALLEST_MOVE or 0.0 < start[j] < _SMALLEST_MOVE:
                return False
    for k in range(len(log_likelihoods)):
        for t in range(edges[k], edges[k + 1]):
            total = 0.0
            for j in range(states):
                arriving = start[j]
                if t > edges[k]:
                    arriving = 0.0
                    for i in range(states):
                        arriving += alpha[t - 1, i] * transitions[i, j]
                alpha[t, j] *= arriving
                total += alpha[t, j]
            log_likelihoods[k] += math.log(total)
            for j in range(states):
                alpha[t, j] /= total
                if 0.0 < alpha[t, j] < _SMALLEST_ALPHA:
                    return False
        if must_finish:
            if alpha[edges[k + 1] - 1, -1] == 0.0:
                return False
            log_likelihoods[k] += math.log(alpha[edges[k + 1] - 1, -1])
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
