"""Inferring the axes from the body: the head is up, the shoulders show the right, and forearms reach ahead.

People bend, turn and reach behind them, so our own axes are assumed unless nearly every frame contradicts
them.
"""

from typing import Literal, NamedTuple

import numpy as np

from gestured.motion.body import ELBOWS, ROW, SHOULDERS, WRISTS
from gestured.motion.conventions import OUR_AXES, Finding
from gestured.motion.directions import unit_length
from gestured.support.arrays import Floats

_X, _Y, _Z = np.eye(3)
_DIRECTIONS = np.concatenate([np.eye(3), -np.eye(3)])
_FEWEST_FRAMES = 5
#: An axis of ours is accepted if this share of the frames lies near it. `_NEAR` is the cosine of the limit.
_LEAST_SHARE, _NEAR = 0.1, 0.55
#: Hanging arms also show which way is down. They have this weight, where the neck has 1.
_HANGING = 0.7
#: A limb reaches ahead or behind if this much of its length points that way.
_REACHING = 0.6
_LEAST_REACHING_SHARE = 0.03
#: Limbs lean ahead if, on average, this much of their length points that way.
_LEANING = 0.15
#: A camera at the origin sees nobody nearer than this many shoulder widths.
_NEAREST = 1.5


class InferredAxes(NamedTuple):
    finding: Finding | None = None
    #: Whether the frames showed all three axes.
    is_complete: bool = False


class _Stance(NamedTuple):
    """For each frame, unit vectors up and to the right, and along both forearms or else whole arms."""

    up: Floats
    right: Floats
    limbs: Floats
    #: From between the shoulders to the head, in shoulder widths.
    neck: Floats
    before_camera: bool


def infer_axes(points: Floats, *, in_studio: bool = False, live: bool = False) -> InferredAxes:
    """From `points` (frames, rows, 3). `in_studio` and `live` are explained in `SourceTraits`."""
    is_2d = bool(np.isnan(points[..., 2]).all())
    stance = _stance(np.where(_Z * is_2d, 0.0, points))
    if stance is None:
        if not in_studio:
            return InferredAxes()
        evidence = "no pair of shoulders shows the axes, so they are taken to be ours"
        return InferredAxes(
            Finding("odd", evidence, _change("x,z,-y"), {"axes": "x,z,-y"}, "that is for z up")
        )
    shares = _shares(stance.up)
    up = _DIRECTIONS[shares.argmax()]
    may_be_bent = not in_studio and (shares[1] >= _LEAST_SHARE or np.isnan(stance.neck).all())
    if not in_studio and (shares.max() < 0.5 or _share(stance.up, _Y) > 1 / 3):
        up = _Y
    level = unit_length(stance.right - np.outer(stance.right @ up, up))
    # A mistracked shoulder is rarely level with the other, and leaves the head to one side.
    is_crooked = (np.abs(stance.right @ up) > _NEAR) | (np.abs((stance.neck * level).sum(axis=-1)) > 0.35)
    is_crooked |= np.abs(np.linalg.norm(stance.neck, axis=-1) - 1) > 0.7
    standing = (stance.up @ up > _NEAR) & ~is_crooked
    if standing.sum() < max(_FEWEST_FRAMES, 0 if in_studio else len(standing) / 2):
        return InferredAxes()
    rights, limbs = level[standing], stance.limbs[standing]
    is_upright = bool(up @ _Y > 0)
    is_facing = is_upright and _share(rights, _X) >= (0.5 if in_studio else _LEAST_SHARE)
    right = _X if is_facing else _DIRECTIONS[_shares(rights).argmax()]
    backward = np.einsum("fac,fc->fa", limbs, np.cross(rights, up))
    is_reversed = is_upright and right @ _X < 0
    # Our own cameras guess the depth of somebody whom they see from behind, and often wrongly.
    is_strict = in_studio or (is_upright and (stance.before_camera or not is_reversed))
    handedness = 0 if is_2d else _handedness(backward[np.isfinite(backward)], is_strict)
    back = _Z if is_2d else np.cross(right, up) * (handedness or 1)
    axes = ",".join(map(_name, (right, up, back)))
    if axes == OUR_AXES:
        return InferredAxes(None, is_2d or handedness > 0)
    if is_reversed and (handedness < 0 or not (handedness or is_strict)):
        return InferredAxes(_mirror(handedness))
    if is_upright and not (is_facing or in_studio):
        return InferredAxes(_turned(axes, limbs, handedness, stance.before_camera, live))
    if may_be_bent and not is_upright:
        return InferredAxes(_finding("odd", axes, "if the person is bending or lying, all is well"))
    if up @ _Y < 0 and not (handedness or is_2d or in_studio):
        other = ",".join(map(_name, (right, up, -back)))
        otherwise = f"the arms do not show the depth: if {_name(-back)} is behind, {_both(other)}"
        return InferredAxes(_finding("ambiguous", axes, otherwise))
    return InferredAxes(_finding("plain", axes), is_2d or handedness != 0)


