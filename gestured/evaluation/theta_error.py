"""How far recovered parameters lie from the labelled ones."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gestured.motion.directions import AZIMUTH, ELEVATION
from gestured.motion.names import folded
from gestured.support.arrays import Floats

DIRECTION = (AZIMUTH, ELEVATION)


class Estimate(NamedTuple):
    truth: Mapping[str, float]
    theta: Mapping[str, float]
    theta_sd: Mapping[str, float]


class ParameterError(NamedTuple):
    """In the parameter's own unit. `within_two_sd` is the share of true values within two `theta_sd`."""

    examples: int
    mean: float
    median: float
    bias: float
    within_two_sd: float


def compared(estimates: Iterable[Estimate]) -> dict[str, Floats]:
    """For each parameter that is both labelled and recovered, rows of (true value, estimate, its sd)."""
    rows: dict[str, list[tuple[float, float, float]]] = {}
    for estimate in estimates:
        truth = _folded(estimate.truth)
        for name, value in estimate.theta.items():
            if folded(name) in truth:
                rows.setdefault(name, []).append((truth[folded(name)], value, estimate.theta_sd[name]))
    return {name: np.array(values) for name, values in rows.items()}


def parameter_errors(estimates: Iterable[Estimate]) -> dict[str, ParameterError]:
    return {name: _summarise(*rows.T) for name, rows in compared(estimates).items()}


def direction_error_deg(estimates: Iterable[Estimate]) -> float | None:
    """The mean angle between true and recovered directions, for a gesture that carries one."""
    pairs = [
        [[theta[name] for name in DIRECTION] for theta in pair]
        for pair in ((_folded(truth), _folded(theta)) for truth, theta, _ in estimates)
        if all(name in theta for theta in pair for name in DIRECTION)
    ]
    return float(angles_deg(*np.array(pairs).swapaxes(0, 1)).mean()) if pairs else None


def angles_deg(first: Floats, second: Floats) -> Floats:
    """The angles between rows of (azimuth, elevation), by the haversine formula."""
    (azimuth_a, elevation_a), (azimuth_b, elevation_b) = np.radians(first.T), np.radians(second.T)
    across = np.cos(elevation_a) * np.cos(elevation_b) * np.sin((azimuth_a - azimuth_b) / 2) ** 2
    haversine = np.sin((elevation_a - elevation_b) / 2) ** 2 + across
    angles: Floats = np.degrees(2 * np.arcsin(np.sqrt(np.clip(haversine, 0, 1))))
    return angles


def _folded(theta: Mapping[str, float]) -> dict[str, float]:
    return {folded(name): value for name, value in theta.items()}


def _summarise(truth: Floats, theta: Floats, sd: Floats) -> ParameterError:
    error = np.abs(theta - truth)
    return ParameterError(
        len(error),
        float(error.mean()),
        float(np.median(error)),
        float((theta - truth).mean()),
        float((error <= 2 * sd).mean()),
    )
