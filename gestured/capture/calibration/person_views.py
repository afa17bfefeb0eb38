"""Collecting views of a person: waving, in place of a board, or standing, to show up and forward."""

import math
from collections import deque
from contextlib import closing
from dataclasses import replace

import numpy as np

from gestured.capture.calibration import coverage
from gestured.capture.calibration.footage import Footage
from gestured.capture.calibration.unknowns import USUAL_FIELD_OF_VIEW_DEG
from gestured.capture.camera.follower import Follower
from gestured.capture.camera.geometry.rig import Rig
from gestured.capture.camera.geometry.single_space import SingleSpace
from gestured.capture.camera.geometry.stereo_space import StereoSpace
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.pose import ELBOWS, HEAD, SHOULDERS, VISIBLE, WRISTS, Pose
from gestured.support.arrays import Floats
from gestured.support.reporting import Report

_SPACING, _LIVE_SPACING = 0.005, 0.015
_ENOUGH_POSES, _ENOUGH_NINTHS = 50, 4
#: Time to walk back from the keyboard, or to put the board down.
GET_READY_S = 4.0
STAND_S = 2.0
#: How far the head and hands of somebody who stands still may stray, in body radii.
_SWAY = 0.12
_MOST_BODIES, _FEWEST_BODIES = 120, 5


def collect_waving(footage: Footage, estimator: PoseEstimator, report: Report) -> list[tuple[Pose, ...]]:
    """Distinct pairs of poses. Files are read to their end, and cameras until there is enough."""
    followers = [Follower(estimator, SingleSpace(USUAL_FIELD_OF_VIEW_DEG)) for _ in range(2)]
    kept = coverage.DistinctViews[tuple[Pose, ...]](_LIVE_SPACING if footage.live else _SPACING)
    with closing(footage.read()) as pairs:
        for pictures in pairs:
            for follower, picture in zip(followers, pictures, strict=True):
                follower.see([picture])
            poses = tuple(follower.sighting.poses[0] for follower in followers if follower.sighting)
            if is_seen := len(poses) == 2 and all(pose.visibility[WRISTS].max() > VISIBLE for pose in poses):
                kept.offer(np.array([_arms(pose) for pose in poses]), footage.sizes, poses)
            ninths = coverage.covered(kept.points, footage.sizes)
            done = min(len(kept.views) / _ENOUGH_POSES, ninths.sum(axis=(1, 2)).min() / _ENOUGH_NINTHS, 1)
            progress = f"{len(kept.views)} poses; {coverage.describe(ninths)}"
            need = "wave both arms in slow, wide circles, and step about"
            if not is_seen:
                need = "stand where both cameras see your head and hands"
            report(f"{progress}: {need}" if footage.live else progress, done)
            if footage.live and done >= 1:
                break
    return kept.views


def collect_standing(footage: Footage, rig: Rig, estimator: PoseEstimator, report: Report) -> Floats | None:
    """(frames, landmarks, 3) of somebody who faces the screen, or None if nobody does.

    From files, these are the first that show anybody. From cameras, the person must stand still.
    """
    # With its unit in doubt, a body of any size is followed, and so a wrong scale can be noticed.
    follower = Follower(estimator, StereoSpace(replace(rig, metric=False)))
    bodies: deque[Floats] = deque(maxlen=_MOST_BODIES)
    ready_t, still_t = None, math.inf
    with closing(footage.read()) as pairs:
        for pictures in pairs:
            t, sighting = follower.see(pictures).t, follower.sighting
            if footage.live:
                ready_t = t + GET_READY_S if ready_t is None else ready_t
                if t < ready_t or (
                    sighting and bodies and _strays(sighting.body, bodies[0], sighting.radius)
                ):
                    bodies.clear()
                still_t = still_t if bodies else t
            if sighting and np.isfinite(sighting.body[[HEAD, *SHOULDERS]]).all():
                bodies.append(sighting.body)
            done = (t - still_t) / STAND_S if footage.live else len(bodies) / _MOST_BODIES
            need = "stand upright and still where visitors will, facing the screen"
            report(need if footage.live else "looking for a person, to find up and forward", min(done, 1))
            if done >= 1 and len(bodies) >= _FEWEST_BODIES:
                return np.array(bodies)
    return None if footage.live or len(bodies) < _FEWEST_BODIES else np.array(bodies)


def _arms(pose: Pose) -> Floats:
    rows = [*ELBOWS, *WRISTS]
    return np.where(pose.visibility[rows, None] > VISIBLE, pose.pixels[rows], np.nan)


def _strays(body: Floats, first: Floats, radius: float) -> bool:
    return bool((np.linalg.norm(body - first, axis=1)[[HEAD, *WRISTS]] > _SWAY * radius).any())
