"""Keeping a point that only one of two cameras sees, as when the body hides an arm from the other.

It lies on that camera's ray, about a bone's length from the joint before it. That leaves two places, or a
long stretch where the bone lies across the ray, so where it was and the network's guess at depth count too.
"""

import math

import numpy as np

from gestured.capture.camera.geometry.rig import Camera, Rig
from gestured.capture.camera.geometry.space import ADULT_RADIUS_M, Sighting
from gestured.capture.camera.people.pose import (
    ELBOWS,
    HEAD,
    INDEXES,
    SHOULDERS,
    THUMBS,
    VISIBLE,
    WRISTS,
    Pose,
)
from gestured.support.arrays import Floats

# Bones in the order in which they can be placed. Lengths here are in body radii.
_INNER = np.array([*SHOULDERS[::-1], SHOULDERS[0], *SHOULDERS, *ELBOWS, *WRISTS, *WRISTS])
_OUTER = np.array([*SHOULDERS, HEAD, *ELBOWS, *WRISTS, *INDEXES, *THUMBS])
_USUAL_LENGTHS = np.array([0.42, 0.42, 0.3, 0.33, 0.33, 0.3, 0.3, 0.11, 0.11, 0.08, 0.08])
_LENGTH_EASING = 0.1
#: Standard deviations of a bone's length, of the point's last place, and of the network's guess at depth.
_LENGTH_SD, _PAST_SD, _GUESS_SD = 0.05, 0.04, 0.3
#: A point is given up if its bone would have to stretch by more than this.
_MOST_STRETCH = 0.12
#: Of two views that disagree about a new point, one needs this much more visibility to be believed.
_CLEARER = 0.1
_STEPS = np.linspace(-0.5, 0.5, 201)


def fill_occluded(rig: Rig, sighting: Sighting, previous: Sighting | None) -> Sighting:
    """The sighting with the points that one view has, and with the person's lengths as measured so far."""
    body = sighting.body.copy()
    known = previous.lengths if previous and previous.lengths is not None else None
    measured = np.linalg.norm(body[_OUTER] - body[_INNER], axis=1)
    lengths = _USUAL_LENGTHS * sighting.radius if known is None else known
    lengths = lengths + _LENGTH_EASING * np.nan_to_num(measured - lengths)
    poses = sighting.sided_poses()
    for bone in np.flatnonzero(np.isnan(measured)).tolist():
        inner, outer = _INNER[bone], _OUTER[bone]
        if math.isnan(body[inner, 0]) or not math.isnan(body[outer, 0]):
            continue
        past = previous.body[outer] - previous.body[inner] if previous else np.full(3, np.nan)
        visibilities = [pose.visibility[outer] for pose in poses]
        if math.isnan(past[0]) and min(visibilities) > max(VISIBLE, max(visibilities) - _CLEARER):
            continue
        fits = [
            _along_ray(camera, pose, bone, body[inner], lengths[bone], past, sighting.radius)
            for camera, pose, visibility in zip(rig.cameras, poses, visibilities, strict=True)
            if visibility > max(VISIBLE, max(visibilities) - _CLEARER)
        ]
        if fits:
            body[outer] = min(fits, key=lambda fit: fit[0])[1]
    return sighting._replace(body=body, lengths=lengths)


def _along_ray(
    camera: Camera, pose: Pose, bone: int, joint: Floats, length: float, past: Floats, radius: float
) -> tuple[float, Floats]:
    """The likeliest place for the far end of a bone that starts at `joint`, and how unlikely that is."""
    inner, outer = _INNER[bone], _OUTER[bone]
    (ray,) = camera.rays(pose.pixels[None, outer])
    nearest = camera.centre + ray * (ray @ (joint - camera.centre))
    offsets = (nearest - joint) / radius + _STEPS[:, None] * ray
    stretches = np.linalg.norm(offsets, axis=1) - length / radius
    guess = (pose.shape_m[outer, 2] - pose.shape_m[inner, 2]) / ADULT_RADIUS_M
    costs = (stretches / _LENGTH_SD) ** 2 + ((_STEPS - guess) / _GUESS_SD) ** 2
    costs += np.nan_to_num(((offsets - past / radius) ** 2).sum(axis=1)) / _PAST_SD**2
    best = costs.argmin()
    if stretches[best] > _MOST_STRETCH:
        return math.inf, np.full(3, np.nan)
    return costs[best], joint + radius * offsets[best]
