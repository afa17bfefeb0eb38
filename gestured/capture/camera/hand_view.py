"""Following one hand through one camera's pictures, with as few runs of the network as its changes allow.

A hand keeps its last shape, and goes where the arm takes it, for as long as it looks as it did.
"""

import math
from typing import NamedTuple, cast

import cv2
import numpy as np

from gestured.arrays import Floats
from gestured.capture.camera.crop import Crop
from gestured.capture.camera.hand import CROP_PX, Hand, HandEstimator
from gestured.capture.camera.picture import Image, Picture

#: The least time between runs. At 30 or 60 pictures a second, a change then waits for 33 ms at most.
_REST_S = 0.045
#: The most time between runs, however still the hand is.
_LONGEST_S = 0.5
#: A blur is soon over, and a glove is not. So a missing hand is sought at once, and later seldom.
_EAGER_S, _RETRY_S = 0.5, 0.2
#: A pixel of a patch is about 7 mm, so this is a fingertip that has moved by its own width.
_PATCH_PX, _CHANGE_GREY_LEVELS, _CHANGED_PIXELS = 40, 14, 4


class _Look(NamedTuple):
    """The place that the network last saw, where the arm has carried that since, and how it looked."""

    t: float
    crop: Crop
    carried: Crop
    patch: Image


class HandTracker:
    def __init__(self, estimator: HandEstimator) -> None:
        self._estimator = estimator
        self.hand: Hand | None = None
        self._look: _Look | None = None
        self._sought_t = 0.0

    @property
    def looked_t(self) -> float:
        return self._look.t if self._look else -math.inf

    def is_due(self, t: float) -> bool:
        """Whether a change in the picture at `t` would be worth a run of the network."""
        if self._look is None:
            return True
        retry_s = _RETRY_S if t - self._sought_t > _EAGER_S else 0
        return t - self._look.t > (_REST_S if self.hand else retry_s)

    def prepare(self, picture: Picture) -> None:
        if self.hand and self._look and self.is_due(picture.t):
            picture.image(self._look.crop.side_px / CROP_PX)

    def forget(self) -> None:
        self.hand = self._look = None

    def carry(self, by_px: Floats) -> None:
        self.hand = self.hand and self.hand.moved(by_px)
        if look := self._look:
            self._look = look._replace(carried=look.carried.moved(by_px))

    def follow(self, picture: Picture, expected: Crop | None = None) -> None:
        """Look where the hand was, or else where it is `expected`, unless nothing has changed."""
        if self._has_changed(picture) and (crop := self.hand.crop if self.hand else expected):
            if self.hand or self._look is None:
                self._sought_t = picture.t
            self.hand = self._estimator.settle(picture, crop)
            self._remember(picture, self.hand.crop if self.hand else crop)

    def wait(self, picture: Picture) -> None:
        """Leave this picture to another view, and only note whether the hand is still as it was read."""
        if self.hand and not self.hand.is_stale and self._has_changed(picture):
            self.hand = self.hand._replace(is_stale=True)

    def start(self, picture: Picture, hand: Hand) -> None:
        self.hand = hand
        self._remember(picture, hand.crop)

    def _has_changed(self, picture: Picture) -> bool:
        look = self._look
        if look is None or picture.t - look.t >= _LONGEST_S or (self.hand and self.hand.is_stale):
            return True
        # The body's wrist jitters, so a hand that has not moved at all may have been carried too.
        return all(
            np.count_nonzero(cv2.absdiff(look.patch, _patch(picture, crop)) > _CHANGE_GREY_LEVELS)
            >= _CHANGED_PIXELS
            for crop in (look.crop, look.carried)
        )

    def _remember(self, picture: Picture, crop: Crop) -> None:
        self._look = _Look(picture.t, crop, crop, _patch(picture, crop))


def _patch(picture: Picture, crop: Crop) -> Image:
    grey = cv2.cvtColor(crop.cut(picture, 2 * _PATCH_PX), cv2.COLOR_BGR2GRAY)
    return cast(Image, cv2.resize(grey, (_PATCH_PX, _PATCH_PX), interpolation=cv2.INTER_AREA))
