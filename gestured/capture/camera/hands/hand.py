"""A hand as one camera sees it, and MediaPipe's network that places its 21 points."""

import math
from typing import NamedTuple

import numpy as np

from gestured.capture.camera.crop import Crop
from gestured.capture.camera.inference import Network
from gestured.capture.camera.pictures.picture import Picture
from gestured.motion.body import HAND_JOINTS
from gestured.support.arrays import Floats

CROP_PX = 224
#: The network gives depth in this share of the unit of x and y.
_DEPTH_UNIT = 0.4
#: It also guesses the hand's shape in metres. That is far less exact, but errs in other ways.
_SHAPE_WEIGHT = 0.3
#: The presence above which an answer is believed.
_PRESENT = 0.5
_WORTH_ANOTHER_PASS, _MOST_PASSES = 0.1, 3
_KNUCKLES = [HAND_JOINTS.index(joint) for joint in ("index1", "middle1", "middle1", "ring1")]
#: The network was trained on crops twice the size of the box around these, which leave out the fingers' ends.
_CORE = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]


class Hand(NamedTuple):
    """One row per entry of HAND_JOINTS."""

    #: (21, 2), in the full-size picture.
    pixels: Floats
    #: (21,), how far behind the wrist each point is, in the same pixels.
    depths_px: Floats
    #: From 0 to 1: that this is a hand, and that it is a right hand if the picture is not mirrored.
    presence: float
    rightness: float
    #: Where the network sees this hand best.
    crop: Crop
    #: Whether the hand has changed since.
    is_stale: bool = False

    def moved(self, by_px: Floats) -> "Hand":
        return self._replace(pixels=self.pixels + by_px, crop=self.crop.moved(by_px))


class HandEstimator:
    """Holds nothing between calls, so one serves any number of hands on one thread."""

    def __init__(self, network: bytes) -> None:
        self._network = Network(network, black=0)

    def locate(self, picture: Picture, crop: Crop) -> Hand:
        """The network's answer for the crop. Its `presence` says whether to believe it."""
        raw, presence, rightness, shape = self._network(crop.cut(picture, CROP_PX))
        points, shape_m = (each.reshape(-1, 3).astype(np.float64) for each in (raw, shape))
        px_per_m = _spread(points[:, :2]) / _spread(shape_m[:, :2])
        depths = (1 - _SHAPE_WEIGHT) * points[:, 2] / _DEPTH_UNIT + _SHAPE_WEIGHT * px_per_m * shape_m[:, 2]
        to_picture, scale = crop.to_picture(CROP_PX), crop.side_px / CROP_PX
        pixels = points[:, :2] @ to_picture[:, :2].T + to_picture[:, 2]
        return Hand(
            pixels,
            scale * (depths - depths[0]),
            float(presence[0]),
            float(rightness[0]),
            _crop_around(pixels),
        )

    def acquire(self, picture: Picture, rough: Crop) -> Hand | None:
        """The hand in a crop that is only roughly right, if there is one: each pass gives the next crop."""
        for _ in range(_MOST_PASSES):
            hand = self.locate(picture, rough)
            if hand.presence < _WORTH_ANOTHER_PASS:
                return None
            aimed, rough = rough, hand.crop
            if hand.presence > _PRESENT and rough.resembles(aimed):
                break
        return hand if hand.presence > _PRESENT else None


def _spread(points: Floats) -> float:
    return float(np.linalg.norm(points - points.sum(axis=0) / len(points)))


def _crop_around(pixels: Floats) -> Crop:
    along = pixels[_KNUCKLES].sum(axis=0) / len(_KNUCKLES) - pixels[0]
    x, y = along / (math.hypot(*along) + 1e-9)
    axes = np.array([[x, y], [-y, x]])
    core = pixels[_CORE] @ axes.T
    low, high = core.min(axis=0), core.max(axis=0)
    centre = (low + high) / 2 + (0.1 * (high[0] - low[0]), 0)
    return Crop(centre @ axes, axes[0] * max((high - low).max(), 1))
