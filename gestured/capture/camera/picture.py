"""One picture from a camera, decoded only when, and only as large as, somebody needs it."""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

#: Shape (height, width, 3) in BGR order, or (height, width) for grey.
Image = NDArray[np.uint8]
#: Width and height in pixels.
Size = tuple[int, int]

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
            flag = next(flag for factor, flag in _JPEG_REDUCTIONS.items() if factor <= reduction)
            image = cv2.imdecode(jpeg, flag | cv2.IMREAD_IGNORE_ORIENTATION)
            # A frame that was damaged on the wire shows nobody; the next one will do.
            return np.zeros((size[1], size[0], 3), np.uint8) if image is None else cast(Image, image)

        return cls(t, size, decode)

    def image(self, reduction: float = 1) -> Image:
        """The picture in BGR: whole, or up to `reduction` times smaller where that is cheaper."""
        reduction = max(reduction, 1)
        if self._image is None or self._image.shape[1] * reduction < self.size[0]:
            self._image = self._decode(reduction)
        return self._image

    def thumbnail(self, side_px: int) -> Image:
        """The picture with its longer side scaled to `side_px`."""
        reduction = max(self.size) / side_px
        width, height = (max(1, round(length / reduction)) for length in self.size)
        # Sampling at twice the size and then averaging removes most noise, for far less than a full average.
        sampled = cv2.resize(self.image(reduction), (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
        return cast(Image, cv2.resize(sampled, (width, height), interpolation=cv2.INTER_AREA))

    def grey_thumbnail(self, side_px: int) -> Image:
        return cast(Image, cv2.cvtColor(self.thumbnail(side_px), cv2.COLOR_BGR2GRAY))
