"""The engine's maths, slowly and plainly, in float64."""

from itertools import product
from typing import NamedTuple

import numpy as np

from gestured.engine import WINDOW


class Window(NamedTuple):
    score: float
    theta: np.ndarray
    occupancy: np.ndarray
    ratio: np.ndarray
    reach: np.ndarray


def forward_backward(log_ratios, transitions):
    """log α at the last frame (N,) and γ (T, N), for paths from any frame to the last state."""
    frames, states = log_ratios.shape
    with np.errstate(divide="ignore"):
        log_transitions = np.log(transitions)
    alpha, beta = np.full((2, frames + 1, states), -np.inf)
    for t in range(frames):
        arrived = np.logaddexp.reduce(alpha[t][:, None] + log_transitions, axis=0)
        arrived[0] = np.logaddexp(arrived[0], 0.0)
        alpha[t + 1] = arrived + log_ratios[t]
    if alpha[-1, -1] == -np.inf:
        return alpha[-1], np.zeros((frames, states))
    beta[-1, -1] = 0.0
    for t in reversed(range(frames)):
        beta[t] = np.logaddexp.reduce(log_transitions + log_ratios[t] + beta[t + 1], axis=1)
    return alpha[-1], np.exp(alpha + beta - alpha[-1, -1])[1:]


def best_in_box(curvature, gradient, theta, bounds):
    """Maximise gᵀs − ½ sᵀHs with θ + s in bounds, by trying every way of pinning parameters to them."""
    best, best_gain = theta, 0.0
    for pins in product((None, 0, 1), repeat=len(theta)):
        free = np.array([pin is None for pin in pins], bool)
        step = np.array([0.0 if pin is None else bounds[k, pin] - theta[k] for k, pin in enumerate(pins)])
        step[free] = np.linalg.pinv(curvature[np.ix_(free, free)]) @ (gradient - curvature @ step)[free]
        inside = np.all((bounds[:, 0] - 1e-9 <= theta + step) & (theta + step <= bounds[:, 1] + 1e-9))
        gain = gradient @ step - step @ curvature @ step / 2
        if inside and gain > best_gain:
            best, best_gain = theta + step, gain
    return best


def improve(chain, frames, gamma, theta, halvings=4):
    """One bounded Gauss–Newton step, halved until it helps. For a linear chain it is the exact M step."""
    mean, precisions = chain.emissions.mean, np.linalg.inv(chain.emissions.covariances)
    slopes = np.stack(
        [(mean(theta + h) - mean(theta - h)) / 2e-5 for h in np.eye(len(theta)) * 1e-5], axis=-1
    )
    pull = np.einsum("tj,tja->ja", gamma, frames[:, None] - mean(theta))
    curvature = np.einsum("j,jak,jab,jbl->kl", gamma.sum(axis=0), slopes, precisions, slopes)
    gradient = np.einsum("jak,jab,jb->k", slopes, precisions, pull)
    step = best_in_box(curvature, gradient, theta, chain.bounds) - theta

    def quality(at):
        return np.sum(gamma * chain.emissions.log_likelihoods(frames, at))

    trials = (theta + step / 2**i for i in range(halvings + 1))
    return next((trial for trial in trials if quality(trial) >= quality(theta)), theta)


def window_frames(track, features):
    """The frames that a track sees when the last of `features` has just arrived."""
    rows = features[:, list(track.columns)].astype(float)
    missing = np.flatnonzero(~np.isfinite(rows).all(axis=1))
    rows = rows[missing[-1] + 1 :] if len(missing) else rows
    return rows[:: -track.stride][:WINDOW][::-1]


def score_window(track, frames, theta, steps=1):
    chain = track.chain
    for _ in range(steps):
        log_ratios = np.zeros((0, len(chain.transitions)))
        if len(frames):
            background = track.background.log_likelihoods(frames)
            log_ratios = chain.emissions.log_likelihoods(frames, theta) - background[:, None]
        reach, gamma = forward_backward(log_ratios, chain.transitions)
        if reach[-1] == -np.inf:
            theta = chain.bounds.mean(axis=1)
        elif len(theta):
            theta = improve(chain, frames, gamma, theta)
    return Window(reach[-1], theta, gamma.sum(axis=0), (gamma * log_ratios).sum(axis=0), reach)
