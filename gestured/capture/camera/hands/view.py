"""Following one hand through one camera's pictures, with as few runs of the network as its changes allow.

Optical flow carries its points through small changes. After a larger one the hand is stale: it keeps its
shape, and goes where the arm takes it, until the network has read it again.
"""

import math

import numpy as np

from gestured.capture.camera.crop import Crop
from gestured.capture.camera.flow import FlowWindow
from gestured.capture.camera.hands.hand import CROP_PX, Hand, HandEstimator
from gestured.capture.camera.pictures.picture import Picture
from gestured.support.arrays import Floats

#: The least time between runs. At 30 or 60 pictures a second, a change then waits for 33 ms at most.
_REST_S = 0.045
#: The most time between runs, however still the hand is.
_LONGEST_S = 0.5
#: A hand that has been missing for over _QUICK_RETRIES_S is looked for only every _RETRY_S. Blur passes
#: quickly, so a longer absence likely has a cause that lasts, such as a glove.
_QUICK_RETRIES_S, _RETRY_S = 0.3, 0.2
#: Flow sees the network's crop at this size, where a pixel is about 4 mm.
_FLOW_CROP_PX = 64
#: In those pixels, how far flow may move a point against the rest of the hand.
_FLOW_REACH_PX = 4.0
#: The difference in grey levels at which flow has lost a point.
_MISMATCH = 18.0


class HandTracker:
    def __init__(self, estimator: HandEstimator) -> None:
        self._estimator = estimator
        self.hand: Hand | None = None
        #: When the network last ran.
        self.read_t = -math.inf
        self._sought_t = -math.inf
        #: The hand as it was then read, and how it looked.
        self._keyframe: tuple[Hand, FlowWindow] | None = None

    def is_rested(self, t: float) -> bool:
        is_quick = self.hand or t - self._sought_t < _QUICK_RETRIES_S
        return t - self.read_t > (_REST_S if is_quick else _RETRY_S)

    def prepare(self, picture: Picture) -> None:
        if self.hand:
            needed_px = CROP_PX if self.is_rested(picture.t) else _FLOW_CROP_PX
            picture.image(self.hand.crop.side_px / needed_px)

    def forget(self) -> None:
        self.hand, self.read_t = None, -math.inf

    def propagate(self, picture: Picture, wrist_moved_px: Floats) -> None:
        """Bring the hand into this picture without the network."""
        if self.hand:
            flowed = None if self.hand.is_stale else self._flowed(picture)
            self.hand = flowed or self.hand.moved(wrist_moved_px)._replace(is_stale=True)

    def read(self, picture: Picture, crop: Crop) -> None:
        if self.hand or self.read_t == -math.inf:
            self._sought_t = picture.t
        self.start(picture, self._estimator.acquire(picture, crop))

    def start(self, picture: Picture, hand: Hand | None) -> None:
        self.hand, self.read_t = hand, picture.t
        self._keyframe = hand and (
            hand,
            FlowWindow.around(picture, hand.pixels, hand.crop.side_px / _FLOW_CROP_PX),
        )

    def _flowed(self, picture: Picture) -> Hand | None:
        if self._keyframe is None or picture.t - self.read_t >= _LONGEST_S:
            return None
        hand, window = self._keyframe
        moves, mismatches = window.flow(window.onto(picture), hand.pixels)
        whole = moves.mean(axis=0)
        reach_px = _FLOW_REACH_PX * hand.crop.side_px / _FLOW_CROP_PX
        if mismatches.max() > _MISMATCH or np.abs(moves - whole).max() > reach_px:
            return None
        return hand._replace(pixels=hand.pixels + moves, crop=hand.crop.moved(whole))
