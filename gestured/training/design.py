"""Choosing what a gesture is recognised by, from the points that its examples have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gestured.errors import InputError
from gestured.model.model import MAX_STRIDE
from gestured.motion.body import POINTS, ROW, SIDES, Arm
from gestured.motion.feature_names import Feature
from gestured.motion.features import RATE_HZ
from gestured.training import feature_sets
from gestured.training.examples import Example

_FRAMES_PER_STROKE = 24  # A typical stroke, leaving room in the window for a slow one.
_FEWEST_STROKE_ROWS = 6.0
#: A point is required if it is tracked nearly as often as the best one, and optional in a share of examples.
_NEARLY_ALL, _SOME = 0.85, 0.2
_FEWEST_PEOPLE_FOR_FACING = 50
_RECENT_LAGS = (0, 2, 4)
#: The verifier also looks back by these multiples of a typical stroke, to tell a stroke from a return.
_EARLIER_LAGS = (0.2, 0.4, 0.6, 0.8, 1.05, 1.4, 1.8, 2.2, 2.7)


@dataclass(frozen=True, eq=False)
class Design:
    """One variant, before anything is fitted."""

    gesture: str
    arm: Arm
    examples: tuple[Example, ...]
    features: tuple[str, ...]
    #: What else the verifier may use.
    extras: tuple[str, ...]
    #: What θ is read from, richest first. The last needs no more points than `features` does.
    readings: tuple[tuple[str, ...], ...]
    #: What the whole body does, whichever arm takes part.
    whole: tuple[str, ...]

    @property
    def stroke_rows(self) -> float:
        """The length of a typical stroke."""
        duration = float(np.median([example.duration for example in self.examples]))
        return max(duration * RATE_HZ, _FEWEST_STROKE_ROWS)

    @property
    def stride(self) -> int:
        return math.ceil(self.stroke_rows / _FRAMES_PER_STROKE)

    @property
    def lags(self) -> tuple[int, ...]:
        earlier = (_RECENT_LAGS[-1] + round(share * self.stroke_rows) for share in _EARLIER_LAGS)
        return tuple(sorted({*_RECENT_LAGS, *earlier}))

    @property
    def all_features(self) -> list[str]:
        return [
            *self.features,
            *self.extras,
            *self.whole,
            *(name for reading in self.readings for name in reading),
        ]


def choose_design(gesture: str, arm: Arm, examples: Sequence[Example]) -> Design:
    """Only points that nearly all examples have are required."""
    tracked = _Tracked(examples)
    usual = tracked.usual
    sides = [side for side in SIDES if arm in (side, "both")]
    hands = [feature_sets.hand_of(side, usual) for side in sides]
    with_fingers = _fingers_matter(examples, sides, usual)
    features = tracked.measurable(feature_sets.movement(hands, usual, with_fingers), usual)
    if not features:
        raise InputError(f"{examples[0]}: no hand or head is tracked during {gesture}; check start and end")
    around = feature_sets.surroundings(arm, usual) + (
        feature_sets.facing() if _shows_facing(examples) else []
    )
    surroundings = tracked.measurable(around, tracked.occasional)
    design = Design(
        gesture,
        arm,
        tuple(examples),
        features,
        extras=tuple(name for name in surroundings if name not in features),
        readings=_readings(hands, features, tracked) if len(examples[0].theta) else (),
        whole=tracked.measurable(feature_sets.whole_body(usual, with_fingers), usual),
    )
    _check_length(design)
    return design


class _Tracked:
    """The points that nearly all examples have, and those that some have."""

    def __init__(self, examples: Sequence[Example]) -> None:
        seen = [example for example in examples if example.tracked.any()] or examples
        shares = np.mean([example.tracked for example in seen], axis=0)
        self.usual = {point for point in POINTS if shares[ROW[point], 0] >= _NEARLY_ALL * shares.max() > 0}
        self.occasional = {point for point in POINTS if shares[ROW[point], 0] >= _SOME}
        self._has_depth = bool(shares[:, 2].any())

    def measurable(self, names: list[str], points: set[str]) -> tuple[str, ...]:
        """Those of the features that these points suffice for."""
        return tuple(
            name
            for name, feature in zip(names, map(Feature.parse, names), strict=True)
            if points.issuperset(feature.points) and (self._has_depth or not feature.needs_depth)
        )


def _fingers_matter(examples: Sequence[Example], sides: Sequence[str], usual: set[str]) -> bool:
    """They do if there is no arm to go by, or if they move much further than the wrist."""
    extents = np.median([example.extents for example in examples], axis=0)
    return any(
        f"{side}_shoulder" not in usual or extents[ROW[f"{side}_index"]] > 2 * extents[ROW[f"{side}_wrist"]]
        for side in sides
    )


def _readings(hands: list[str], features: tuple[str, ...], tracked: _Tracked) -> tuple[tuple[str, ...], ...]:
    names = feature_sets.reading(hands, tracked.usual)
    required = {point for name in features for point in Feature.parse(name).points}
    tiers = (tracked.occasional, required | (tracked.usual & {"head"}), required)
    return tuple(dict.fromkeys(tracked.measurable(names, points) or features for points in tiers))


def _check_length(design: Design) -> None:
    if design.stride > MAX_STRIDE:
        longest_s = MAX_STRIDE * _FRAMES_PER_STROKE / RATE_HZ
        raise InputError(
            f"{design.examples[0]}: {design.gesture} lasts {design.stroke_rows / RATE_HZ:.0f} s, and the "
            f"limit is {longest_s:.0f} s; give each performance a row with its own start and end"
        )


def _shows_facing(examples: Sequence[Example]) -> bool:
    """It takes many people to show how far the body may be turned.

    A pose does well without, and so does not depend on the far shoulder being tracked rightly.
    """
    people = {example.take.subject for example in examples}
    return len(people) >= _FEWEST_PEOPLE_FOR_FACING and not len(examples[0].theta)
