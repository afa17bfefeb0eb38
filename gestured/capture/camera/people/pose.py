"""A person as one camera sees them."""

import math
from typing import NamedTuple

import numpy as np

from gestured.capture.camera.crop import Crop
from gestured.motion.body import BODY_POINTS, OPPOSITE, SIDES
from gestured.support.arrays import Floats

#: A pose has the rows of a frame, then these. They help to match views and to find which way is up.
LANDMARKS = (*BODY_POINTS, "left_hip", "right_hip", "left_ankle", "right_ankle", "nose")
HEAD, NOSE = LANDMARKS.index("head"), LANDMARKS.index("nose")
SHOULDERS, ELBOWS, WRISTS, INDEXES, THUMBS, HIPS, ANKLES = (
    [LANDMARKS.index(f"{side}_{joint}") for side in SIDES]
    for joint in ("shoulder", "elbow", "wrist", "index", "thumb", "hip", "ankle")
)
#: For each row, the row of the same landmark on the other side of the body.
OTHER_SIDE = np.array([*OPPOSITE[: len(BODY_POINTS)], *HIPS[::-1], *ANKLES[::-1], NOSE])

#: The visibility above which a landmark is taken to be seen.
VISIBLE = 0.5
CROP_PX = 256
_MARGIN = 1.25


class Region(NamedTuple):
    """The circle around a whole body: `hips` is its centre and `top` the point above the head, in pixels."""

    hips: Floats
    top: Floats

    @property
    def radius_px(self) -> float:
        return math.dist(self.top, self.hips)

    @property
    def scale(self) -> float:
        """Pixels of the picture to one of the crop."""
        return 2 * _MARGIN * self.radius_px / CROP_PX

    def crop(self) -> Crop:
        return Crop(self.hips, _MARGIN * (self.top - self.hips))


class Pose(NamedTuple):
    """One row per entry of LANDMARKS. Left and right are the network's opinion, and may be reversed."""

    #: (rows, 2), in the full-size picture. Hidden landmarks are guessed, even outside the picture.
    pixels: Floats
    #: (rows,), from 0 to 1; 0 outside the picture.
    visibility: Floats
    #: (rows, 3), the network's own guess in metres from the hips: x to the picture's right, y down, z away.
    shape_m: Floats
    #: Where to look in the next picture.
    region: Region

    def drops(self, wrists_px: Floats | None = None) -> Floats:
        """(2,): how far down the body the wrists, or these points, are from the shoulders, in body radii."""
        up = self.region.top - self.region.hips
        below = self.pixels[SHOULDERS] - (self.pixels[WRISTS] if wrists_px is None else wrists_px)
        drops: Floats = below @ up / (up @ up)
        return drops

    def swapped(self) -> "Pose":
        return Pose(
            self.pixels[OTHER_SIDE], self.visibility[OTHER_SIDE], self.shape_m[OTHER_SIDE], self.region
        )
