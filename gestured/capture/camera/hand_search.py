"""Finding a hand with no body to show where it is, as in a close-up."""

import itertools

import numpy as np

from gestured.capture.camera.crop import Crop
from gestured.capture.camera.hand import Hand, HandEstimator
from gestured.capture.camera.picture import Picture, Size

_UP, _OTHER_WAYS = (0, -1), ((1, 0), (-1, 0), (0, 1))
#: With no arm to vouch for it, a hand must be this sure. One that is surer still ends the search.
_SURE, _CERTAIN = 0.9, 0.97


def find_hand(estimator: HandEstimator, picture: Picture) -> Hand | None:
    """The surest hand that is at least about a sixth as long as the picture is high."""
    best = None
    for crop in _crops(picture.size):
        rough = estimator.settle(picture, crop)
        hand = rough and estimator.locate(picture, rough.crop())
        if hand and hand.presence > (best.presence if best else _SURE):
            best = hand
            if hand.presence > _CERTAIN:
                break
    return best


def _crops(size: Size) -> list[Crop]:
    """The likeliest first: upright in the middle, then turned, then smaller and all over the picture."""
    middle, side = np.divide(size, 2), min(size)
    central = itertools.product((_UP, *_OTHER_WAYS), (0.7, 1.1))
    crops = [Crop(middle, np.multiply(up, share * side / 2)) for up, share in central]
    columns, rows = (
        np.linspace(0.25 * side, length - 0.25 * side, round(3 * length / side)) for length in size
    )
    places = sorted(itertools.product(columns, rows), key=lambda place: np.abs(place - middle).sum())
    return crops + [Crop(np.array(place), np.multiply(_UP, side / 4)) for place in places]
