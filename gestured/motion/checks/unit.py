"""Inferring the unit of length from the size of the body, in a way that one mistracked point cannot sway."""

import numpy as np

from gestured.motion.body import ROW, SIDES
from gestured.motion.conventions import METRES, Finding
from gestured.support.arrays import Floats

#: The lengths of an average adult's bones, in metres.
BODY_BONES = {
    ("left_shoulder", "right_shoulder"): 0.34,
    **{(f"{side}_shoulder", f"{side}_elbow"): 0.28 for side in SIDES},
    **{(f"{side}_elbow", f"{side}_wrist"): 0.25 for side in SIDES},
}
_NECK = {("head", f"{side}_shoulder"): 0.27 for side in SIDES}
_NAMES = {"m": "metres", "ft": "feet", "in": "inches", "cm": "centimetres", "mm": "millimetres"}
#: The sizes of a child of five and of the tallest adult, where an average adult is 1. No size fits two units.
_SMALLEST, _LARGEST = 0.55, 1.39
#: The unit that a format states is believed over this wider range, since markers are not quite at the joints.
_SMALLEST_STATED, _LARGEST_STATED = 0.25, 1.8
_FEWEST_BONES = 3
_LARGEST_BODY_M = 6.0
_LARGEST_ROOM_M = 30.0


def infer_unit(points: Floats, stated_m: float | None) -> Finding | None:
    """`points` are in 3-D. `stated_m` is the unit that their format gives, or None if any is allowed."""
    by_bone = {
        bone: float(np.median(lengths)) / length_m
        for bone, length_m in (BODY_BONES | _NECK).items()
        if len(lengths := bone_lengths(points, bone))
    }
    if len(sizes := [*by_bone.values()]) < _FEWEST_BONES:
        return _infer_from_spread(points, stated_m or 1.0)
    # Either of two quantiles may fit, since a mistracked point spoils every bone that ends in it.
    smaller, size = np.quantile(sizes, [0.33, 0.5], method="lower").tolist()
    if stated_m and any(_SMALLEST_STATED < each * stated_m < _LARGEST_STATED for each in (smaller, size)):
        return None
    for unit, metres in METRES.items():
        if _SMALLEST < size * metres < _LARGEST:
            return Finding("plain", f"positions are in {_NAMES[unit]}", _times(metres), {"unit": unit})
    # Skeletons differ most in where they put the head.
    metres = float(f"{1 / np.mean([by_bone[bone] for bone in BODY_BONES if bone in by_bone]):.3g}")
    evidence = (
        f"the body has no human size in any usual unit, and is an average adult's at {metres:g} m a unit"
    )
    if stated_m is None:
        return Finding("plain", evidence, _times(metres), {"unit": metres})
    otherwise = "if positions are pixels, leave out their z"
    return Finding("ambiguous", evidence, _times(metres), {"unit": metres}, otherwise)


def bone_lengths(points: Floats, bone: tuple[str, str]) -> Floats:
    """The bone's length in each frame that shows both of its ends, and at different places."""
    lengths: Floats = np.linalg.norm(points[:, ROW[bone[0]]] - points[:, ROW[bone[1]]], axis=-1)
    return lengths[lengths > 0]


def _infer_from_spread(points: Floats, stated_m: float) -> Finding | None:
    """With too few bones, the spread of the points can show that the unit is too small, but not which."""
    sample = points[:: max(1, len(points) // 16)] * stated_m
    distances = np.linalg.norm(sample[:, :, None] - sample[:, None], axis=-1)
    distances = np.sort(distances[distances > 0])
    if len(distances):
        size, limit, what = distances[len(distances) // 4], _LARGEST_BODY_M, "points of the body lie {} apart"
    else:
        path = np.sort(sample[np.isfinite(sample[:, :, 2])], axis=0)
        spread = path[-1 - len(path) // 10] - path[len(path) // 10]
        size, limit, what = np.linalg.norm(spread), _LARGEST_ROOM_M, "the point moves by {}"
    if size <= limit:
        return None
    evidence = f"{what.format(f'{size / stated_m:.0f}')}, so positions seem to be in millimetres"
    otherwise = 'if they are centimetres, multiply by 0.01 (unit = "cm"), and if pixels, leave out their z'
    return Finding("ambiguous", evidence, _times(METRES["mm"]), {"unit": "mm"}, otherwise)


def _times(metres: float) -> str:
    return f"multiply positions by {metres:g} to give metres"
