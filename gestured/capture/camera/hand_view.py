"""Following one hand through one camera's pictures."""

import math

import numpy as np

from gestured.arrays import Floats
from gestured.capture.camera.crop import Crop
from gestured.capture.camera.hand import Hand, HandEstimator
from gestured.capture.camera.picture import Picture

_RUN_EVERY_S = 0.045


class HandTracker:
    def __init__(self, estimator: HandEstimator) -> None:
        self._estimator = estimator
        self.hand: Hand | None = None
        self._run_t = -math.inf

    def follow(self, picture: Picture, moved_px: Floats, expected: Crop | None) -> None:
        if self.hand:
            self.hand = self.hand.moved(np.nan_to_num(moved_px))
        if picture.t - self._run_t < _RUN_EVERY_S:
            return
        self._run_t = picture.t
        crop = self.hand.crop() if self.hand else expected
        self.hand = crop and self._estimator.settle(picture, crop)
