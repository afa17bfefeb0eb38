"""Finding everybody in view, and knowing when it is not worth looking."""

import itertools
import math
from collections.abc import Sequence

import cv2
import numpy as np

from gestured.capture.camera.geometry.space import Sighting, Space
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.pose import HEAD, Pose
from gestured.capture.camera.pictures.picture import Image, Picture

_COMPARE_EVERY_S = 0.15
_ALERT_FOR_S = 1.0
_LOOK_ANYWAY_S = 10.0
_THUMBNAIL_PX = 96
_CHANGE_GREY_LEVELS, _CHANGE_SHARE = 10, 0.002


class MotionGate:
    """When an empty scene deserves a search: while it changes, just after, and now and then regardless."""

    def __init__(self) -> None:
        self._before: Image | None = None
        self._compared_t = self._changed_t = self._opened_t = -math.inf

    def is_open(self, picture: Picture) -> bool:
        t = picture.t
        if t - self._compared_t < _COMPARE_EVERY_S:
            return False
        self._compared_t = t
        now = np.asarray(cv2.blur(picture.grey_thumbnail(_THUMBNAIL_PX), (3, 3)), np.uint8)
        if self._before is None or self._before.shape != now.shape:
            self._before = now
        elif (cv2.absdiff(now, self._before) > _CHANGE_GREY_LEVELS).mean() > _CHANGE_SHARE:
            self._before, self._changed_t = now, t
        if t - self._changed_t > _ALERT_FOR_S and t - self._opened_t < _LOOK_ANYWAY_S:
            return False
        self._opened_t = t
        return True

    def alert(self, t: float) -> None:
        self._compared_t, self._changed_t = -math.inf, t


def find_poses(estimator: PoseEstimator, space: Space, pictures: Sequence[Picture]) -> list[list[Pose]]:
    """Everybody in each view."""
    views: list[list[Pose]] = [[] for _ in pictures]
    for poses, picture in zip(views, pictures, strict=True):
        for region in estimator.detect(picture):
            _add(poses, estimator.acquire(picture, region))
    # The detector goes by faces. Where a view does not show one, another view says where to look.
    matched = {id(pose) for sighting in pair_up(space, views) for pose in sighting.poses}
    alone = [(view, pose) for view, poses in enumerate(views) for pose in poses if id(pose) not in matched]
    for view, pose in alone:
        for other, region in space.regions_in_other_views(view, pose).items():
            rough = estimator.locate(pictures[other], region)
            _add(views[other], rough and estimator.acquire(pictures[other], rough.region))
    return views


def pair_up(space: Space, views: Sequence[Sequence[Pose]]) -> list[Sighting]:
    """The people whom all views show. Each pose goes to its best match, and to no other."""
    possible = filter(None, (space.reconstruct(poses, None) for poses in itertools.product(*views)))
    people: list[Sighting] = []
    taken: set[int] = set()
    for sighting in sorted(possible, key=lambda sighting: sighting.cost):
        if taken.isdisjoint(map(id, sighting.poses)):
            taken.update(map(id, sighting.poses))
            people.append(sighting)
    return people


def _add(poses: list[Pose], new: Pose | None) -> None:
    if new and all(
        math.dist(new.pixels[HEAD], old.pixels[HEAD]) > 0.15 * old.region.radius_px for old in poses
    ):
        poses.append(new)