def _stance(points: Floats) -> _Stance | None:
    """The stance in the frames that show both shoulders. None if there are too few."""
    points = points[np.linalg.norm(np.diff(points[:, SHOULDERS], axis=1)[:, 0], axis=-1) > 0]
    if len(points) < _FEWEST_FRAMES:
        return None
    shoulders, elbows, wrists = points[:, SHOULDERS], points[:, ELBOWS], points[:, WRISTS]
    across, neck = shoulders[:, 1] - shoulders[:, 0], points[:, ROW["head"]] - shoulders.mean(axis=1)
    width = np.linalg.norm(across, axis=-1, keepdims=True)
    hanging = np.nan_to_num(unit_length(shoulders - np.where(np.isnan(elbows), wrists, elbows))).mean(axis=1)
    up = unit_length(np.nan_to_num(unit_length(neck)) + _HANGING * hanging)
    limbs = unit_length(wrists - np.where(np.isnan(elbows), shoulders, elbows))
    before_camera = bool(np.median(shoulders[:, 0, 2]) > _NEAREST * np.median(width))
    return _Stance(np.where(np.isnan(up), _Y, up), across / width, limbs, neck / width, before_camera)


def _handedness(backward: Floats, is_strict: bool) -> int:
    """1 for right-handed axes, in which limbs reach ahead, −1 for left-handed ones, or else 0."""
    if not len(backward):
        return 0
    for handedness in (1, -1):
        ahead, behind = ((sign * handedness * backward > _REACHING).sum() for sign in (-1, 1))
        reaches = ahead >= max(_FEWEST_FRAMES, _LEAST_REACHING_SHARE * len(backward), 10 * behind)
        leans = -handedness * backward.mean() > _LEANING
        if (reaches and leans) if is_strict else (reaches or leans):
            return handedness
    return 0


def _mirror(handedness: int) -> Finding:
    otherwise = "if it is the names of left and right that are swapped, swap them back (swap_sides = true)"
    if not handedness:
        otherwise += f'; if it is seen from behind, say so (axes = "{OUR_AXES}")'
    evidence = "the right shoulder is left of the left one throughout, so the body seems to be mirrored"
    return Finding("ambiguous", evidence, _change("-x,y,z"), {"axes": "-x,y,z"}, otherwise)


def _turned(axes: str, limbs: Floats, handedness: int, before_camera: bool, live: bool) -> Finding | None:
    """Upright but never facing the screen: either the axes are turned, or the person is."""
    reaches_for_screen = (limbs[..., 2] < -_REACHING).sum() > _LEAST_SHARE * len(limbs)
    if not axes.startswith("-x") and (reaches_for_screen or not handedness):
        return None  # Somebody who stands side-on.
    otherwise = "if the person is turned away from the screen, all is well"
    if handedness and live:
        return _finding("ambiguous", axes, otherwise)
    return _finding("plain", axes) if handedness and not before_camera else _finding("odd", axes, otherwise)


def _finding(kind: Literal["plain", "ambiguous", "odd"], axes: str, otherwise: str = "") -> Finding:
    right, up, back = axes.split(",")
    are = "are" if kind == "plain" else "seem to be"
    evidence = f"the body's axes {are} {right} right, {up} up, {back} behind"
    return Finding(kind, evidence, _change(axes), {"axes": axes}, otherwise)


def _both(axes: str) -> str:
    return f'{_change(axes)} (axes = "{axes}")'


def _change(axes: str) -> str:
    if axes.replace("-", "") == OUR_AXES:
        return "negate " + " and ".join(axis[1] for axis in axes.split(",") if axis[0] == "-")
    return f"replace x, y, z with {axes.replace(',', ', ')}"


def _name(direction: Floats) -> str:
    return ("-" if direction.sum() < 0 else "") + "xyz"[int(np.abs(direction).argmax())]


def _shares(vectors: Floats) -> Floats:
    """For each of the six directions, the share of the vectors that are nearest to it."""
    return np.bincount((vectors @ _DIRECTIONS.T).argmax(axis=1), minlength=len(_DIRECTIONS)) / len(vectors)


def _share(vectors: Floats, direction: Floats) -> float:
    return float(np.mean(vectors @ direction > _NEAR))
