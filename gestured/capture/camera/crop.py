"""A turned square of a picture: what a landmark network sees."""

import math
from typing import NamedTuple, cast

import cv2
import numpy as np

from gestured.capture.camera.pictures.picture import Image, Picture
from gestured.support.arrays import Floats

_SLACK = 0.3


class Crop(NamedTuple):
    """`up` runs from the centre to the middle of the top edge. Both are in pixels of the whole picture."""

    centre: Floats
    up: Floats

    @property
    def side_px(self) -> float:
        return 2 * math.hypot(*self.up)

    def moved(self, by_px: Floats) -> "Crop":
        return Crop(self.centre + by_px, self.up)

    def resembles(self, other: "Crop") -> bool:
        """Whether the two differ so little in place, size and turn that a network reads both as well."""
        return math.dist(self.centre, other.centre) + math.dist(self.up, other.up) < _SLACK * self.side_px

    def to_picture(self, side_px: int) -> Floats:
        """The (2, 3) affine map from an upright square of that many pixels to the picture."""
        half = side_px / 2
        x, y = -self.up / half
        return np.array([[y, x, self.centre[0] - half * (x + y)], [-x, y, self.centre[1] - half * (y - x)]])

    def cut(self, picture: Picture, side_px: int) -> Image:
        image = picture.image(self.side_px / side_px)
        scale = image.shape[1] / picture.size[0]
        to_image = self.to_picture(side_px) * scale
        to_image[:, 2] += (scale - 1) / 2  # coordinates name the centres of pixels
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cast(
            Image, cv2.warpAffine(image, to_image, (side_px, side_px), None, flags, cv2.BORDER_REPLICATE)
        )
