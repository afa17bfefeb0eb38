"""Joining the poses of two views into one body, or refusing to.

Lengths here are fractions of the body's radius, so the rules hold for children and in any unit.
"""

import math
from typing import NamedTuple

import numpy as np

from gestured.capture.camera.geometry.rig import Camera, Rig
from gestured.capture.camera.geometry.space import ADULT_RADIUS_M, Sighting
from gestured.capture.camera.people.pose import (
    ELBOWS,
    HEAD,
    INDEXES,
    NOSE,
    OTHER_SIDE,
    SHOULDERS,
    THUMBS,
    VISIBLE,
    WRISTS,
    Pose,
)
from gestured.support.arrays import Bools, Floats

#: By how much the two rays to a point may miss each other, and those to the typical point of one person.
_POINT_GAP, _BODY_GAP = 0.09, 0.07
_SHOULDER_WIDTH, _SHOULDER_WIDTHS = 0.42, (0.2, 0.65)
_RADIUS_RATIO = 1.6
#: A pairing this good is taken without trying the other.
_SURE_COST = 0.025
#: Shoulders that shrink or turn by more than this at once are a view's mistake.
_LEAST_KEPT_WIDTH = 0.65
#: Cameras that face each other have rays that meet for almost any two points, so they can verify nothing.
_WIDEST_ANGLE = math.cos(math.radians(140))
# An error along the line between the cameras leaves the rays meeting, and shows only as an impossible limb.
_INNER, _OUTER = (
    np.array([*SHOULDERS, *ELBOWS, *WRISTS, *WRISTS]),
    np.array([*ELBOWS, *WRISTS, *INDEXES, *THUMBS]),
)
_SHORTEST, _LONGEST = np.repeat([0.15, 0.13, 0, 0], 2), np.repeat([0.55, 0.48, 0.3, 0.3], 2)
_ARM_REACH, _NECK_REACH = 0.95, 0.45
_RADII_M = (0.42, 1.3)


class _Joined(NamedTuple):
    """One way to pair the landmarks of two views."""

    points: Floats
    gaps: Floats
    seen: Bools
    radius: float
    is_plausible: bool
    cost: float


def match(rig: Rig, left: Pose, right: Pose, previous: Sighting | None = None) -> Sighting | None:
    """The body that both poses show, with a left/right swap in either undone; None if they are two people."""
    left_rays, right_rays = rig.left.rays(left.pixels), rig.right.rays(right.pixels)
    joined = straight = _join(rig, left, right, left_rays, right_rays)
    if not (straight.is_plausible and straight.cost < _SURE_COST):
        crossed = _join(rig, left, right.swapped(), left_rays, right_rays[OTHER_SIDE])
        joined = min(straight, crossed, key=lambda way: (not way.is_plausible, way.cost))
    if not joined.is_plausible:
        return None
    shoulders = joined.points[SHOULDERS]
    neck, across = (shoulders[0] + shoulders[1]) / 2, shoulders[1] - shoulders[0]
    distance = math.dist(neck, rig.middle)
    sighting = Sighting((left, right), _trusted(joined), neck, across, joined.radius, distance, joined.cost)
    if joined is not straight:
        sighting = sighting._replace(reversed_views=frozenset({1}))
    if previous is not None:
        if abs(across @ previous.across) < _LEAST_KEPT_WIDTH * (previous.across @ previous.across):
            return None
        return sighting.with_sides_of(previous, disputed=joined is not straight)
    # Where the views disagree on left and right and there is no past to go by, the person faces the cameras.
    faces_away = np.cross(joined.points[HEAD] - neck, across) @ (rig.middle - neck) < 0
    return sighting.swapped() if joined is not straight and faces_away else sighting


def misalignment(rig: Rig, left: Pose, right: Pose) -> float:
    """By how much one view's rays pass above the other's, in body radii. Near 0 for a true calibration.

    NaN if the rays meet behind the cameras or the face comes out hollow, as when two cables are swapped.
    """
    joined = _join(rig, left, right, rig.left.rays(left.pixels), rig.right.rays(right.pixels))
    nose_depth = rig.left.rotation[2] @ (joined.points[NOSE] - joined.points[HEAD])
    if nose_depth > 0 and all(pose.shape_m[NOSE, 2] < pose.shape_m[HEAD, 2] - 0.05 for pose in (left, right)):
        return math.nan
    # Averaging the shoulders makes this blind to a left/right swap.
    return float(joined.gaps[HEAD] + joined.gaps[SHOULDERS].mean()) / 2


def _join(rig: Rig, left: Pose, right: Pose, left_rays: Floats, right_rays: Floats) -> _Joined:
    points, gaps = rig.intersect(left_rays, right_rays)
    seen = (np.minimum(left.visibility, right.visibility) > VISIBLE) & ~np.isnan(points[:, 0])
    shoulders = points[SHOULDERS]
    neck = (shoulders[0] + shoulders[1]) / 2
    radii = _radius(rig.left, left, neck), _radius(rig.right, right, neck)
    radius = (radii[0] + radii[1]) / 2
    if not min(radii) > 0 or seen.sum() < 3:
        return _Joined(points, gaps * np.nan, seen, radius, False, math.inf)
    gaps = gaps / radius
    misses = np.sort(np.abs(gaps[seen]))
    width = math.dist(*shoulders) / radius
    is_plausible = (
        misses[len(misses) // 3] < _BODY_GAP
        and np.abs(gaps[[HEAD, *SHOULDERS]]).max() < 2 * _POINT_GAP
        and left_rays[HEAD] @ right_rays[HEAD] > _WIDEST_ANGLE
        and max(radii) < _RADIUS_RATIO * min(radii)
        and _SHOULDER_WIDTHS[0] < width < _SHOULDER_WIDTHS[1]
        and (not rig.metric or _RADII_M[0] < radius < _RADII_M[1])
    )
    # Side-by-side cameras see both shoulders, and any two people, on nearly the same rows. A wrong pairing
    # then shows less in the gaps than in a body of the wrong width or size.
    shape_cost = abs(width - _SHOULDER_WIDTH) + (abs(math.log(radius / ADULT_RADIUS_M)) if rig.metric else 0)
    cost = misses.clip(max=2 * _POINT_GAP).mean() + 0.1 * shape_cost
    return _Joined(points, gaps, seen, radius, is_plausible, cost)


def _radius(camera: Camera, pose: Pose, neck: Floats) -> float:
    depth = camera.rotation[2] @ neck + camera.translation[2]
    return float(pose.region.radius_px * depth / camera.matrix[1, 1])


def _trusted(joined: _Joined) -> Floats:
    points = joined.points
    trusted = joined.seen & (np.abs(joined.gaps) < _POINT_GAP)
    lengths = np.linalg.norm(points[_OUTER] - points[_INNER], axis=1) / joined.radius
    trusted[_OUTER[trusted[_INNER] & ((lengths < _SHORTEST) | (lengths > _LONGEST))]] = False
    trusted[HEAD] &= math.dist(points[HEAD], points[SHOULDERS].mean(axis=0)) < _NECK_REACH * joined.radius
    trusted[WRISTS] &= np.linalg.norm(points[WRISTS] - points[SHOULDERS], axis=1) < _ARM_REACH * joined.radius
    trusted[INDEXES] &= trusted[WRISTS]
    trusted[THUMBS] &= trusted[WRISTS]
    return np.where(trusted[:, None], points, np.nan)
