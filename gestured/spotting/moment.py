"""The rule for the moment at which a verifier's logits fire. Training sets thresholds under the same rule."""

import math
from typing import Any, TypeVar

from gestured.arrays import Floats

Margins = TypeVar("Margins", float, Floats)

_SURE = 2.5
_LEVELLING = 0.15


def is_moment(margin: Margins, previous: Margins) -> Any:
    """Two rows running are over the threshold, and the second is far over it or has stopped climbing."""
    return (previous > 0) & (margin > 0) & ((margin > _SURE) | (margin < previous + _LEVELLING))


def probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
