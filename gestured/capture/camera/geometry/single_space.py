"""Bodies from one view, with the network's own guess at depth."""

import math
from collections.abc import Sequence

import numpy as np

from gestured.capture.camera.geometry.space import ADULT_RADIUS_M, Sighting, Space
from gestured.capture.camera.hands.geometry import ADULT_BONES_M, along_rays, bone_lengths
from gestured.capture.camera.hands.hand import Hand
from gestured.capture.camera.people.pose import HEAD, HIPS, SHOULDERS, VISIBLE, Pose
from gestured.capture.camera.people.upright import Upright
from gestured.capture.camera.pictures.picture import Size
from gestured.capture.camera.settings import Edge, Zone
from gestured.motion.body import OPPOSITE, ROW, SIDES
from gestured.support.arrays import Bools, Floats

_TRUNK = [HEAD, *SHOULDERS, *HIPS]
_RANGE_EASING = 0.1
_HANDS = np.array([[ROW[f"{side}_{joint}"] for joint in ("wrist", "index", "thumb")] for side in SIDES])
#: A hand whose visibility is under this share of the other's is a guess.
_GUESSED = 0.86
#: A hand that seems nearer than this in a photograph was more likely cut out of a larger one.
_CLOSE_UP_M = 1.0


class SingleSpace(Space):
    """A camera that faces the person squarely, with any edge up. It is the origin."""

    def __init__(
        self,
        field_of_view_deg: float,
        zone: Zone | None = None,
        *,
        mirrored: bool = False,
        up: Edge | None = None,
        may_be_cropped: bool = False,
    ) -> None:
        super().__init__(zone)
        # A hand does not show where its owner stands.
        self.takes_lone_hands = zone is None
        self.upright = Upright(up)
        self._half_width = math.tan(math.radians(field_of_view_deg) / 2)
        self._mirrored, self._may_be_cropped = mirrored, may_be_cropped
        self._centre_px = np.zeros(2)

    @property
    def up_in_picture(self) -> Floats:
        return self.upright.direction

    @property
    def cameras_at(self) -> Floats:
        return np.zeros(3)

    def resize(self, sizes: Sequence[Size]) -> None:
        self._centre_px, self.focal_px = np.divide(sizes[0], 2), max(sizes[0]) / 2 / self._half_width

    def reconstruct(self, poses: Sequence[Pose], previous: Sighting | None) -> Sighting | None:
        (pose,) = poses
        if pose.visibility[SHOULDERS].max() < VISIBLE:
            return None
        slopes = (pose.pixels - self._centre_px) / self.focal_px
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
        return sighting if previous is None else sighting.with_sides_of(previous)

    def reconstruct_hand(self, views: Sequence[Hand | None], wrist: Floats) -> Floats | None:
        (hand,) = views
        if hand is None:
            return None
        points = self._back_projected(hand, self.focal_px)
        if self._may_be_cropped and points[0, 2] < _CLOSE_UP_M:
            return self._back_projected(hand, self.focal_px * _CLOSE_UP_M / points[0, 2])
        return points

    def learn(self, sighting: Sighting, elapsed_s: float) -> bool:
        return self.upright.learn(sighting.poses[0], elapsed_s)

    def to_kiosk(self, points: Floats) -> Floats:
        return self._turned(points[OPPOSITE] if self._mirrored else points)

    def offset_from_cameras(self, sighting: Sighting) -> Floats:
        self.learn(sighting, 0.001)  # The first visitor may be all that shows which way is sideways.
        return self._turned(sighting.neck)

    def _back_projected(self, hand: Hand, focal_px: float) -> Floats:
        rays = np.column_stack([self._centre_px - hand.pixels, np.full(len(hand.pixels), focal_px)])
        points = along_rays(hand, rays / np.linalg.norm(rays, axis=1, keepdims=True), focal_px)
        return points * (ADULT_BONES_M / float(bone_lengths(points).sum()))

    def _turned(self, points: Floats) -> Floats:
        x, y = -self.upright.direction
        across = -1 if self._mirrored else 1
        turn: Floats = np.array([[across * y, x, 0], [-across * x, y, 0], [0, 0, 1]])
        return points @ turn


def _seen(visibility: Floats) -> Bools:
    """With one hand out of the picture, the network often puts it on top of the other, less surely."""
    seen, wrists = visibility > VISIBLE, visibility[_HANDS[:, 0]]
    seen[_HANDS[wrists < _GUESSED * wrists.max()]] = False
    return seen


def _range_m(shape_m: Floats, slopes: Floats) -> float:
    """How far away an (n, 2) shape must be to look as large as it does."""
    return math.sqrt(shape_m.var(axis=0).sum() / slopes.var(axis=0).sum())
