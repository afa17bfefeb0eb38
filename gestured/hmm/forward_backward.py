"""The forward and backward passes, over any number of sequences in one call.

α is kept as a logarithm, because scaled probabilities lose a state that falls e⁻⁷⁰⁰ behind, and in a
left-to-right chain that state may be the only way to the end.
"""

import math
from typing import NamedTuple

import numpy as np

from gestured.hmm import scaled
from gestured.hmm.dynamics import Dynamics
from gestured.hmm.evidence import Evidence
from gestured.hmm.probability import softmax
from gestured.jit import inlined, kernel
from gestured.support.arrays import Floats, Ints

#: A posterior this small is dropped, which saves its exponentials and keeps denormals out.
_NEGLIGIBLE, _LOG_NEGLIGIBLE = 1e-30, -70.0
#: The quick sum over predecessors skips states whose log α is `_LOG_LEFT_OUT` below the best. A sum above
#: `_SMALLEST_EXACT` is exact in spite of that, and a smaller one is worked out again in logarithms.
_LOG_LEFT_OUT, _SMALLEST_EXACT = -300.0, 1e-110


class Forward(NamedTuple):
    #: log p(state, frames so far), (T, N), less a constant in each row. −inf once the frames are impossible.
    log_alpha: Floats
    #: The posterior of each sequence's last frame, (K, N).
    last: Floats
    #: (K,), and −inf for a sequence that no path can produce.
    log_likelihoods: Floats


class Expectations(NamedTuple):
    log_likelihoods: Floats
    #: γ (T, N). All 0 for a sequence that no path can produce.
    posteriors: Floats
    #: The expected number of moves from each state to each, (N, N), over all sequences.
    moves: Floats


def forward(dynamics: Dynamics, evidence: Evidence, edges: Ints) -> Forward:
    """The evidence is of K sequences, which `edges` (K + 1,) delimits."""
    log_emissions = evidence.by_frame()
    log_alpha, shifts = np.empty_like(log_emissions), np.zeros(len(edges) - 1)
    logs = dynamics.log_start, dynamics.log_arrivals
    work = np.empty(len(dynamics.start))
    _forward(*logs, dynamics.transitions, log_emissions, edges, work, log_alpha, shifts)
    last, log_sums = softmax(log_alpha[edges[1:] - 1] + dynamics.log_end)
    return Forward(log_alpha, last, shifts + log_sums)


def backward(dynamics: Dynamics, log_alpha: Floats, last: Floats, edges: Ints) -> tuple[Floats, Floats]:
    """Carry each sequence's `last` posterior back to its first frame. Returns γ and the expected moves."""
    posteriors, moves = np.zeros_like(log_alpha), np.zeros_like(dynamics.transitions)
    posteriors[edges[1:] - 1] = last
    _backward(dynamics.log_arrivals, log_alpha, edges, np.empty(len(moves)), posteriors, moves)
    return posteriors, moves


def likelihoods(dynamics: Dynamics, evidence: Evidence, edges: Ints) -> Floats:
    """Each sequence's log-likelihood, (K,)."""
    quick = scaled.forward(dynamics, evidence, edges, np.empty((2, len(dynamics.start))))
    return forward(dynamics, evidence, edges).log_likelihoods if quick is None else quick


def expectations(dynamics: Dynamics, evidence: Evidence, edges: Ints) -> Expectations:
    """The E step."""
    alpha = np.empty((evidence.frames, len(dynamics.start)))
    if (quick := scaled.forward(dynamics, evidence, edges, alpha)) is not None:
        return Expectations(quick, *scaled.backward(dynamics, alpha, edges))
    log_alpha, last, log_likelihoods = forward(dynamics, evidence, edges)
    return Expectations(log_likelihoods, *backward(dynamics, log_alpha, last, edges))


@inlined
def predecessors(
    log_arrivals: Floats, log_alpha: Floats, j: int, t: int, weights: Floats
) -> tuple[float, float]:
    """Fill weights (N,) in proportion to p(state at t | state j at t + 1, frames up to t).

    Returns the logarithm of their scale, and their sum.
    """
    top = -math.inf
    for i in range(len(weights)):
        weights[i] = log_alpha[t, i] + log_arrivals[j, i]
        top = max(top, weights[i])
    total = 0.0
    for i in range(len(weights)):
        if weights[i] == top:
            weights[i] = 1.0
        else:
            weights[i] = math.exp(weights[i] - top) if weights[i] > top + _LOG_NEGLIGIBLE else 0.0
        total += weights[i]
    return top, total


@kernel
def _forward(
    log_start: Floats,
    log_arrivals: Floats,
    transitions: Floats,
    log_emissions: Floats,
    edges: Ints,
    work: Floats,
    log_alpha: Floats,
    shifts: Floats,
) -> None:
    """Fills log_alpha (T, N), and adds to shifts (K,) what was taken off the rows. work is (N,)."""
    states = len(log_start)
    for k in range(len(shifts)):
        for j in range(states):
            log_alpha[edges[k], j] = log_start[j] + log_emissions[edges[k], j]
        for t in range(edges[k] + 1, edges[k + 1]):
            shift = -1e300
            for i in range(states):
                shift = max(shift, log_alpha[t - 1, i])
                log_alpha[t, i] = 0.0
            shifts[k] += shift
            # A plain product with the transitions takes N exponentials where the exact sum takes N².
            for i in range(states):
                if log_alpha[t - 1, i] > shift + _LOG_LEFT_OUT:
                    weight = math.exp(log_alpha[t - 1, i] - shift)
                    for j in range(states):
                        log_alpha[t, j] += weight * transitions[i, j]
            for j in range(states):
                if log_alpha[t, j] > _SMALLEST_EXACT:
                    log_alpha[t, j] = math.log(log_alpha[t, j]) + log_emissions[t, j]
                else:
                    top, total = predecessors(log_arrivals, log_alpha, j, t - 1, work)
                    log_alpha[t, j] = top - shift + math.log(total) + log_emissions[t, j]


@kernel
def _backward(
    log_arrivals: Floats, log_alpha: Floats, edges: Ints, work: Floats, posteriors: Floats, moves: Floats
) -> None:
    """posteriors (T, N) comes with each sequence's last row filled and the rest 0. Adds to moves (N, N)."""
    for k in range(len(edges) - 1):
        for t in range(edges[k + 1] - 1, edges[k], -1):
            for j in range(len(work)):
                if posteriors[t, j] > _NEGLIGIBLE:
                    share = posteriors[t, j] / predecessors(log_arrivals, log_alpha, j, t - 1, work)[1]
                    for i in range(len(work)):
                        posteriors[t - 1, i] += share * work[i]
                        moves[i, j] += share * work[i]
