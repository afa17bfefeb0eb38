"""Bodies from two calibrated views."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestured.capture.camera.geometry.axes import KioskAxes, OnSettled
from gestured.capture.camera.geometry.matching import match
from gestured.capture.camera.geometry.occlusion import fill_occluded
from gestured.capture.camera.geometry.rig import Camera, Rig
from gestured.capture.camera.geometry.space import ADULT_RADIUS_M, Sighting, Space
from gestured.capture.camera.hands.geometry import along_rays, fused
from gestured.capture.camera.hands.hand import Hand
from gestured.capture.camera.people.pose import Pose, Region
from gestured.capture.camera.pictures.picture import Size
from gestured.capture.camera.settings import Zone
from gestured.motion.body import no_points
from gestured.support.arrays import Floats


class StereoSpace(Space):
    def __init__(self, rig: Rig, zone: Zone | None = None, on_settled: OnSettled | None = None) -> None:
        super().__init__(zone)
        self.rig = self._calibrated = rig
        self.axes = KioskAxes(rig, on_settled)

    @property
    def cameras_at(self) -> Floats | None:
        return self.axes(self.rig.middle) if self.axes.is_known else None

    def resize(self, sizes: Sequence[Size]) -> None:
        left, right = map(Camera.at_size, self._calibrated.cameras, sizes)
        self.rig = replace(self._calibrated, left=left, right=right)
        self.focal_px = max(left.matrix[1, 1], right.matrix[1, 1])

    def reconstruct(self, poses: Sequence[Pose], previous: Sighting | None) -> Sighting | None:
        sighting = match(self.rig, poses[0], poses[1], previous)
        return sighting and fill_occluded(self.rig, sighting, previous)

    def reconstruct_hand(self, views: Sequence[Hand | None], wrist: Floats) -> Floats | None:
        if np.isnan(wrist[0]):
            return None
        seen = [
            camera.centre
            + math.dist(wrist, camera.centre)
            * along_rays(hand, camera.rays(hand.pixels), camera.matrix[1, 1])
            for camera, hand in zip(self.rig.cameras, views, strict=True)
            if hand
        ]
        centres = [camera.centre for camera, hand in zip(self.rig.cameras, views, strict=True) if hand]
        return fused(seen, centres, [hand.is_stale for hand in views if hand]) if seen else None

    def learn(self, sighting: Sighting, elapsed_s: float) -> bool:
        self.axes.learn(sighting, elapsed_s)
        return False

    def to_kiosk(self, points: Floats) -> Floats:
        return self.axes(points) if self.axes.is_known else no_points()

    def offset_from_cameras(self, sighting: Sighting) -> Floats:
        if not self.axes.is_known:
            self.axes.learn(sighting, 0.01)
        return self.axes(sighting.neck) - self.axes(self.rig.middle)

    def regions_in_other_views(self, view: int, pose: Pose) -> dict[int, Region]:
        here, there = self.rig.cameras[view], self.rig.cameras[1 - view]
        rays = here.rays(np.array(pose.region))
        distance = ADULT_RADIUS_M / self.axes.scale / np.linalg.norm(rays[0] - rays[1])
        ends = here.centre + distance * rays
        if (ends @ there.rotation[2] + there.translation[2]).min() < 0.1 * distance:
            return {}
        region = Region(*there.project(ends))
        return {1 - view: region} if region.radius_px < 4 * max(there.size) else {}
