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
from gestured.training.examples import Example

_FRAMES_PER_STROKE = 24  # A typical stroke, leaving room in the window for a slow one.
_NEARLY_ALL = 0.85
_FINGERS = ("index", "thumb")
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
    def rows(self) -> float:
        """The length of a typical stroke."""
        return max(float(np.median([example.duration for example in self.examples])) * RATE_HZ, 6.0)

    @property
    def stride(self) -> int:
        return math.ceil(self.rows / _FRAMES_PER_STROKE)

    @property
    def lags(self) -> tuple[int, ...]:
        return tuple(sorted({*_RECENT_LAGS, *(4 + round(share * self.rows) for share in _EARLIER_LAGS)}))

    @property
    def all_features(self) -> list[str]:
        return [
            *self.features,
            *self.extras,
            *self.whole,
            *(name for reading in self.readings for name in reading),
        ]


def design(gesture: str, arm: Arm, examples: Sequence[Example]) -> Design:
    """Only points that nearly all examples have are required."""
    seen = [example for example in examples if example.tracked.any()] or examples
    shares = np.mean([example.tracked for example in seen], axis=0)
    usual = {point for point in POINTS if shares[ROW[point], 0] >= _NEARLY_ALL * shares.max() > 0}
    occasional = {point for point in POINTS if shares[ROW[point], 0] >= 0.2}
    axes = "xyz" if shares[:, 2].any() else "xy"
    sides = [side for side in SIDES if arm in (side, "both")]
    extents = np.median([example.extents for example in examples], axis=0)
    handiwork = any(
        f"{side}_shoulder" not in usual or extents[ROW[f"{side}_index"]] > 2 * extents[ROW[f"{side}_wrist"]]
        for side in sides
    )

    def having(points: set[str], names: list[str]) -> tuple[str, ...]:
        features = map(Feature.parse, names)
        usable = [points.issuperset(f.points) and ("z" in axes or not f.needs_depth) for f in features]
        return tuple(name for name, keep in zip(names, usable, strict=True) if keep)

    hands = [_hand(side, usual) for side in sides]
    features = having(usual, _movement(hands, arm, usual, handiwork))
    if not features:
        raise InputError(f"{examples[0]}: no hand or head is tracked during {gesture}; check start and end")
    extras = tuple(name for name in having(occasional, _surroundings(arm, usual)) if name not in features)
    required = {point for name in features for point in Feature.parse(name).points}
    reading = _reading(hands, usual)
    tiers = (
        having(points, reading) or features
        for points in (occasional, required | (usual & {"head"}), required)
    )
    readings = tuple(dict.fromkeys(tiers)) if len(examples[0].theta) else ()
    whole = _movement([_hand(side, usual) for side in SIDES], "both", usual, handiwork) + _elbows(SIDES)
    made = Design(gesture, arm, tuple(examples), features, extras, readings, having(usual, whole))
    if made.stride > MAX_STRIDE:
        longest = MAX_STRIDE * _FRAMES_PER_STROKE / RATE_HZ
        raise InputError(
            f"{examples[0]}: {gesture} lasts {made.rows / RATE_HZ:.0f} s, and the limit is {longest:.0f} s; "
            "give each performance a row with its own start and end"
        )
    return made


def _hand(side: str, points: set[str]) -> str:
    """The point that stands for a hand."""
    return next(
        (name for joint in ("wrist", *_FINGERS) if (name := f"{side}_{joint}") in points), f"{side}_wrist"
    )


def _from_shoulder(hand: str, points: set[str]) -> str:
    shoulder = f"{hand.partition('_')[0]}_shoulder"
    return f"{hand}-{shoulder}" if shoulder in points else hand


def _position(vector: str) -> list[str]:
    return [f"{vector}.{axis}" for axis in "xyz"]


def _velocity(vector: str) -> list[str]:
    return [f"{vector}.v{axis}" for axis in "xyz"]


def _fingers(hand: str) -> list[str]:
    tips = [f"{hand.partition('_')[0]}_{finger}" for finger in _FINGERS]
    return [name for tip in tips if tip != hand for name in _position(f"{tip}-{hand}")]


def _elbows(sides: Sequence[str]) -> list[str]:
    return [name for side in sides for name in _position(f"{side}_elbow-{side}_shoulder")]


def _movement(hands: list[str], arm: Arm, points: set[str], handiwork: bool) -> list[str]:
    """Nothing here depends on the source's origin, or on an arm that takes no part."""
    names = []
    for hand in hands:
        vector = _from_shoulder(hand, points)
        names += _velocity(vector) + (_position(vector) if vector != hand else [])
        names += _fingers(hand) if handiwork else []
    if arm == "both":
        names += _velocity("head")
        if all(_from_shoulder(hand, points) == hand for hand in hands):
            names += _position("-".join(hands))
    return names


def _surroundings(arm: Arm, points: set[str]) -> list[str]:
    names = _velocity("head")
    for side in SIDES:
        names += _velocity(_from_shoulder(f"{side}_wrist", points))
        names += _elbows([side] if arm in (side, "both") else [])
    return names + (_position("head-right_shoulder") if arm == "both" else [])


def _reading(hands: list[str], points: set[str]) -> list[str]:
    names = []
    for hand in hands:
        side, vector = hand.partition("_")[0], _from_shoulder(hand, points)
        names += _position(vector) + _velocity(vector)
        if vector == hand:
            names += [*_fingers(hand), f"{side}_index-{side}_thumb.distance"]
        if len(hands) == 1:
            rays = [
                f"{tip}-{base}"
                for tip in (f"{side}_wrist", f"{side}_index")
                for base in ("head", f"{side}_shoulder")
            ]
            names += [f"{ray}.{angle}" for ray in rays for angle in ("azimuth", "elevation")]
    gap = "-".join(hands)
    return names + ([f"{gap}.distance", *_position(gap), *_velocity(gap)] if len(hands) == 2 else [])
