"""From a hand's points in one or two pictures to its points in space."""

from collections.abc import Sequence

import numpy as np

from gestured.capture.camera.hands.hand import Hand
from gestured.motion.body import HAND_JOINTS
from gestured.support.arrays import Floats

#: For each point after the wrist, the point at the other end of its bone.
PARENTS = np.array([0 if joint.endswith("1") else row for row, joint in enumerate(HAND_JOINTS[1:])])
#: The twenty bones of an adult's hand, end to end. It is then 18 cm from the wrist to the middle fingertip.
ADULT_BONES_M = 0.8
#: The weight of a view's guess at depth, where what it sees across its line of sight has 1.
_DEPTH_WEIGHT = 0.1
#: The weight of a view when the hand has changed since it was read there.
_STALE_WEIGHT = 0.3
#: `_INCIDENCE @ points` gives the vector of each bone.
_INCIDENCE = np.eye(len(HAND_JOINTS))[1:] - np.eye(len(HAND_JOINTS))[PARENTS]
#: The variance of a bone's length over that of a measured point, and over how many frames it is averaged.
_BONE_VARIANCE, _AVERAGED_FRAMES = 1.0, 100


def bone_lengths(points: Floats) -> Floats:
    """(..., 21, 3) to (..., 20)."""
    lengths: Floats = np.linalg.norm(points[..., 1:, :] - points[..., PARENTS, :], axis=-1)
    return lengths


def along_rays(hand: Hand, rays: Floats, focal_px: float) -> Floats:
    """The hand as it would be with its wrist one unit from the camera, given the (21, 3) unit rays to it."""
    sight = rays.sum(axis=0)
    # The network's depths all lie along one line of sight.
    ranges: Floats = (1 + hand.depths_px / focal_px) * (rays[0] @ sight) / (rays @ sight)
    return rays * ranges[:, None]


def fused(hands: Sequence[Floats], cameras: Sequence[Floats], stale: Sequence[bool]) -> Floats:
    """The (21, 3) hand that best fits what each camera makes of it, in least squares.

    This is triangulation for cameras that are far apart. The closer they are, the more it leans on their
    guesses at depth. Each hand is taken about its own middle, so the shutters need not be synchronised.
    """
    middles = [hand.mean(axis=0) for hand in hands]
    weights, total = np.zeros((3, 3)), np.zeros_like(hands[0])
    for hand, middle, camera, is_stale in zip(hands, middles, cameras, stale, strict=True):
        sight = middle - camera
        weight = np.eye(3) - (1 - _DEPTH_WEIGHT) * np.outer(sight, sight) / (sight @ sight)
        weight *= _STALE_WEIGHT if is_stale else 1
        weights += weight
        total += (hand - middle) @ weight
    points: Floats = total @ np.linalg.inv(weights) + sum(middles) / len(middles)
    return points


class Bones:
    """One hand's bone lengths as measured so far, which take some error out of the next measurement."""

    def __init__(self) -> None:
        self._lengths, self._count = np.zeros(len(PARENTS)), 0

    def fitted(self, points: Floats) -> Floats:
        """The (21, 3) points, moved as little as brings their bones most of the way to those lengths."""
        bones = _INCIDENCE @ points
        lengths = np.linalg.norm(bones, axis=1)
        self._count = min(self._count + 1, _AVERAGED_FRAMES)
        self._lengths += (lengths - self._lengths) / self._count
        along = bones / lengths[:, None]
        coupling = (_INCIDENCE @ _INCIDENCE.T) * (along @ along.T) + _BONE_VARIANCE * np.eye(len(lengths))
        pulls = np.linalg.solve(coupling, self._lengths - lengths)
        moved: Floats = points + _INCIDENCE.T @ (pulls[:, None] * along)
        return moved
