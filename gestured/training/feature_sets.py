"""Choosing the features for each part of a model, from the points that its examples have."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gestured.motion.body import BODY_POINTS, FINGERS, POINTS, ROW, SIDES, Arm
from gestured.motion.feature_names import Feature
from gestured.training.examples import Example

_FINGERS = ("index", "thumb")
#: A point is required if it is tracked nearly as often as the best one, and optional in a share of examples.
_NEARLY_ALL, _SOME = 0.85, 0.2


class FeatureSet(NamedTuple):
    #: What the chain observes. The model needs these points, and no others.
    chain: tuple[str, ...]
    #: What else the verifier sees when it is tracked.
    context: tuple[str, ...]
    #: What θ is read from, richest first. The last needs no more points than `chain` does.
    readouts: tuple[tuple[str, ...], ...]
    #: What tells how far θ can be trusted.
    roughness: tuple[str, ...]
    #: What the whole body does, whichever arm takes part.
    outline: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        parts = (self.chain, self.context, *self.readouts, self.roughness, self.outline)
        return tuple(dict.fromkeys(name for part in parts for name in part))


def choose_features(arm: Arm, examples: Sequence[Example]) -> FeatureSet:
    seen = [example for example in examples if example.tracked.any()] or examples
    shares = np.mean([example.tracked for example in seen], axis=0)
    usual = {point for point in POINTS if shares[ROW[point], 0] >= _NEARLY_ALL * shares.max() > 0}
    occasional = {point for point in POINTS if shares[ROW[point], 0] >= _SOME}

    def measurable(names: list[str], points: set[str]) -> tuple[str, ...]:
        return tuple(
            name
            for name, feature in zip(names, map(Feature.parse, names), strict=True)
            if points.issuperset(feature.points) and (shares[:, 2].any() or not feature.needs_depth)
        )

    sides = [side for side in SIDES if arm in (side, "both")]
    # A wrist that takes part is required even if it often leaves the picture.
    usual |= {f"{side}_wrist" for side in sides if shares[ROW[f"{side}_wrist"], 0] > shares.max() / 2}
    hands = [_hand(side, usual) for side in sides]
    if examples[0].fingers:
        usual |= {
            point for point in occasional if point.startswith(tuple(sides)) and point not in BODY_POINTS
        }
        return _of_fingers(examples[0], hands, usual, lambda names: measurable(names, usual))
    fingers = _fingers_matter(examples, sides, usual)
    chain = measurable(_movement(hands, usual, fingers), usual)
    required = {point for name in chain for point in Feature.parse(name).points}
    tiers = (occasional, required | (usual & {"head"}), required) if len(examples[0].theta) else ()
    whole = _movement([_hand(side, usual) for side in SIDES], usual, fingers) + _elbows(SIDES)
    # A path means little on a body that is turned away. A pose does well without the far shoulder.
    context = _context(sides, usual) + ([] if tiers else [f"left_shoulder-right_shoulder.d{a}" for a in "xz"])
    roughness = [f"{hand}.{measure}" for hand in hands for measure in ("noise", "depth_noise", "stretch")]
    return FeatureSet(
        chain,
        context=tuple(name for name in measurable(context, occasional) if name not in chain),
        readouts=tuple(dict.fromkeys(measurable(_reading(hands, usual), tier) or chain for tier in tiers)),
        roughness=measurable(roughness, required) or measurable(["head.noise"], usual),
        outline=measurable(whole, usual),
    )


def _of_fingers(
    example: Example, hands: list[str], points: set[str], measurable: Callable[[list[str]], tuple[str, ...]]
) -> FeatureSet:
    """A shape is the same wherever the hand is held, and however it got there."""
    chain, context, reading = [], [], []
    for hand in hands:
        side = _side(hand)
        tips = [f"{side}_{finger}" for finger in FINGERS]
        reaches = [f"{tip}-{hand}.span" for tip in tips] + [f"{tips[0]}-{tips[1]}.span"]
        turn = _axes(f"{side}_middle1-{hand}", "p") + _axes(f"{side}_index1-{side}_little1", "p")
        gaps = [f"{a}-{b}.span" for a, b in pairwise(tips[1:])]
        gaps += [f"{tips[0]}-{side}_{joint}.span" for joint in ("index1", "little1", "middle", "ring")]
        chain += reaches + turn
        context += gaps + [f"{tip}-{tip}1.span" for tip in tips[1:]]
        context += _axes(f"{tips[0]}-{hand}", "p") + _axes(f"{tips[1]}-{tips[1]}1", "p")
        context += _axes(hand, "s") + _axes(f"{tips[1]}-{hand}", "s")
        reading += [*reaches, f"{tips[0]}-{tips[1]}.distance", *turn, *gaps]
        if not example.shape:
            chain += _axes(f"{tips[1]}-{hand}", "v")
    if len(hands) == 2:
        context.append(f"{'-'.join(hands)}.distance")
    if not example.shape:
        chain += _movement(hands, points, fingers=False)
        reading += _reading(hands, points)
    return FeatureSet(
        measurable(chain),
        context=measurable(context),
        readouts=(tuple(dict.fromkeys(measurable(reading))),) if len(example.theta) else (),
        roughness=measurable([f"{hand}.noise" for hand in hands]),
        outline=(),
    )


def _fingers_matter(examples: Sequence[Example], sides: Sequence[str], usual: set[str]) -> bool:
    """They do if there is no arm to go by, or if they move much further than the wrist."""
    extents = np.median([example.extents for example in examples], axis=0)
    return any(
        f"{side}_shoulder" not in usual or extents[ROW[f"{side}_index"]] > 2 * extents[ROW[f"{side}_wrist"]]
        for side in sides
    )


def _hand(side: str, points: set[str]) -> str:
    """The point that stands for a hand."""
    choices = [f"{side}_{joint}" for joint in ("wrist", *_FINGERS)]
    return next((name for name in choices if name in points), choices[0])


def _movement(hands: list[str], points: set[str], fingers: bool) -> list[str]:
    """Nothing here depends on the source's origin, or on an arm that takes no part."""
    names = []
    for hand in hands:
        vector = _from_shoulder(hand, points)
        names += _axes(vector, "v")
        if vector != hand:
            names += _axes(vector)
        if fingers:
            names += _fingers(hand)
    if len(hands) == 2:
        names += _axes("head", "v")
        if all(_from_shoulder(hand, points) == hand for hand in hands):
            names += _axes("-".join(hands))
    return names


