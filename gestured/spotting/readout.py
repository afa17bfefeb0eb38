"""Reading θ, and how far to trust it.

A readout is a regression on the engine's θ and on the rows that the engine has aligned. Its error grows with
the roughness of the tracking.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gestured.jit import realtime_kernel
from gestured.model.model import SPANS, Readout
from gestured.spotting.evidence import Alignment
from gestured.support.arrays import Floats, Ints, Singles

_RECENT_SPANS = ((0, 2), (0, 6))
#: A θ that lies more standard deviations than this beyond the bounds is not the gesture's.
_PLAUSIBLE_SDS = 3.0


class Reading(NamedTuple):
    #: Within the chain's bounds.
    theta: Floats
    sd: Floats
    plausible: bool


def stroke_inputs(rows: Singles, row: int, columns: Ints, alignment: Alignment) -> Floats:
    """The engine's θ, then the features averaged over each of `SPANS` spans that end by `rows[row]`.

    The spans are the newest two rows, the newest six, and the last, middle and first third of the chain.
    """
    states = len(alignment.durations)
    behind = np.concatenate([[0], np.cumsum(alignment.durations[::-1])])
    edges = np.interp(np.linspace(0, states, 4), np.arange(states + 1), behind).round().astype(np.int64)
    spans = np.array([*_RECENT_SPANS, *zip(edges[:-1], edges[1:] + 1, strict=True)])
    means = np.empty((SPANS, len(columns)))
    _span_means(rows, row, columns, spans, means)
    return np.concatenate([alignment.theta, means.ravel()])


def predict(readout: Readout, inputs: Floats) -> Floats:
    z = (inputs - readout.centre) / readout.scale
    curved = z.take(readout.curved)
    theta: Floats = readout.intercept + readout.linear @ z + readout.quadratic @ curved @ curved
    return theta


def uncertainty(readout: Readout, roughness: Floats) -> Floats:
    """The standard deviation of θ's error. Roughness that cannot be measured counts as none."""
    known = np.where(np.isfinite(roughness), roughness, 0.0)
    sd: Floats = np.sqrt(readout.sd**2 + readout.roughness_gains**2 @ known**2)
    return sd


class Reader:
    """Alternative readouts over rows of the named features. It uses the first whose points are tracked."""

    def __init__(self, readouts: Sequence[Readout], columns: Mapping[str, int], bounds: Floats) -> None:
        def locate(names: Sequence[str]) -> Ints:
            return np.array([columns[name] for name in names], np.int64)

        self._choices = [(r, locate(r.features), locate(r.roughness)) for r in readouts]
        self._low, self._high = bounds.T

    def stroke(self, rows: Singles, row: int, alignment: Alignment) -> Reading:
        """With no usable readout it gives the engine's θ, no surer than its range."""
        for readout, columns, roughness in self._choices:
            if np.isfinite(rows[row, columns]).all():
                inputs = stroke_inputs(rows, row, columns, alignment)
                if reading := self._read(readout, inputs, rows[row, roughness]):
                    return reading
        return Reading(alignment.theta, (self._high - self._low) / np.sqrt(12), True)

    def pose(self, features: Singles) -> Reading | None:
        for readout, columns, roughness in self._choices:
            if reading := self._read(readout, features.take(columns).astype(float), features.take(roughness)):
                return reading
        return None

    def _read(self, readout: Readout, inputs: Floats, roughness: Singles) -> Reading | None:
        if not np.isfinite(inputs.sum()):
            return None
        theta, sd = predict(readout, inputs), uncertainty(readout, roughness.astype(float))
        clamped = np.minimum(np.maximum(theta, self._low), self._high)
        return Reading(clamped, sd, bool((np.abs(theta - clamped) <= _PLAUSIBLE_SDS * sd).all()))


@realtime_kernel
def _span_means(rows: Singles, row: int, columns: Ints, spans: Ints, means: Floats) -> None:
    """spans (S, 2) are ranges of lags; means (S, F). Missing values are left out; an empty span is NaN."""
    for span in range(len(spans)):
        for feature in range(len(columns)):
            total, count = 0.0, 0
            for lag in range(spans[span, 0], spans[span, 1]):
                value = rows[max(row - lag, 0), columns[feature]]
                if np.isfinite(value):
                    total += value
                    count += 1
            means[span, feature] = total / count
