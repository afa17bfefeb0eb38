"""The geometry of calibrated cameras."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from gestured.capture.camera.pictures.picture import Size
from gestured.errors import InputError
from gestured.support.arrays import Floats

# Some tools round a width up to a multiple of 16, so 1080 is calibrated as 1088.
_SIZE_SLACK_PX = 16
#: How far from the middle of the picture an optical centre may lie, as a share of half its size.
_CENTRE_SLACK = 0.15
_UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-3)
# OpenCV 5 gave undistortPoints the stopping rule that OpenCV 4 has under another name.
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)


@dataclass(frozen=True, eq=False)
class Camera:
    """OpenCV's model: a world point p is at `rotation @ p + translation`, with x right, y down, z ahead."""

    name: str
    size: Size
    matrix: Floats
    distortions: Floats
    #: A (3, 3) matrix.
    rotation: Floats
    translation: Floats
    fisheye: bool = False
    #: Some tools do not know the size, and write twice the optical centre in its place.
    size_is_guessed: bool = False

    @cached_property
    def centre(self) -> Floats:
        return -self.rotation.T @ self.translation

    def project(self, points: Floats) -> Floats:
        """(n, 3) world points to (n, 2) pixels."""
        seen = (points @ self.rotation.T + self.translation)[None]
        lens = cv2.fisheye if self.fisheye else cv2
        pixels, _ = lens.projectPoints(seen, np.zeros(3), np.zeros(3), self.matrix, self.distortions)
        return np.asarray(pixels, np.float64).reshape(-1, 2)

    def rays(self, pixels: Floats) -> Floats:
        """(n, 2) pixels to (n, 3) unit directions in the world."""
        distorted = np.ascontiguousarray(pixels, np.float64)[:, None]
        if self.fisheye:
            flat = cv2.fisheye.undistortPoints(distorted, self.matrix, self.distortions)
        else:
            flat = _undistort(
                distorted, self.matrix, self.distortions, R=None, P=None, criteria=_UNDISTORT_UNTIL
            )
        rays: Floats = flat[:, 0] @ self.rotation[:2] + self.rotation[2]
        rays /= np.sqrt((rays * rays).sum(axis=1, keepdims=True))
        return rays

    def at_size(self, size: Size) -> "Camera":
        """The same camera when it delivers pictures of another size."""
        slack_px = _CENTRE_SLACK * max(self.size) if self.size_is_guessed else _SIZE_SLACK_PX
        if np.abs(np.subtract(size, self.size)).max() < slack_px:
            return replace(self, size=size, size_is_guessed=False)
        scale = max(size) / max(self.size)
        if self.size_is_guessed:
            raise InputError(
                f"camera {self.name!r} gives {size[0]}x{size[1]} pictures, and its calibration only guesses "
                f"that it was made at about {self.size[0]}x{self.size[1]}. Write the true `size` in the file"
            )
        if np.abs(np.divide(size, scale) - self.size).max() >= _SIZE_SLACK_PX:
            raise InputError(
                f"camera {self.name!r} was calibrated at {self.size[0]}x{self.size[1]} but gives "
                f"{size[0]}x{size[1]} pictures, which have another shape. Use the calibrated size and "
                "orientation, or run `gestured calibrate` again"
            )
        shift = (scale - 1) / 2
        resize = np.array([[scale, 0, shift], [0, scale, shift], [0, 0, 1]])
        return replace(self, size=size, matrix=resize @ self.matrix)


class Triangulation(NamedTuple):
    """Where n pairs of rays come closest, in the rig's unit."""

    #: (n, 3); NaN where the rays meet behind a camera, or never.
    points: Floats
    #: (n,), by how much the rays miss each other, with a sign that tells which passes above.
    gaps: Floats


@dataclass(frozen=True, eq=False)
class Rig:
    left: Camera
    right: Camera
    #: Whether the world is known to be in metres, and whether in the kiosk's axes. Other tools do not say.
    metric: bool = True
    oriented: bool = True

    @property
    def cameras(self) -> tuple[Camera, Camera]:
        return self.left, self.right

    @cached_property
    def middle(self) -> Floats:
        return (self.left.centre + self.right.centre) / 2

    @cached_property
    def baseline(self) -> float:
        return float(np.linalg.norm(self.right.centre - self.left.centre))

    def triangulate(self, left_pixels: Floats, right_pixels: Floats) -> Triangulation:
        return self.intersect(self.left.rays(left_pixels), self.right.rays(right_pixels))

    def intersect(self, left_rays: Floats, right_rays: Floats) -> Triangulation:
        """Triangulate from (n, 3) unit directions."""
        x, y, z = across = self.right.centre - self.left.centre
        cosine = (left_rays * right_rays).sum(axis=1)
        sine_squared = 1 - cosine**2
        sine_squared[sine_squared < 1e-10] = np.nan
        left_along, right_along = left_rays @ across, right_rays @ across
        left_range = (left_along - cosine * right_along) / sine_squared
        right_range = (cosine * left_along - right_along) / sine_squared
        points = self.middle + (left_range[:, None] * left_rays + right_range[:, None] * right_rays) / 2
        points[(left_range <= 0) | (right_range <= 0)] = np.nan
        volume = (left_rays @ np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]) * right_rays).sum(axis=1)
        return Triangulation(points, volume / np.sqrt(sine_squared))

    def reframed(self, rotation: Floats, origin: Floats, scale: float = 1.0) -> "Rig":
        """The same cameras in a world whose points are `scale * rotation @ (p - origin)`."""
        left, right = (
            replace(
                camera,
                rotation=camera.rotation @ rotation.T,
                translation=scale * (camera.translation + camera.rotation @ origin),
            )
            for camera in self.cameras
        )
        return replace(self, left=left, right=right)
