"""Bodies from one view, with the network's own guess at depth."""

import math
from collections.abc import Sequence

import numpy as np

from gestured.arrays import Bools, Floats
from gestured.capture.camera.hand import Hand
from gestured.capture.camera.hand_geometry import ADULT_BONES_M, along_rays, bone_lengths
from gestured.capture.camera.picture import Size
from gestured.capture.camera.pose import HEAD, HIPS, SHOULDERS, VISIBLE, Pose
from gestured.capture.camera.space import ADULT_RADIUS_M, Sighting, Space
from gestured.motion.body import OPPOSITE, ROW, SIDES

_TRUNK = [HEAD, *SHOULDERS, *HIPS]
_RANGE_EASING = 0.1
_HANDS = np.array([[ROW[f"{side}_{joint}"] for joint in ("wrist", "index", "thumb")] for side in SIDES])
#: A hand whose visibility is under this share of the other's is a guess.
_GUESSED = 0.86


class SingleSpace(Space):
    """A level camera that faces the person. It is the origin."""

    def __init__(self, field_of_view_deg: float, *, mirrored: bool = False) -> None:
        self._half_width = math.tan(math.radians(field_of_view_deg) / 2)
        self._mirrored = mirrored
        self._centre_px, self._focal_px = np.zeros(2), 1.0

    def resize(self, sizes: Sequence[Size]) -> None:
        self._centre_px, self._focal_px = np.divide(sizes[0], 2), max(sizes[0]) / 2 / self._half_width

    def sight(self, poses: Sequence[Pose], previous: Sighting | None) -> Sighting | None:
        (pose,) = poses
        if pose.visibility[SHOULDERS].max() < VISIBLE:
            return None
        slopes = (pose.pixels - self._centre_px) / self._focal_px
        # The picture places a point more exactly than the network's shape does, which gives only its depth.
        depth_m = _range_m(pose.shape_m[_TRUNK, :2], slopes[_TRUNK])
        if previous is not None:
            depth_m += (1 - _RANGE_EASING) * (previous.neck[2] - depth_m)
        depths_m = depth_m + pose.shape_m[:, 2] - pose.shape_m[SHOULDERS, 2].mean()
        points = np.column_stack([-slopes * depths_m[:, None], depths_m])
        left, right = points[SHOULDERS]
        neck = (left + right) / 2
        body = np.where((_seen(pose.visibility) & (depths_m > 0))[:, None], points, np.nan)
        sighting = Sighting((pose,), body, neck, right - left, ADULT_RADIUS_M, float(np.linalg.norm(neck)))
        return sighting if previous is None else sighting.continuing(previous)

    def lift(self, views: Sequence[Hand | None], wrist: Floats) -> Floats | None:
        (hand,) = views
        if hand is None:
            return None
        rays = np.column_stack([(self._centre_px - hand.pixels) / self._focal_px, np.ones(len(hand.pixels))])
        points = along_rays(hand, rays / np.linalg.norm(rays, axis=1, keepdims=True), self._focal_px)
        return points * (ADULT_BONES_M / float(bone_lengths(points).sum()))

    def place(self, points: Floats) -> Floats:
        return points[OPPOSITE] * (-1, 1, 1) if self._mirrored else points


def _seen(visibility: Floats) -> Bools:
    """With one hand out of the picture, the network often puts it on top of the other, less surely."""
    seen, wrists = visibility > VISIBLE, visibility[_HANDS[:, 0]]
    seen[_HANDS[wrists < _GUESSED * wrists.max()]] = False
    return seen


def _range_m(shape_m: Floats, slopes: Floats) -> float:
    """How far away an (n, 2) shape must be to look as large as it does."""
    return math.sqrt(shape_m.var(axis=0).sum() / slopes.var(axis=0).sum())
