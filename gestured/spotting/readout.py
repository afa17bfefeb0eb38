"""Reading θ.

The engine's θ maximises the likelihood, and so trusts early frames that say more about the person than
about the target. A readout corrects it with a regression on the frames that the engine has aligned.
"""

from collections.abc import Sequence

import numpy as np

from gestured.arrays import Floats, Ints, Singles
from gestured.jit import realtime_kernel
from gestured.model.model import SPANS, Readout
from gestured.spotting.evidence import Alignment

_RECENT_SPANS = ((0, 2), (0, 6))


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


class Reader:
    """Alternative readouts over rows of the named features. It uses the first whose points are tracked."""

    def __init__(self, readouts: Sequence[Readout], names: Sequence[str], bounds: Floats) -> None:
        self._choices = [(r, np.array([names.index(name) for name in r.features])) for r in readouts]
        self._low, self._high = bounds.T

    def stroke(self, rows: Singles, row: int, alignment: Alignment) -> tuple[Floats, Floats]:
        """θ and its standard deviation. With no usable readout, the engine's θ, no surer than its range."""
        for readout, columns in self._choices:
            if found := self._read(readout, stroke_inputs(rows, row, columns, alignment)):
                return found
        return alignment.theta, (self._high - self._low) / np.sqrt(12)

    def pose(self, features: Singles) -> tuple[Floats, Floats] | None:
        for readout, columns in self._choices:
            if found := self._read(readout, features.take(columns).astype(np.float64)):
                return found
        return None

    def _read(self, readout: Readout, inputs: Floats) -> tuple[Floats, Floats] | None:
        if not np.isfinite(inputs.sum()):
            return None
        return np.minimum(np.maximum(predict(readout, inputs), self._low), self._high), readout.sd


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
