"""A recording again: as other people and trackers might have given it, or bent into a near miss."""

import math
from dataclasses import dataclass

import numpy as np

from gestured.jit import realtime_kernel
from gestured.motion.body import BELOW_SHOULDER, BODY_POINTS, ROW, SIDES, WRISTS
from gestured.motion.recording import Recording
from gestured.simulation.geometry import OUTWARD
from gestured.support.arrays import Floats, Ints, Singles
from gestured.training.finger_augmentation import HandChanges, with_hands
from gestured.training.settings import Settings

_KNOT_S = 3.0  # Each variation drifts to a new value this often.
_KNOT_SD = 1.2  # Between two knots a drift is narrower, so this gives it a deviation of about 1.
#: How far each shoulder goes back or forward for each radian that the arms are turned.
_TWIST_M = 0.25
#: How much of a shift the elbow, wrist, index finger and thumb take.
_SHIFT_SHARES = np.array([[0.5], [1], [1], [1]], np.float32)


def augmented(recording: Recording, edges: Ints, size: Singles, settings: Settings, seed: int) -> Recording:
    """At another pace, with the arms turned, stretched and shifted, and with noise. Frames stay in step.

    The recording joins takes that begin at the frames in `edges`. `size` is a stroke's size, by frame.
    """
    rng = np.random.default_rng(seed)
    t, points = recording.t, recording.points[:, : len(BODY_POINTS)].astype(np.float32)
    drift = _Drift(t, settings.variation, rng)
    identity = np.eye(3, dtype=np.float32)
    turn = drift(3) * np.radians(settings.turn_deg, dtype=np.float32)
    # The angles are small, so a cross product serves as the rotation.
    warp = identity * np.exp(settings.stretch * drift(3, 1)) + np.cross(turn[:, None], identity)
    for side in SIDES:
        shoulder, arm = ROW[f"{side}_shoulder"], BELOW_SHOULDER[side]
        anchor = np.nan_to_num(_anchor(points[:, shoulder], points[:, arm], edges))
        _warp_arm(points, arm.start, anchor, warp, settings.shift * size[:, None] * drift(3))
        points[:, shoulder : arm.stop, 2] += OUTWARD[side] * _TWIST_M * turn[:, 1:2]
    # Most trackers are fairly clean, so most stretches get little noise.
    level = (settings.noise * size * _per_stretch(t, edges, 4 * _KNOT_S, rng) ** 5).astype(np.float32)
    points += level[:, None, None] * rng.standard_normal(points.shape, np.float32)
    slowness = np.exp(settings.pace * drift().clip(-3, 3))
    twist = drift(3) * np.radians(settings.hand_turn_deg, dtype=np.float32)
    changes = HandChanges(
        bends=(settings.finger_bend * drift(5)).clip(-1, 1),
        warps=warp + np.cross(twist[:, None], identity),
        noise=settings.finger_noise * _per_stretch(t, edges, _KNOT_S, rng) ** 2,
    )
    whole, _ = with_hands(points, recording.points, changes, seed)
    return Recording(np.cumsum(np.diff(t, prepend=t[0]) * slowness), whole)


