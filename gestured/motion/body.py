"""The tracked points of a body, and one frame of them.

Metres and seconds. For a person who faces the screen, +x is their right, +y is up and +z is behind them.
"""

from typing import Literal, NamedTuple

import numpy as np

from gestured.arrays import Floats

Side = Literal["left", "right"]
Arm = Literal["left", "right", "both"]

SIDES: tuple[Side, Side] = ("left", "right")
JOINTS = ("shoulder", "elbow", "wrist", "index", "thumb")
POINTS = ("head", *(f"{side}_{joint}" for side in SIDES for joint in JOINTS))
ROW = {name: row for row, name in enumerate(POINTS)}
#: For each side, the rows of the points that hang from its shoulder.
BELOW_SHOULDER = {side: slice(ROW[f"{side}_elbow"], ROW[f"{side}_thumb"] + 1) for side in SIDES}
#: For each row, the row of the same point on the other side of the body.
OPPOSITE = np.array([ROW["head"], *(ROW[f"{side}_{joint}"] for side in SIDES[::-1] for joint in JOINTS)])


class Frame(NamedTuple):
    """One instant.

    `points` has shape (len(POINTS), 3). An untracked point is NaN, and so is every z of a 2-D source.
    A source that can tell people apart changes `person` when it starts to follow someone else.
    """

    t: float
    points: Floats
    person: int = 0


def no_points() -> Floats:
    """The points of a frame in which nobody is seen."""
    return np.full((len(POINTS), 3), np.nan)
