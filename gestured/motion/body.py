"""The tracked points of a body, and one frame of them.

Metres and seconds. For a person who faces the screen, +x is their right, +y is up and +z is behind them.
"""

from typing import Literal, NamedTuple

import numpy as np

from gestured.support.arrays import Bools, Floats

Side = Literal["left", "right"]
Arm = Literal["left", "right", "both"]

SIDES: tuple[Side, Side] = ("left", "right")
JOINTS = ("shoulder", "elbow", "wrist", "index", "thumb")
FINGERS = ("thumb", "index", "middle", "ring", "little")
#: The 21 points of a hand: the wrist, then each finger's three joints from the palm outward, and its tip.
HAND_JOINTS = ("wrist", *(f"{finger}{joint}" for finger in FINGERS for joint in (1, 2, 3, "")))

#: The points that a tracker of whole bodies gives. They are the first rows of a frame.
BODY_POINTS = ("head", *(f"{side}_{joint}" for side in SIDES for joint in JOINTS))
POINTS = (
    *BODY_POINTS,
    *(f"{side}_{joint}" for side in SIDES for joint in HAND_JOINTS if joint not in JOINTS),
)
#: The names of the points, as an error message lists them.
POINT_NAMES = (
    f"head, and left_ or right_ with shoulder, elbow, wrist or a finger: {', '.join(FINGERS)}, "
    "each with joints such as index1, index2 and index3"
)
ROW = {name: row for row, name in enumerate(POINTS)}
#: The left and the right row of each.
SHOULDERS, ELBOWS, WRISTS, INDEX_TIPS, THUMB_TIPS = (
    (ROW[f"left_{joint}"], ROW[f"right_{joint}"]) for joint in JOINTS
)
#: For each side, the rows of the body's points that hang from its shoulder.
BELOW_SHOULDER = {side: slice(ROW[f"{side}_elbow"], ROW[f"{side}_thumb"] + 1) for side in SIDES}
#: For each side, the rows of its hand's points, in the order of HAND_JOINTS.
HAND = {side: np.array([ROW[f"{side}_{joint}"] for joint in HAND_JOINTS]) for side in SIDES}
_OTHER = {"left": "right", "right": "left", "head": "head"}
#: For each row, the row of the same point on the other side of the body.
OPPOSITE = np.array(
    [ROW[_OTHER[side] + bar + joint] for side, bar, joint in (p.partition("_") for p in POINTS)]
)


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


def is_placeholder(x: Floats, y: Floats, z: Floats) -> Bools:
    """Whether this is the 0, −1 or huge number that trackers write on every axis of a point that is lost."""
    found: Bools = (x == y) & ((x == z) | np.isnan(z)) & ((x == 0) | (x == -1) | (np.abs(x) >= 999))
    return found


def with_every_row(points: Floats) -> Floats:
    """Pad points that have only the rows of BODY_POINTS with NaN for the fingers. Others are unchanged."""
    if points.shape[-2:] != (len(BODY_POINTS), 3):
        return points
    whole = np.full((*points.shape[:-2], len(POINTS), 3), np.nan)
    whole[..., : len(BODY_POINTS), :] = points
    return whole
