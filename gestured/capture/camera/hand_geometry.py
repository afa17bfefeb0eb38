"""From a hand's points in one or two pictures to its points in space."""

from collections.abc import Sequence

import numpy as np

from gestured.arrays import Floats
from gestured.capture.camera.hand import Hand
from gestured.motion.body import HAND_JOINTS

#: For each point after the wrist, the point at the other end of its bone.
PARENTS = np.array([0 if joint.endswith("1") else row for row, joint in enumerate(HAND_JOINTS[1:])])
#: The twenty bones of an adult's hand, end to end. It is then 18 cm from the wrist to the middle fingertip.
ADULT_BONES_M = 0.8
#: What a view's guess at depth counts for, beside what it sees across its line of sight.
_DEPTH_WEIGHT = 0.15


def bone_lengths(points: Floats) -> Floats:
    """(..., 21, 3) to (..., 20)."""
    lengths: Floats = np.linalg.norm(points[..., 1:, :] - points[..., PARENTS, :], axis=-1)
    return lengths


def along_rays(hand: Hand, rays: Floats, focal_px: float) -> Floats:
    """The hand as it would be with its wrist one unit from the camera, given the (21, 3) unit rays to it."""
    return rays * (1 + hand.depths_px / focal_px)[:, None]


def fused(hands: Sequence[Floats], cameras: Sequence[Floats]) -> Floats:
    """The (21, 3) hand that best fits what each camera makes of it, in least squares.

    This is triangulation for cameras that are far apart. The closer they are, the more it leans on their
    guesses at depth. Each hand is taken about its own middle, so the shutters need not be synchronised.
    """
    middles = [hand.mean(axis=0) for hand in hands]
    weights, total = np.zeros((3, 3)), np.zeros_like(hands[0])
    for hand, middle, camera in zip(hands, middles, cameras, strict=True):
        sight = middle - camera
        weight = np.eye(3) - (1 - _DEPTH_WEIGHT) * np.outer(sight, sight) / (sight @ sight)
        weights += weight
        total += (hand - middle) @ weight
    points: Floats = total @ np.linalg.inv(weights) + sum(middles) / len(middles)
    return points
