"""Optical flow: where a few points of one picture have gone in the next."""

from typing import NamedTuple

import cv2
import numpy as np

from gestured.capture.camera.pictures.picture import Box, Image, Picture, to_grey
from gestured.support.arrays import Floats

_MARGIN_PX = 20
_PATCH_PX = (11, 11)
_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
_CHANGE_GREY_LEVELS, _HAND_AREA_PX = 30, 60


class FlowWindow(NamedTuple):
    """A small grey copy of the part of a picture that holds the points."""

    box: Box
    grey: Image

    @classmethod
    def around(cls, picture: Picture, pixels: Floats, reduction: float) -> "FlowWindow":
        margin = _MARGIN_PX * reduction
        inside = pixels.clip(0, picture.size)
        left, top = np.maximum(inside.min(axis=0) - margin, 0).astype(int).tolist()
        right, bottom = np.minimum(inside.max(axis=0) + margin, picture.size).astype(int).tolist()
        box = left, top, right, bottom
        size = max(2, round((right - left) / reduction)), max(2, round((bottom - top) / reduction))
        return cls(box, to_grey(picture.part(box, size)))

    def onto(self, picture: Picture) -> "FlowWindow":
        """The same part of another picture."""
        height, width = self.grey.shape
        return FlowWindow(self.box, to_grey(picture.part(self.box, (width, height))))

    def flow(self, later: "FlowWindow", pixels: Floats) -> tuple[Floats, Floats]:
        """How far each of the (n, 2) points has moved, and by how many grey levels its patch differs."""
        left, top, right, bottom = self.box
        height, width = self.grey.shape
        reduction = np.array([(right - left) / width, (bottom - top) / height])
        starts = ((pixels - (left, top)) / reduction - 0.5).astype(np.float32)
        ends, tracked, mismatch = cv2.calcOpticalFlowPyrLK(
            self.grey,
            later.grey,
            starts,
            starts.copy(),
            winSize=_PATCH_PX,
            maxLevel=2,
            criteria=_UNTIL,
            minEigThreshold=0,
        )
        return (ends - starts) * reduction, np.where(tracked[:, 0], mismatch[:, 0], np.inf)

    def differs(self, later: "FlowWindow") -> bool:
        """Whether as much has changed as a hand would change by coming into view."""
        changed = cv2.absdiff(self.grey, later.grey) > _CHANGE_GREY_LEVELS
        return int(np.count_nonzero(changed)) > _HAND_AREA_PX
