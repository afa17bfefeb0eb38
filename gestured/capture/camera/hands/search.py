"""Finding a hand with no body to show where it is, as in a close-up."""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from gestured.capture.camera.crop import Crop
from gestured.capture.camera.hands.hand import Hand, HandEstimator
from gestured.capture.camera.pictures.picture import Picture, Size
from gestured.support.arrays import Floats

#: The presence that a hand with no arm needs, and the presence at which the search stops early.
_SURE, _CERTAIN = 0.8, 0.98
_CROPS_PER_LOOK, _MOST_ACROSS = 3, 8
_SMALLEST_CROP_PX = 36
#: A crop that has settled on part of a hand takes in the whole of it when it is widened by this much.
_WIDER = 1.5


class HandSearch:
    """The first look tries every place. Later ones take a few in turn, so that an empty room stays cheap."""

    def __init__(self, estimator: HandEstimator) -> None:
        self._estimator = estimator
        self._tried = 0

    def look(self, picture: Picture, up: Floats) -> Hand | None:
        crops = [*_central(picture.size, up), *_grid(picture.size, up, 1 / 2)]
        count = _CROPS_PER_LOOK if self._tried else len(crops)
        chosen = [crops[(self._tried + index) % len(crops)] for index in range(count)]
        self._tried += count
        return self._most_confident(picture, chosen)

    def search_photograph(self, picture: Picture, up: Floats) -> Hand | None:
        """For a photograph, which is read only once: smaller hands too, and those that point sideways."""
        ways = up, up[::-1], -up[::-1]
        grids = (_grid(picture.size, way, share) for share in (1 / 2, 1 / 3) for way in ways)
        return self.look(picture, up) or self._most_confident(picture, itertools.chain(*grids))

    def refine(self, picture: Picture, hand: Hand) -> Hand:
        """The hand as it is, or as found again from a wider crop, whichever has the higher presence."""
        wider = self._estimator.locate(picture, Crop(hand.crop.centre, _WIDER * hand.crop.up))
        again = self._estimator.acquire(picture, wider.crop) or hand
        answers = (self._estimator.locate(picture, each.crop) for each in (hand, again))
        return max(answers, key=lambda answer: answer.presence)

    def _most_confident(self, picture: Picture, crops: Iterable[Crop]) -> Hand | None:
        best = None
        for crop in crops:
            rough = self._estimator.acquire(picture, crop)
            hand = rough and self.refine(picture, rough)
            if (
                hand
                and hand.crop.side_px > _SMALLEST_CROP_PX
                and hand.presence > (best.presence if best else _SURE)
            ):
                best = hand
                if hand.presence > _CERTAIN:
                    break
        return best


def _central(size: Size, up: Floats) -> list[Crop]:
    ways = itertools.product((up, up[::-1], -up[::-1], -up), (0.7, 1.1))
    return [Crop(np.divide(size, 2), way * share * min(size) / 2) for way, share in ways]


def _grid(size: Size, up: Floats, share: float) -> list[Crop]:
    """Overlapping crops, each that share of the picture's shorter side, from the middle outward."""
    half = share * min(size) / 2
    columns, rows = (
        np.linspace(half, each - half, min(round(each / half) - 1, _MOST_ACROSS)) for each in size
    )
    places = map(np.array, itertools.product(columns, rows))
    return [Crop(place, half * up) for place in sorted(places, key=lambda place: math.dist(2 * place, size))]
