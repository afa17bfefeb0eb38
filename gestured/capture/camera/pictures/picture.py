"""One picture from a camera, decoded only when, and only as large as, somebody needs it."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import cast

import cv2
import numpy as np
import simplejpeg
from numpy.typing import NDArray

#: Shape (height, width, 3) in BGR order, or (height, width) for grey.
Image = NDArray[np.uint8]
#: Width and height in pixels.
Size = tuple[int, int]
#: Left, top, right and bottom in pixels.
Box = tuple[int, int, int, int]

_JPEG_REDUCTIONS = 8, 4, 2, 1


def jpeg_size(jpeg: Image) -> Size | None:
    """None if its header is damaged."""
    try:
        height, width, *_ = simplejpeg.decode_jpeg_header(jpeg.ravel(), strict=False)
    except (ValueError, KeyError):  # the second is for an unknown colour space
        return None
    return width, height


def to_grey(bgr: Image) -> Image:
    return cast(Image, cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY))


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
            factor = next(factor for factor in _JPEG_REDUCTIONS if factor <= reduction)
            width, height = (math.ceil(length / factor) for length in size)
            # Webcams pad their JPEGs, or leave out the end marker. OpenCV prints a line for each of the first
            # kind, and refuses the second.
            with suppress(ValueError):
                if jpeg_size(jpeg) == size:
                    options = {"min_width": width, "min_height": height, "strict": False}
                    return cast(Image, simplejpeg.decode_jpeg(jpeg.ravel(), "BGR", **options))
            return np.zeros((size[1], size[0], 3), np.uint8)  # It shows nobody, and the next one will do.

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
        return to_grey(self.thumbnail(side_px))
