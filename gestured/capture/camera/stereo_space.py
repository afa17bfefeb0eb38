"""Bodies from two calibrated views."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestured.arrays import Floats
from gestured.capture.camera.axes import KioskAxes
from gestured.capture.camera.hand import Hand
from gestured.capture.camera.hand_geometry import along_rays, fused
from gestured.capture.camera.matching import match
from gestured.capture.camera.picture import Size
from gestured.capture.camera.pose import Pose, Region
from gestured.capture.camera.rig import Camera, Rig
from gestured.capture.camera.settings import Zone
from gestured.capture.camera.space import ADULT_RADIUS_M, Sighting, Space
from gestured.motion.body import no_points

#: Somebody who is being followed may lean this far out of the zone.
_ZONE_SLACK_M = 0.15


class StereoSpace(Space):
    def __init__(self, rig: Rig, zone: Zone | None = None) -> None:
        self.rig = self._calibrated = rig
        self.axes = KioskAxes(rig)
        self._zone = zone

    def resize(self, sizes: Sequence[Size]) -> None:
        left, right = map(Camera.at_size, self._calibrated.cameras, sizes)
        self.rig = replace(self._calibrated, left=left, right=right)

    def sight(self, poses: Sequence[Pose], previous: Sighting | None) -> Sighting | None:
        return match(self.rig, poses[0], poses[1], previous)

    def lift(self, views: Sequence[Hand | None], wrist: Floats) -> Floats | None:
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
        return fused(seen, centres) if seen else None

    def learn(self, sighting: Sighting, elapsed_s: float) -> None:
        self.axes.learn(sighting, elapsed_s)

    def place(self, points: Floats) -> Floats:
        return self.axes(points) if self.axes.is_known else no_points()

    def admits(self, sighting: Sighting, *, followed: bool) -> bool:
        if self._zone is None:
            return True
        if not self.axes.is_known:
            self.axes.learn(sighting, 0.01)
        x, _, z = self.axes(sighting.neck) - self.axes(self.rig.middle)
        slack = _ZONE_SLACK_M if followed else 0
        spans = (x, self._zone.x), (z, self._zone.z)
        return all(low - slack <= value <= high + slack for value, (low, high) in spans)

    def elsewhere(self, view: int, pose: Pose) -> dict[int, Region]:
        here, there = self.rig.cameras[view], self.rig.cameras[1 - view]
        rays = here.rays(np.array(pose.region))
        distance = ADULT_RADIUS_M / self.axes.scale / np.linalg.norm(rays[0] - rays[1])
        ends = here.centre + distance * rays
        if (ends @ there.rotation[2] + there.translation[2]).min() < 0.1 * distance:
            return {}
        region = Region(*there.project(ends))
        return {1 - view: region} if region.radius_px < 4 * max(there.size) else {}

    def placed_zone(self) -> dict[str, list[float]] | None:
        """The zone in the coordinates of the frames, whose origin need not be between the cameras."""
        if self._zone is None or not self.axes.is_known:
            return None
        x, _, z = self.axes(self.rig.middle).round(1).tolist()
        return {"x": [end + x for end in self._zone.x], "z": [end + z for end in self._zone.z]}