def _context(sides: Sequence[str], points: set[str]) -> list[str]:
    """How the body stands, what the other arm does, and how each hand that takes part is held."""
    names = [*_axes("head", "v"), *_elbows(sides)]
    for side in SIDES:
        wrist, hand = _from_shoulder(f"{side}_wrist", points), f"{side}_index-{side}_wrist"
        names += _axes(wrist, "s")
        if side in sides:
            names += _axes(hand, "d") + _axes(hand, "s")
        else:
            names += _axes(wrist, "v") + _axes(wrist)
    if len(sides) == 2:
        names += [*_axes("head-right_shoulder"), "left_wrist-right_wrist.distance"]
    return names


def _reading(hands: list[str], points: set[str]) -> list[str]:
    """Whatever θ may show in."""
    names = []
    for hand in hands:
        side, vector = _side(hand), _from_shoulder(hand, points)
        names += _axes(vector) + _axes(vector, "v")
        if vector == hand:
            names += [*_fingers(hand), f"{side}_index-{side}_thumb.distance"]
    if len(hands) == 2:
        gap = "-".join(hands)
        return [*names, f"{gap}.distance", *_axes(gap), *_axes(gap, "v")]
    tips, bases = (f"{side}_wrist", f"{side}_index"), ("head", f"{side}_shoulder")
    return names + [f"{tip}-{base}.{a}" for tip in tips for base in bases for a in ("azimuth", "elevation")]


def _side(point: str) -> str:
    return point.partition("_")[0]


def _from_shoulder(hand: str, points: set[str]) -> str:
    shoulder = f"{_side(hand)}_shoulder"
    return f"{hand}-{shoulder}" if shoulder in points else hand


def _axes(vector: str, measure: str = "") -> list[str]:
    return [f"{vector}.{measure}{axis}" for axis in "xyz"]


def _fingers(hand: str) -> list[str]:
    tips = [f"{_side(hand)}_{finger}" for finger in _FINGERS]
    return [name for tip in tips if tip != hand for name in _axes(f"{tip}-{hand}")]


def _elbows(sides: Sequence[str]) -> list[str]:
    return [name for side in sides for name in _axes(f"{side}_elbow-{side}_shoulder")]
