"""MediaPipe's landmarks: their numbers, and the way from a picture's coordinates to ours."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gestured.motion.body import BODY_POINTS, HAND, ROW, SHOULDERS, SIDES
from gestured.motion.checks.unit import BODY_BONES, bone_lengths
from gestured.motion.formats.point_names import words
from gestured.motion.formats.vocabulary import MEDIAPIPE_HAND, MEDIAPIPE_POSE
from gestured.support.arrays import Floats

#: A landmark that is less visible is MediaPipe's guess.
VISIBLE = 0.5

_FILLER = {"pose", "landmark", "landmarks", "lm"}
_ONLY_ITS_NAMES = re.compile(r"eye inner|mouth|foot index|thumb cmc|finger mcp|pinky mcp")
#: The counts of a pose's landmarks alone, and with those of hands and a face after them.
_POSE_COUNTS = (25, 33, 75, 501, 511, 543, 553)
_HAND_BONES = {
    (f"{side}_{start}", f"{side}_{end}"): length_m
    for side in SIDES
    for start, end, length_m in (
        ("wrist", "index1", 0.093),
        ("wrist", "little1", 0.079),
        ("index1", "little1", 0.06),
    )
}
_PICTURES = ((16, 9), (4, 3), (9, 16), (3, 4), (1, 1))
#: How much better each later, rarer shape in that list must fit to be chosen.
_RARER = 0.05
#: A pose's depth is exaggerated. At this share of it, the arms' bones vary least in length.
_POSE_DEPTH = 0.3


def landmark_names(names: Sequence[str]) -> tuple[list[str], bool]:
    """The names with MediaPipe's numbers spelt out, and whether the landmarks are MediaPipe's."""
    parts = [[word for word in words(name) if word not in _FILLER] for name in names]
    parts = [[each[0], *each[2:]] if each[1:3] == ["hand", "hand"] else each for each in parts]
    renamed = [" ".join(each) for each in parts]
    is_mediapipe = any(map(_ONLY_ITS_NAMES.search, renamed))
    # A pose's pinky is a knuckle, and would be the only finger joint of its hand.
    renamed = [
        "" if is_mediapipe and name.endswith(("left pinky", "right pinky")) else name for name in renamed
    ]
    groups: dict[str, dict[int, int]] = defaultdict(dict)
    for position, each in enumerate(parts):
        if each and each[-1].isdigit():
            groups[" ".join(each[:-1])][int(each[-1][:9])] = position
    for group, positions in groups.items():
        if numbering := _numbering(group, set(positions)):
            is_mediapipe = True
            for number, position in positions.items():
                renamed[position] = numbering.get(number, "")
    return renamed, is_mediapipe


def _numbering(group: str, numbers: set[int]) -> dict[int, str]:
    first = int(min(numbers) == 1 and max(numbers) == len(numbers))
    if "face" in group:
        return {}
    if len(numbers) == len(MEDIAPIPE_HAND) == max(numbers) + 1 - first:
        side = next((side for side in SIDES if re.search(rf"{side}|^{side[0]}h?\b", group)), "")
        return {first + number: f"{side or group} {name}" for number, name in enumerate(MEDIAPIPE_HAND)}
    is_part_of_a_pose = not group and {11, 12, 15, 16} <= numbers and not {1, 4} & numbers
    if len(numbers) in _POSE_COUNTS or is_part_of_a_pose:
        start = "" if len(group) < 3 else group
        return {first + number: f"{start} {name}" for number, name in MEDIAPIPE_POSE.items()}
    return {}


class Conversion(NamedTuple):
    """How to take landmarks to metres on our axes."""

    #: For x, y and z.
    factors: Floats
    #: The share of a pose's depth that is kept.
    pose_depth: float
    #: What was assumed, for the user.
    remark: str

    def convert(self, points: Floats) -> Floats:
        points = points * self.factors
        has_pose = np.isfinite(points[:, SHOULDERS]).any()
        if not has_pose or self.pose_depth == 1:
            return points
        fingers = [HAND[side][1:] for side in SIDES] if points.shape[1] > len(BODY_POINTS) else []
        from_wrists = [points[:, rows, 2] for rows in fingers]
        points[..., 2] *= self.pose_depth
        for side, rows, depths in zip(SIDES, fingers, from_wrists, strict=False):
            if np.isfinite(points[:, ROW[f"{side}_index1"]]).any():  # A hand's depth is from its wrist.
                points[:, rows, 2] = depths + points[:, [HAND[side][0]], 2]
        return points


def find_conversion(points: Floats, size: tuple[int, int] | None) -> Conversion | None:
    """Infer it from `points` (frames, rows, 3) and the picture's size. None if no bone can be measured."""
    bones = _seen(points, BODY_BONES) or (points.shape[1] > len(BODY_POINTS) and _seen(points, _HAND_BONES))
    if not bones:
        return None
    centre = np.nanmedian(points[..., :2], axis=(0, 1))
    if np.nansum(points[:, ROW["head"], 1] - points[:, ROW["left_shoulder"], 1]) > 0 and centre.min() < 0.05:
        return Conversion(np.ones(3), 1.0, "")  # Somebody has turned it the right way up already.
    if centre.min() < 0.05:
        return Conversion(np.array([-1.0, -1.0, 1.0]), 1.0, "MediaPipe's world landmarks are read as metres")
    if centre.max() > 3:
        deepest = np.nanmax(np.abs(points[..., 2]), initial=0)
        stretch = np.array([1, 1, 1 if deepest > 5 else size[0] if size else np.nan])
        loses_depth = deepest > 0 and np.isnan(stretch[2])
        what = "pixels, with no depth unless `picture` gives its size" if loses_depth else "pixels"
    else:
        width, height = size or min(
            _PICTURES, key=lambda shape: _fit(points, bones, *shape)[1] + _RARER * _PICTURES.index(shape)
        )
        stretch, what = np.array([width, height, width]), f"those of a {width}:{height} picture"
    metres = _fit(points, bones, stretch[0], stretch[1])[0]
    remark = f"MediaPipe's coordinates are read as {what}, not mirrored, and scaled to an average adult"
    return Conversion(stretch * (-metres, -metres, metres), _POSE_DEPTH, remark)


def _seen(points: Floats, bones: dict[tuple[str, str], float]) -> dict[tuple[str, str], float]:
    return {bone: length for bone, length in bones.items() if len(bone_lengths(points[..., :2], bone))}


def _fit(
    points: Floats, bones: dict[tuple[str, str], float], width: float, height: float
) -> tuple[float, float]:
    """The metres in a unit of such a picture, and how far the bones disagree about it."""
    flat = points[..., :2] * (width, height)
    # A bone shows its whole length only while it lies across the view.
    scales = np.log([length / np.percentile(bone_lengths(flat, bone), 75) for bone, length in bones.items()])
    across, others = scales[0], scales[1:] if len(scales) > 1 else scales
    return float(np.exp(np.median(scales))), float(abs(across - np.median(others)))
