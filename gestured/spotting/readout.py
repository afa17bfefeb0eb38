"""Reading θ, and how far to trust it.

A readout is a regression on the engine's θ and on the rows that the engine has aligned. Its error grows with
the roughness of the tracking.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gestured.jit import inlined, realtime_kernel
from gestured.model.model import SPANS, Readout
from gestured.spotting.evidence import Alignment
from gestured.support.arrays import Floats, Ints, Singles

_NEWEST_ROWS, _STEADY_ROWS = 2, 6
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
    inputs = np.empty(len(alignment.theta) + SPANS * len(columns))
    inputs[: len(alignment.theta)] = alignment.theta
    _span_means(rows, row, columns, alignment.durations, inputs[len(alignment.theta) :].reshape(SPANS, -1))
    return inputs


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
def _span_means(rows: Singles, row: int, columns: Ints, durations: Floats, means: Floats) -> None:
    """durations (states,); means (SPANS, F). Missing values are left out, and an empty span is NaN."""
    for span in range(SPANS):
        if span < 2:
            nearest, beyond = 0, _STEADY_ROWS if span else _NEWEST_ROWS
        else:
            nearest = _rows_in_last((span - 2) / 3, durations)
            beyond = _rows_in_last((span - 1) / 3, durations) + 1
        for feature in range(len(columns)):
            total, count = 0.0, 0
            for lag in range(nearest, beyond):
                value = rows[max(row - lag, 0), columns[feature]]
                if np.isfinite(value):
                    total += value
                    count += 1
            means[span, feature] = total / count


@inlined
def _rows_in_last(share: float, durations: Floats) -> int:
    """The rows that were spent in this share of the states, counted from the chain's end."""
    states, total = len(durations), 0.0
    for back in range(states):
        total += durations[states - 1 - back] * min(max(share * states - back, 0.0), 1.0)
    return round(total)
