"""Filtering, smoothing, decoding and sampling for any HMM, over a matrix of log-likelihoods.

`log_emissions` (T, N) holds log p(x_t | state j), and may hold −inf. Nothing here knows where it came from.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gestured.errors import InputError
from gestured.hmm.checks import LARGEST, count, numbers
from gestured.hmm.dynamics import Dynamics
from gestured.hmm.evidence import Evidence
from gestured.hmm.forward_backward import backward, expectations, forward, likelihoods, predecessors
from gestured.hmm.probability import softmax
from gestured.jit import kernel
from gestured.support.arrays import Floats, Ints

LogEmissions = ArrayLike | Evidence

_MAX_COUNT = 10**9
#: Fixed-lag smoothing copies each frame once for every window that it is in, up to this many at a time.
_WINDOW_FRAMES = 1 << 16


def log_likelihood(dynamics: Dynamics, log_emissions: LogEmissions) -> float:
    """log p(x_1…T), which is −inf if no path can produce the frames."""
    evidence = _checked(dynamics, log_emissions)
    return float(likelihoods(dynamics, evidence, _whole(evidence))[0])


def filtered(dynamics: Dynamics, log_emissions: LogEmissions) -> Floats:
    """p(z_t | x_1…t), (T, N). More frames may follow, so `must_finish` plays no part."""
    return softmax(_log_alpha(dynamics, log_emissions))[0]


def smoothed(dynamics: Dynamics, log_emissions: LogEmissions) -> Floats:
    """p(z_t | x_1…T), (T, N)."""
    evidence = _checked(dynamics, log_emissions)
    found = expectations(dynamics, evidence, _whole(evidence))
    if found.log_likelihoods[0] == -math.inf:
        raise _impossible(dynamics, evidence.frames)
    return found.posteriors


def fixed_lag_smoothed(dynamics: Dynamics, log_emissions: LogEmissions, lag: int) -> Floats:
    """p(z_t | x_1…t+lag), (T, N). The last `lag` rows use what frames there are, and a lag of 0 filters."""
    log_alpha = _log_alpha(dynamics, log_emissions)
    width = min(count("lag", lag, _MAX_COUNT, smallest=0) + 1, len(log_alpha))
    windows = np.lib.stride_tricks.sliding_window_view(log_alpha, width, axis=0).mT
    firsts = []
    for some in np.array_split(windows, min(len(windows), len(windows) * width // _WINDOW_FRAMES + 1)):
        joined = some.copy().reshape(-1, log_alpha.shape[1])
        posteriors, _ = backward(dynamics, joined, softmax(some[:, -1])[0], np.arange(len(some) + 1) * width)
        firsts.append(posteriors[::width].copy())
    return np.concatenate([*firsts, posteriors[len(posteriors) - width + 1 :]])


def predicted(dynamics: Dynamics, log_emissions: LogEmissions, horizon: int = 1) -> Floats:
    """p(z_t+horizon | x_1…t), (T, N)."""
    ahead = np.linalg.matrix_power(dynamics.transitions, count("horizon", horizon, _MAX_COUNT, smallest=0))
    posteriors: Floats = filtered(dynamics, log_emissions) @ ahead
    return posteriors


def best_path(dynamics: Dynamics, log_emissions: LogEmissions) -> tuple[float, Ints]:
    """Viterbi: the log of p(path, x_1…T) for the most probable path, and that path (T,)."""
    evidence = _checked(dynamics, log_emissions)
    path = np.empty(evidence.frames, np.int64)
    ends = dynamics.log_start, dynamics.log_end
    states = len(dynamics.start)
    work = np.empty((2, states)), np.empty((len(path), states), np.min_scalar_type(states))
    log_probability = _viterbi(*ends, dynamics.log_arrivals, *evidence, *work, path)
    if log_probability == -math.inf:
        raise _impossible(dynamics, evidence.frames)
    return log_probability, path


def posterior_paths(
    dynamics: Dynamics, log_emissions: LogEmissions, paths: int, rng: np.random.Generator
) -> Ints:
    """Draws from p(z_1…T | x_1…T), (paths, T)."""
    log_alpha = _log_alpha(dynamics, log_emissions)
    drawn = np.empty((count("paths", paths, _MAX_COUNT), len(log_alpha)), np.int64)
    drawn[:, -1] = rng.choice(len(dynamics.start), len(drawn), p=_last(dynamics, log_alpha)[0])
    _draw_backward(
        dynamics.log_arrivals, log_alpha, rng.random(drawn.shape), np.empty_like(dynamics.start), drawn
    )
    return drawn


def prior_path(dynamics: Dynamics, frames: int, rng: np.random.Generator) -> Ints:
    """A path (frames,) drawn before anything is observed. It finishes if the dynamics say that it must."""
    uninformative = np.zeros((count("frames", frames, _MAX_COUNT), len(dynamics.start)))
    path: Ints = posterior_paths(dynamics, uninformative, 1, rng)[0]
    return path


def _checked(dynamics: Dynamics, log_emissions: LogEmissions) -> Evidence:
    if isinstance(log_emissions, Evidence):  # Only a family of emissions makes one.
        return log_emissions
    logs = numbers("log_emissions", log_emissions)
    if logs.shape[1:] != dynamics.start.shape or logs.size == 0:
        raise InputError(
            f"log_emissions has shape {logs.shape}, expected (T, {len(dynamics.start)}) with T > 0"
        )
    if not logs.max() <= LARGEST:
        raise InputError("log_emissions holds NaN or +inf; give a missing frame a row of zeros")
    return Evidence(logs)


def _whole(evidence: Evidence) -> Ints:
    return np.array([0, evidence.frames])


def _log_alpha(dynamics: Dynamics, log_emissions: LogEmissions) -> Floats:
    evidence = _checked(dynamics, log_emissions)
    log_alpha = forward(dynamics, evidence, _whole(evidence)).log_alpha
    if log_alpha[-1].max() == -math.inf:
        frame = np.argmax(log_alpha.max(axis=1) == -math.inf)
        raise InputError(f"frame {frame} is impossible in every state that can be reached by then")
    return log_alpha


def _last(dynamics: Dynamics, log_alpha: Floats) -> Floats:
    last = softmax(log_alpha[-1:] + dynamics.log_end)[0]
    if not last.any():
        raise _impossible(dynamics, len(log_alpha))
    return last


def _impossible(dynamics: Dynamics, frames: int) -> InputError:
    ending = f" and end in the last of {len(dynamics.start)} states" if dynamics.must_finish else ""
    return InputError(f"no path can produce these {frames} frames{ending}")


@kernel
def _viterbi(
    log_start: Floats,
    log_end: Floats,
    log_arrivals: Floats,
    logs: Floats,
    symbols: Ints,
    best: Floats,
    came_from: NDArray[np.unsignedinteger],
    path: Ints,
) -> float:
    """Fills came_from (T, N) and path (T,). best (2, N) scores the best paths to this frame and the last.

    Symbols make exact ties, which are broken as hmmlearn breaks them.
    """
    states = len(log_start)
    for j in range(states):
        best[0, j] = log_start[j] + logs[symbols[0] if len(symbols) else 0, j]
    for t in range(1, len(path)):
        row, now = symbols[t] if len(symbols) else t, t & 1
        for j in range(states):
            top, origin = -math.inf, 0
            for i in range(states):
                score = best[1 - now, i] + log_arrivals[j, i]
                origin = i if score >= top else origin
                top = top if top > score else score  # `max` looks for NaN, which is slower.
            best[now, j], came_from[t, j] = top + logs[row, j], origin
    last = best[(len(path) - 1) & 1]
    path[-1] = 0
    for j in range(states):
        last[j] += log_end[j]
        if last[j] > last[path[-1]]:
            path[-1] = j
    for t in range(len(path) - 1, 0, -1):
        path[t - 1] = came_from[t, path[t]]
    return float(last[path[-1]])


@kernel
def _draw_backward(
    log_arrivals: Floats, log_alpha: Floats, uniform: Floats, work: Floats, paths: Ints
) -> None:
    """paths (S, T) comes with its last column drawn. uniform (S, T) lies in [0, 1), and work is (N,)."""
    for s in range(len(paths)):
        for t in range(len(log_alpha) - 1, 0, -1):
            remaining = uniform[s, t] * predecessors(log_arrivals, log_alpha, paths[s, t], t - 1, work)[1]
            for i in range(len(work)):
                if work[i] > 0.0 and remaining >= 0.0:
                    paths[s, t - 1] = i
                    remaining -= work[i]
