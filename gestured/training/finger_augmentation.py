"""A recording's hands again: as other people might have held them, or with one finger made wrong."""

import numpy as np

from gestured.arrays import Floats, Singles
from gestured.motion.body import BODY_POINTS, FINGERS, HAND, HAND_JOINTS, Side
from gestured.simulation.geometry import OUTWARD

_INDEX, _MIDDLE, _RING, _LITTLE = (HAND_JOINTS.index(f"{finger}1") for finger in FINGERS[1:])
#: How far each bone of a curled finger has turned from the palm's plane, in radians.
_CURL = np.radians([75, 170, 220], dtype=np.float32)[:, None]


def rebent(hand: Singles, side: Side, bends: Singles) -> Singles:
    """Each finger moved part of the way to straight, where `bends` is above 0, or to curled, where below.

    `hand` (frames, 21, 3) is taken from the wrist, and `bends` has shape (frames, 5).
    """
    flat = np.nan_to_num(hand)
    along = _unit(flat[:, _MIDDLE])
    inward = OUTWARD[side] * _unit(np.cross(flat[:, _INDEX], flat[:, _LITTLE]))
    across = _unit(flat[:, _INDEX] - flat[:, _LITTLE])
    fingers = flat[:, 1:].reshape(len(hand), 5, 4, 3)
    bones = np.diff(fingers, axis=2)
    lengths = np.linalg.norm(bones, axis=3, keepdims=True)
    straight = np.repeat(_unit(along[:, None] + _unit(fingers[:, :, 0]))[:, :, None], 3, axis=2)
    curled = straight * np.cos(_CURL) + inward[:, None, None] * np.sin(_CURL)
    # The thumb swings out to the side and in across the palm, from its second joint.
    straight[:, 0] = _unit(along + 1.3 * across)[:, None]
    curled[:, 0] = _unit(flat[:, _RING] + 0.4 * lengths[:, 2].sum(axis=1) * inward - fingers[:, 0, 1])[
        :, None
    ]
    share = bends[:, :, None, None]
    moved = lengths * _unit(
        np.abs(share) * np.where(share > 0, straight, curled) + (1 - np.abs(share)) * _unit(bones)
    )
    moved[:, 0, 0] = bones[:, 0, 0]
    fingers[:, :, 1:] = fingers[:, :, :1] + np.cumsum(moved, axis=2)
    flat[:, 1:] = fingers.reshape(len(hand), -1, 3)
    return np.where(np.isnan(hand), hand, flat)


def hand_length(hand: Singles) -> Singles:
    """From the wrist to the tip of the middle finger, along its bones, for each frame."""
    bones = np.diff(hand[:, [0, *range(_MIDDLE, _MIDDLE + 4)]], axis=1)
    lengths: Singles = np.linalg.norm(np.nan_to_num(bones), axis=2).sum(axis=1)
    return lengths


def fingers_strayed(points: Floats, true: Floats) -> Floats:
    """How far the fingertip that has moved most on its hand is from its true place, in hand lengths."""
    shares = np.zeros(len(points))
    for rows in HAND.values() if points.shape[1] > len(BODY_POINTS) else ():
        moved, hand = (each[:, rows] - each[:, rows[:1]] for each in (points, true))
        apart = np.linalg.norm(np.nan_to_num(moved - hand)[:, 4::4], axis=2).max(axis=1)
        shares = np.maximum(shares, apart / np.maximum(hand_length(hand.astype(np.float32)), 1e-12))
    return shares


def _unit(vectors: Singles) -> Singles:
    units: Singles = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return units
