"""What simple, well-known methods reach on the same splits."""

from collections.abc import Sequence

import numba
import numpy as np

from gestured.evaluation.theta_error import DIRECTION, angles_deg
from gestured.motion.body import ROW, SIDES
from gestured.motion.labels import Take
from gestured.support.arrays import Floats

_LAST_FRAMES = 3
_DTW_FRAMES = 40


def ray_errors_deg(test: Sequence[Take]) -> Floats:
    """The error of the ray from the head through the fingertip, as it stands."""
    return angles_deg(_rays(test, "head", "right_index"), _targets(test))


def fitted_ray_errors_deg(test: Sequence[Take], training: Sequence[Take], point: str) -> Floats:
    """The error of the ray from the shoulder through `point`, with a quadratic correction."""
    inputs, targets = _quadratic(_rays(training, "right_shoulder", point)), _targets(training)
    kept = np.ones(len(targets), dtype=bool)
    for _ in range(3):  # A few botched takes would otherwise bend the fit.
        weights = np.linalg.lstsq(inputs[kept], targets[kept])[0]
        errors = angles_deg(inputs @ weights, targets)
        kept = errors <= max(3 * np.median(errors), 1.0)
    return angles_deg(_quadratic(_rays(test, "right_shoulder", point)) @ weights, _targets(test))


def _rays(takes: Sequence[Take], origin: str, point: str) -> Floats:
    def last_offset(take: Take) -> Floats:
        offsets = take.recording.points[:, ROW[point]] - take.recording.points[:, ROW[origin]]
        return offsets[np.isfinite(offsets).all(axis=1)][-_LAST_FRAMES:].mean(axis=0)

    x, y, z = np.array([last_offset(take) for take in takes]).T
    return np.degrees(np.column_stack([np.arctan2(x, -z), np.arctan2(y, np.hypot(x, z))]))


def _targets(takes: Sequence[Take]) -> Floats:
    return np.array([[take.labels[0].theta[name] for name in DIRECTION] for take in takes])


def _quadratic(rays: Floats) -> Floats:
    a, e = rays.T
    return np.column_stack([np.ones_like(a), a, e, a * a, a * e, e * e])


def nearest_by_dtw(test: Sequence[Take], training: Sequence[Take]) -> list[str]:
    """For each test clip, the gesture of the training clip that is nearest under dynamic time warping."""
    known = np.array([_trajectory(take) for take in training])
    nearest = (np.argmin([dtw_cost(path, other) for other in known]) for path in map(_trajectory, test))
    return [training[index].labels[0].gesture for index in nearest]


def _trajectory(take: Take) -> Floats:
    """Wrists and elbows from between the shoulders, and their velocities, centred and of unit size."""
    t, points = take.recording.t, take.recording.points
    middle = points[:, [ROW[f"{side}_shoulder"] for side in SIDES]].mean(axis=1, keepdims=True)
    arms = points[:, [ROW[f"{side}_{joint}"] for side in SIDES for joint in ("elbow", "wrist")]] - middle
    seen = np.isfinite(arms).all(axis=(1, 2))
    instants = np.linspace(t[0], t[-1], _DTW_FRAMES)
    places = np.column_stack([np.interp(instants, t[seen], x) for x in arms[seen].reshape(seen.sum(), -1).T])
    path = np.hstack([places, 5 * np.gradient(places, axis=0)])
    return (path - path.mean(axis=0)) / np.sqrt(path.var(axis=0).sum())


@numba.njit(fastmath={"reassoc"})
def dtw_cost(first: Floats, second: Floats) -> float:
    """The least sum of Euclidean distances along a warping path between (T, D) and (U, D)."""
    cost = np.full((len(first) + 1, len(second) + 1), np.inf)
    cost[0, 0] = 0.0
    for i in range(len(first)):
        for j in range(len(second)):
            squared = 0.0
            for k in range(first.shape[1]):
                squared += (first[i, k] - second[j, k]) ** 2
            cost[i + 1, j + 1] = np.sqrt(squared) + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
    return cost[-1, -1]
