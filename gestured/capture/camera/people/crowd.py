"""Everybody in view, and which of them is in control.

Whoever is using the kiosk keeps it. Somebody idle loses it to whoever raises a hand, or stands nearer.
"""

import math
from collections.abc import Sequence

from gestured.capture.camera.geometry.space import Sighting, Space
from gestured.capture.camera.people.estimator import PoseEstimator
from gestured.capture.camera.people.person import Person
from gestured.capture.camera.people.pose import Pose, Region
from gestured.capture.camera.people.search import MotionGate, find_poses, pair_up
from gestured.capture.camera.pictures.picture import Picture

#: Somebody who turns up this soon and this near, in body radii, is the same person.
SAME_WITHIN_S, _SAME_WITHIN = 1.5, 0.5
#: Two people cannot stand closer than this.
_BODY_WIDTH = 0.25
#: To take control with no hand up, somebody must stand this much nearer for this long. A passer-by does not.
_NEARER_BY, _NEARER_FOR_S = 0.35, 1.3
#: Standing nearer is not enough for this long after the last gesture.
_KEEPS_CONTROL_S = 30.0
#: How often to look for newcomers. It is in pictures, so that its share of the work is the same at any rate.
_DETECT_EVERY = 40
_BYSTANDERS_EVERY_S = 0.06
_MOST_BYSTANDERS = 3
#: Somebody who looks smaller than this share of whoever is in control is in the background.
_BACKGROUND = 0.35


class Crowd:
    def __init__(self, estimator: PoseEstimator, space: Space) -> None:
        self._estimator, self._space = estimator, space
        #: Who is in control, or last was.
        self.user: Person | None = None
        #: One pose from each view, if the latest pictures had just that, whether or not they were one person.
        self.poses: Sequence[Pose] = ()
        #: Whether the latest pictures were searched, and showed nobody.
        self.is_empty = False
        self._bystanders: list[Person] = []
        self._gate = MotionGate()
        self._since_detection = 0
        self._bystanders_t = -math.inf

    def see(self, t: float, pictures: Sequence[Picture]) -> Sighting | None:
        """Whoever is in control, if these pictures show them."""
        self.poses, self.is_empty = (), False
        if self.user and not self.user.is_lost:
            self.poses = self.user.follow(t, pictures, closely=True)
            if self.user.is_lost:
                self._gate.alert(t)
        if t - self._bystanders_t > _BYSTANDERS_EVERY_S:
            self._follow_bystanders(t, pictures)
        if self._is_time_to_search(t, pictures[0]):
            self._search(t, pictures)
        if successor := self._successor(t):
            self._bystanders.remove(successor)
            if self.user and not self.user.is_lost:
                self._bystanders.append(self.user)
            self.user, self.poses, successor.nearer_t = successor, successor.sighting.poses, math.inf
        return self.user.sighting if self.user and self.user.seen_t == t else None

    def _follow_bystanders(self, t: float, pictures: Sequence[Picture]) -> None:
        self._bystanders_t, earlier, self._bystanders = t, self._bystanders, []
        for person in earlier:
            person.follow(t, pictures, closely=False)
            # When one person hides another, both of their trackers end up on the one in front.
            if not person.is_lost and not self._is_known(person.sighting):
                self._bystanders.append(person)

    def _is_time_to_search(self, t: float, picture: Picture) -> bool:
        if self.user is None or self.user.is_lost:
            return self._gate.is_open(picture)
        self._since_detection += 1
        if self._since_detection < _DETECT_EVERY or self.user.seen_t < t or self.user.activity.is_using(t):
            return False
        self._since_detection = 0
        known = [person.sighting.poses[0].region for person in (self.user, *self._bystanders)]
        return len(self._bystanders) < _MOST_BYSTANDERS and any(
            _is_newcomer(region, known) for region in self._estimator.detect(picture)
        )

    def _search(self, t: float, pictures: Sequence[Picture]) -> None:
        self._since_detection = 0
        views = find_poses(self._estimator, self._space, pictures)
        if all(len(poses) == 1 for poses in views):
            self.poses = [poses[0] for poses in views]
        sightings = sorted(pair_up(self._space, views), key=lambda sighting: sighting.distance)
        self.is_empty = not sightings
        for sighting in sightings:
            if self._is_known(sighting) or not self._space.admits(sighting, followed=False):
                continue
            user = self.user
            if user and user.is_lost and t - user.seen_t < SAME_WITHIN_S and is_same(sighting, user.sighting):
                user.resume(pictures, sighting)
            elif len(self._bystanders) < _MOST_BYSTANDERS:
                self._bystanders.append(Person(self._estimator, self._space, pictures, sighting))

    def _is_known(self, sighting: Sighting) -> bool:
        return any(
            person and not person.is_lost and is_same(sighting, person.sighting, _BODY_WIDTH)
            for person in (self.user, *self._bystanders)
        )

    def _successor(self, t: float) -> Person | None:
        user = self.user
        if user and user.activity.is_using(t):
            return None
        seen = [person for person in self._bystanders if person.seen_t == t]
        seen.sort(key=lambda person: person.sighting.distance)
        gesturing = [person for person in seen if person.activity.has_hand_up and person.activity.is_using(t)]
        if gesturing or user is None or user.is_lost:
            return next(iter(gesturing or seen), None)
        limit = user.sighting.distance - _NEARER_BY * user.sighting.radius
        for person in seen:
            is_nearer = person.sighting.distance < limit and t - user.activity.moved_t > _KEEPS_CONTROL_S
            person.nearer_t = min(person.nearer_t, t) if is_nearer else math.inf
        return next((person for person in seen if t - person.nearer_t > _NEARER_FOR_S), None)


def is_same(sighting: Sighting, other: Sighting, within: float = _SAME_WITHIN) -> bool:
    return math.dist(sighting.neck, other.neck) < within * sighting.radius


def _is_newcomer(region: Region, known: Sequence[Region]) -> bool:
    return region.radius_px > _BACKGROUND * known[0].radius_px and all(
        math.dist(region.top, other.top) > 0.35 * other.radius_px for other in known
    )
