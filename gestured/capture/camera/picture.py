"""One picture from a camera, decoded only when, and only as large as, somebody needs it."""

import math
from collections.abc import Callable
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

#: Shape (height, width, 3) in BGR order, or (height, width) for grey.
Image = NDArray[np.uint8]
#: Width and height in pixels.
Size = tuple[int, int]
#: Left, top, right and bottom in pixels.
Box = tuple[int, int, int, int]

_JPEG_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    1: cv2.IMREAD_COLOR,
}


class Picture:
    """`t` is on its feed's clock. `decode(n)` gives the image, up to n times smaller than `size`."""

    def __init__(self, t: float, size: Size, decode: Callable[[float], Image]) -> None:
        self.t = t
        self.size = size
        self._decode = decode
        self._image: Image | None = None

    @classmethod
    def of(cls, t: float, image: Image) -> "Picture":
        return cls(t, (image.shape[1], image.shape[0]), lambda _: image)

    @classmethod
    def of_jpeg(cls, t: float, size: Size, jpeg: Image) -> "Picture":
        def decode(reduction: float) -> Image:
            factor, flag = next(entry for entry in _JPEG_REDUCTIONS.items() if entry[0] <= reduction)
            image = cv2.imdecode(jpeg, flag | cv2.IMREAD_IGNORE_ORIENTATION) if jpeg.size else None
            if image is None or image.shape[1::-1] != tuple(math.ceil(length / factor) for length in size):
                # A frame that was damaged on the wire shows nobody; the next one will do.
                return np.zeros((size[1], size[0], 3), np.uint8)
            return cast(Image, image)

        return cls(t, size, decode)

    def image(self, reduction: float = 1) -> Image:
        """The picture in BGR: whole, or up to `reduction` times smaller where that is cheaper."""
        reduction = max(reduction, 1)
        if self._image is None or self._image.shape[1] * reduction < self.size[0]:
            self._image = self._decode(reduction)
        return self._image

    def thumbnail(self, side_px: int) -> Image:
        """The picture with its longer side scaled to `side_px`."""
        width, height = (max(1, round(length * side_px / max(self.size))) for length in self.size)
        return self.part((0, 0, *self.size), (width, height))

    def part(self, box: Box, size: Size) -> Image:
        """What lies in the box, scaled to `size`."""
        image = self.image((box[2] - box[0]) / size[0])
        left, top, right, bottom = (edge * image.shape[1] / self.size[0] for edge in box)
        inside = image[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
        # Sampling at twice the size and then averaging removes most noise, for far less than a full average.
        sampled = cv2.resize(inside, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
        return cast(Image, cv2.resize(sampled, size, interpolation=cv2.INTER_AREA))

    def grey_thumbnail(self, side_px: int) -> Image:
        return cast(Image, cv2.cvtColor(self.thumbnail(side_px), cv2.COLOR_BGR2GRAY))
