"""Matching detections to labels."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import Generic, NamedTuple, Protocol, TypeVar

from gestured.motion.labels import Label

DEFAULT_TOLERANCE_S = 0.5
#: A time that lies on a limit in decimals may fall just outside it in binary.
_ROUNDING_S = 1e-6
_time = attrgetter("t")


class Firing(Protocol):
    """All that pairing needs of a detection."""

    @property
    def gesture(self) -> str: ...

    @property
    def t(self) -> float: ...


F = TypeVar("F", bound=Firing)


class Pairing(NamedTuple, Generic[F]):
    hits: list[tuple[Label, F]]
    misses: list[Label]
    false_alarms: list[F]


def window(label: Label, tolerance_s: float) -> tuple[float, float]:
    """The first and last time at which a detection matches the label."""
    early_s = tolerance_s if label.start == label.end else 0.0
    return label.start - early_s - _ROUNDING_S, label.end + tolerance_s + _ROUNDING_S


def pair(
    labels: Iterable[Label], detections: Iterable[F], tolerance_s: float = DEFAULT_TOLERANCE_S
) -> Pairing[F]:
    """Give each label of a recording, in turn, the first free detection of its gesture in its window.

    Every other detection, a repeat included, is a false alarm.
    """
    free: dict[str, list[F]] = defaultdict(list)
    for detection in sorted(detections, key=_time):
        free[detection.gesture].append(detection)
    hits, misses = [], []
    for label in sorted(labels, key=lambda label: (label.start, label.end)):
        first, last = window(label, tolerance_s)
        candidates = free[label.gesture]
        index = bisect_left(candidates, first, key=_time)
        if index < len(candidates) and candidates[index].t <= last:
            hits.append((label, candidates.pop(index)))
        else:
            misses.append(label)
    return Pairing(hits, misses, sorted((d for group in free.values() for d in group), key=_time))