def distorted(
    recording: Recording, edges: Ints, size: Singles, settings: Settings, seed: int
) -> tuple[Recording, Floats]:
    """With the arms' paths bent, one finger wrong, and in some stretches one arm frozen or copying the other.

    An arm is bent only as far as it is from where its take began, so it still starts and ends at rest.
    Also, by frame, how far the wrists have strayed as a share of `size`, and the fingertips of the hand's.
    """
    rng = np.random.default_rng([seed, 1])
    t, body = recording.t, recording.points[:, : len(BODY_POINTS)]
    points = body.astype(np.float32)
    drift, images = _Drift(t, 1.0, rng), Recording(t, body).mirrored().points.astype(np.float32)
    began = np.repeat(edges, np.diff(edges, append=len(t)))
    lots = _per_stretch(t, edges, _KNOT_S, rng) / max(settings.arm_swaps, 1e-9)
    for index, side in enumerate(SIDES):
        shoulder, below = ROW[f"{side}_shoulder"], BELOW_SHOULDER[side]
        arm, anchor = points[:, below], np.nan_to_num(points[:, shoulder, None])
        frozen, copying = ((4 * lots).astype(int) == 2 * index + k for k in range(2))
        own = np.where(frozen[:, None, None], (arm - anchor)[began], arm - anchor)
        own[copying] = (images[:, below] - np.nan_to_num(images[:, shoulder, None]))[copying]
        away = np.linalg.norm(np.nan_to_num(own[:, 1] - own[began, 1]), axis=1)
        bend = (
            settings.distortion
            * np.minimum(2 * away, size)[:, None, None]
            * drift(1, 3, knot_s=settings.bend_s)
        )
        np.copyto(arm, anchor + own + bend * _SHIFT_SHARES, where=np.isfinite(arm + own))
    finger, way = np.divmod((10 * _per_stretch(t, edges, _KNOT_S, rng)).astype(int), 2)
    changes = HandChanges(
        bends=(np.eye(5)[finger] * (2 * way[:, None] - 1)).astype(np.float32),
        warps=np.tile(np.eye(3, dtype=np.float32), (len(t), 1, 1)),
        noise=np.zeros(len(t)),
    )
    whole, fingers = with_hands(points, recording.points, changes, seed)
    apart = np.nan_to_num(whole[:, WRISTS] - recording.points[:, WRISTS])
    return Recording(t, whole), np.column_stack([np.linalg.norm(apart, axis=2).max(axis=1) / size, fingers])


def _per_stretch(t: Floats, edges: Ints, length_s: float, rng: np.random.Generator) -> Floats:
    """A number from 0 to 1 for each frame, drawn anew for each take and after each `length_s` of it."""
    take = np.searchsorted(edges, np.arange(len(t)), side="right") - 1
    part = (t - t[edges[take]]) // length_s
    stretch = np.cumsum((np.diff(take, prepend=0) != 0) | (np.diff(part, prepend=0) != 0))
    numbers: Floats = rng.random(stretch[-1] + 1)[stretch]
    return numbers


@dataclass(frozen=True, eq=False)
class _Drift:
    """Random values that change slowly over `t`, with a standard deviation of about `strength`."""

    t: Floats
    strength: float
    rng: np.random.Generator

    def __call__(self, *shape: int, knot_s: float = _KNOT_S) -> Singles:
        """A new drift, (frames, *shape)."""
        position = (self.t - self.t[0]) / knot_s + self.rng.random()
        knots = self.rng.standard_normal((int(position[-1]) + 2, math.prod(shape)), np.float32)
        values = np.empty((len(position), knots.shape[1]), np.float32)
        _interpolate(np.float32(_KNOT_SD * self.strength) * knots, position, values)
        return values.reshape(-1, *shape)


@realtime_kernel
def _interpolate(knots: Singles, position: Floats, values: Singles) -> None:
    for frame in range(len(position)):
        knot = int(position[frame])
        share = position[frame] - knot
        for k in range(values.shape[1]):
            values[frame, k] = knots[knot, k] * (1 - share) + knots[knot + 1, k] * share


@realtime_kernel
def _warp_arm(points: Singles, first: int, anchor: Singles, warp: Singles, shift: Singles) -> None:
    """In place, from row `first` on. A missing coordinate stays missing, and counts as the anchor's."""
    for frame in range(len(points)):
        for joint in range(len(_SHIFT_SHARES)):
            point = points[frame, first + joint]
            x, y, z = point[0] - anchor[frame, 0], point[1] - anchor[frame, 1], point[2] - anchor[frame, 2]
            for axis in range(3):
                moved = anchor[frame, axis] + shift[frame, axis] * _SHIFT_SHARES[joint, 0]
                for along, offset in enumerate((x, y, z)):
                    moved += 0 if math.isnan(offset) else offset * warp[frame, along, axis]
                if math.isfinite(point[axis]):
                    point[axis] = moved


def _anchor(shoulder: Singles, arm: Singles, edges: Ints) -> Singles:
    """What an arm turns about: its shoulder or, with none, the middle of where it goes in each take."""
    wrist = arm[:, 1]
    middle = (np.fmin.reduceat(wrist, edges) + np.fmax.reduceat(wrist, edges)) / 2
    return np.where(np.isnan(shoulder), np.repeat(middle, np.diff(edges, append=len(arm)), axis=0), shoulder)
