"""The names of the features that serve each part of a model, given the points that are usually tracked."""

from collections.abc import Sequence

from gestured.motion.body import SIDES, Arm

_FINGERS = ("index", "thumb")


def hand_of(side: str, points: set[str]) -> str:
    """The point that stands for a hand."""
    choices = [f"{side}_{joint}" for joint in ("wrist", *_FINGERS)]
    return next((name for name in choices if name in points), choices[0])


def movement(hands: list[str], points: set[str], with_fingers: bool) -> list[str]:
    """For a chain. Nothing here depends on the source's origin, or on an arm that takes no part."""
    names = []
    for hand in hands:
        vector = _from_shoulder(hand, points)
        names += _velocity(vector)
        if vector != hand:
            names += _position(vector)
        if with_fingers:
            names += _fingers(hand)
    if len(hands) == 2:
        names += _velocity("head")
        if all(_from_shoulder(hand, points) == hand for hand in hands):
            names += _position("-".join(hands))
    return names


def whole_body(points: set[str], with_fingers: bool) -> list[str]:
    """For an outline."""
    return movement([hand_of(side, points) for side in SIDES], points, with_fingers) + _elbows(SIDES)


def facing() -> list[str]:
    """For a verifier: the line of the shoulders, which tells a path from an arm's swing on a turned body."""
    return [f"left_shoulder-right_shoulder.{axis}" for axis in "xz"]


def surroundings(arm: Arm, points: set[str]) -> list[str]:
    """For a verifier: what the rest of the body does."""
    names = _velocity("head")
    for side in SIDES:
        names += _velocity(_from_shoulder(f"{side}_wrist", points))
        if arm in (side, "both"):
            names += _elbows([side])
    if arm == "both":
        names += _position("head-right_shoulder")
    return names


def reading(hands: list[str], points: set[str]) -> list[str]:
    """For a readout: whatever θ may show in."""
    names = []
    for hand in hands:
        side, vector = _side(hand), _from_shoulder(hand, points)
        names += _position(vector) + _velocity(vector)
        if vector == hand:
            names += [*_fingers(hand), f"{side}_index-{side}_thumb.distance"]
    if len(hands) == 1:
        return names + _directions(_side(hands[0]))
    gap = "-".join(hands)
    return [*names, f"{gap}.distance", *_position(gap), *_velocity(gap)]


def _side(point: str) -> str:
    return point.partition("_")[0]


def _from_shoulder(hand: str, points: set[str]) -> str:
    shoulder = f"{_side(hand)}_shoulder"
    return f"{hand}-{shoulder}" if shoulder in points else hand


def _position(vector: str) -> list[str]:
    return [f"{vector}.{axis}" for axis in "xyz"]


def _velocity(vector: str) -> list[str]:
    return [f"{vector}.v{axis}" for axis in "xyz"]


def _fingers(hand: str) -> list[str]:
    tips = [f"{_side(hand)}_{finger}" for finger in _FINGERS]
    return [name for tip in tips if tip != hand for name in _position(f"{tip}-{hand}")]


def _elbows(sides: Sequence[str]) -> list[str]:
    return [name for side in sides for name in _position(f"{side}_elbow-{side}_shoulder")]


def _directions(side: str) -> list[str]:
    """Of the rays along which people point."""
    tips, bases = (f"{side}_wrist", f"{side}_index"), ("head", f"{side}_shoulder")
    return [f"{tip}-{base}.{angle}" for tip in tips for base in bases for angle in ("azimuth", "elevation")]
