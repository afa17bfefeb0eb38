"""The elementary movements from which gestures and everyday activities are written."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gestured.motion.body import SIDES, Arm, Side
from gestured.motion.labels import Label
from gestured.simulation.geometry import FORWARD, OTHER, length, minimum_jerk, rotation, unit
from gestured.simulation.grips import Grip, grip_named
from gestured.simulation.hand import VARIETY, channels
from gestured.simulation.person import RESTING, Person, Posture
from gestured.simulation.timeline import Timeline
from gestured.support.arrays import Floats

_TIME = np.linspace(0.0, 1.0, 64)[:, None]
_EASE = minimum_jerk(_TIME)
_LOOSE = np.zeros(3)
_TRACE_HZ = 60
#: The fastest reach: from end to end, and at its peak.
_FASTEST_M_S, _PEAK_M_S = 2.2, 7.0
#: A reach is said to begin and arrive where this share of its path is behind or ahead.
_UNNOTICED = 0.005
_ONSET, _ARRIVAL = np.interp((_UNNOTICED, 1 - _UNNOTICED), _EASE[:, 0], _TIME[:, 0]).tolist()


class Span(NamedTuple):
    start: float
    end: float
    #: As in `Label`.
    evident: float | None = None


class Performed(NamedTuple):
    label: Label
    arm: Arm


class Actor:
    """A person with a plan, which grows at `now` with each call.

    Places are metres in the torso's frame: the origin is between the shoulders, and the axes turn with them.
    """

    def __init__(self, person: Person, rng: np.random.Generator) -> None:
        self.person = person
        self.rng = rng
        self.now = 0.0
        self.posture: Posture = person.posture
        self.performed: list[Performed] = []
        #: The wrist's place, then the hand's aim: a unit vector, or zero to follow the forearm.
        self.arms = {side: Timeline(np.concatenate([self.resting_place(side), _LOOSE])) for side in SIDES}
        #: The head's displacement.
        self.head = Timeline(np.zeros(3))
        #: Where the body stands (x, y, z), how far it is turned, and how far it is bowed (radians).
        self.trunk = Timeline(np.array([0.0, 0.0, 0.0, math.radians(person.turn_deg), 0.0]))
        #: The channels of each hand. They have their own random stream, so they never change the body's.
        self.hands = {side: Timeline(channels(Grip(), person)) for side in SIDES}
        self._finger_rng = rng.spawn(1)[0]
        #: How this person's fingers always differ from the average.
        self._manner = 0.6 * VARIETY * self._finger_rng.standard_normal(len(VARIETY))
        #: The shapes among which hands change of their own accord as they move.
        self.busy_with: Sequence[str] = ()

    @property
    def timelines(self) -> tuple[Timeline, ...]:
        return (*self.arms.values(), *self.hands.values(), self.head, self.trunk)

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def seconds(self, low: float, high: float) -> float:
        """A duration in this range, at this person's pace."""
        return self.between(low, high) * self.person.slowness

    def some_side(self) -> Side:
        return self.person.dominant if self.chance(0.7) else OTHER[self.person.dominant]

    def some_aim(self) -> Floats:
        return unit(self.rng.normal((0.0, 0.5, -0.7), 0.6)) * self.rng.random() ** 2

    def wrist(self, side: Side) -> Floats:
        """Where the plan leaves a wrist."""
        return self.arms[side].goal[:3]

    def to_torso(self, vector: Floats) -> Floats:
        """A vector of the room, in the frame in which the plan leaves the torso."""
        return rotation(*self.trunk.goal[3:]) @ vector

    def resting_place(self, side: Side) -> Floats:
        return self.person.spot(side, *self.rng.normal(RESTING[self.posture], (0.04, 0.025, 0.05)).tolist())

    def wait(self, duration_s: float) -> None:
        """A negative wait starts the next movement before the last has ended, which rounds the corner."""
        self.now += duration_s

    def shape(self, side: Side, shape: str | Grip, duration_s: float = 0.2) -> None:
        """Change a hand to a grip, or one named in `GRIPS`, in this person's way. `now` stays where it is."""
        grip = grip_named(shape) if isinstance(shape, str) else shape
        variation = self._manner + 0.6 * VARIETY * self._finger_rng.standard_normal(len(VARIETY))
        goal = channels(grip, self.person, self.person.unsteadiness * variation)
        self.hands[side].add(self.now, self.now + duration_s, _EASE[::7] * (goal - self.hands[side].goal))

    def some_shape(self, sides: Sequence[Side], shapes: Sequence[str]) -> None:
        """The hands take one of these shapes, in no hurry. `now` stays where it is."""
        shape = shapes[int(self._finger_rng.integers(len(shapes)))]
        for side in sides:
            self.shape(side, shape, self._finger_rng.uniform(0.3, 0.6))

    def reach(
        self,
        places: dict[Side, Floats],
        duration_s: float,
        *,
        arc: float = 0.5,
        bow: Floats = _LOOSE,
        aim: Floats = _LOOSE,
        skew: float = 1.0,
    ) -> Span:
        """Move one wrist or both, and return the time from onset to arrival.

        `arc` runs from a straight line (0) to a swing round the shoulder (1), `bow` displaces the middle of
        the path, and a `skew` below 1 makes the start brisk and the arrival slow.
        """
        start = self.now
        far_m = max(math.dist(place, self.wrist(side)) for side, place in places.items())
        duration_s = max(duration_s, far_m / _FASTEST_M_S)
        progress = minimum_jerk(_TIME**skew)
        if self.busy_with:
            self.some_shape(list(places), self.busy_with)
        for side, place in places.items():
            arm, shoulder = self.arms[side], self.person.shoulder(side)
            path = self._path(arm.goal[:3] - shoulder, place - shoulder, progress, arc, bow)
            steps_m = length(np.diff(path, axis=0, prepend=path[:1]))[:, 0]
            if steps_m.max() * len(path) / duration_s > _PEAK_M_S:
                # A path that passes close to the shoulder whips round it, so it is paced by its length.
                along = np.cumsum(steps_m) / steps_m.sum()
                path = np.column_stack([np.interp(progress[:, 0], along, axis) for axis in path.T])
            arm.add(start, start + duration_s, np.hstack([path - path[0], progress * (aim - arm.goal[3:])]))
        self.now += duration_s
        return Span(start + duration_s * _ONSET ** (1 / skew), start + duration_s * _ARRIVAL ** (1 / skew))

    def _path(self, origin: Floats, place: Floats, progress: Floats, arc: float, bow: Floats) -> Floats:
        """From and to places given from the shoulder; shape (samples, 3)."""
        # A hand cannot pass through its own shoulder, so it goes round the front.
        clearance_m = max(0.0, 0.45 * self.person.arm_m - math.hypot(*(origin + place)) / 2)
        clearance_m *= min(1.0, math.dist(origin, place) / self.person.arm_m)
        line = origin + progress * (place - origin)
        line += 4 * progress * (1 - progress) * (bow + clearance_m * FORWARD)
        radius = math.hypot(*origin) + progress * (math.hypot(*place) - math.hypot(*origin))
        return line * (1 - arc + arc * radius / length(line))

    def travel_s(self, places: dict[Side, Floats]) -> float:
        """How long an unhurried reach to these places takes."""
        far = max(math.dist(place, self.wrist(side)) for side, place in places.items()) / self.person.arm_m
        return (0.45 + 0.45 * far) * self.seconds(0.85, 1.25)

    def move(self, places: dict[Side, Floats], haste: float = 1.0, bow: Floats = _LOOSE) -> Span:
        """An ordinary reach, with an ordinary reach's variety. The hand is loose, or bent any way."""
        return self.reach(
            places,
            self.travel_s(places) / haste,
            arc=self.between(0.0, 0.9),
            bow=bow + self.rng.normal(0.0, 0.02, 3),
            aim=self.some_aim(),
            skew=self.between(0.8, 1.1),
        )

    def rest(self, haste: float = 1.0) -> None:
        """Bring back whichever hands are away from their resting places, and relax the fingers."""
        self.look(FORWARD)
        self.some_shape(SIDES, ("none",))
        busy_with, self.busy_with = self.busy_with, ()
        places = {side: self.resting_place(side) for side in SIDES}
        near_m = 0.2 * self.person.arm_m
        away = {side: place for side, place in places.items() if math.dist(place, self.wrist(side)) > near_m}
        if away:
            self.move(away, haste)
        self.busy_with = busy_with

    def swing(self, axes: dict[Side, Sequence[Floats]], rate_hz: float, duration_s: float) -> None:
        """Go to and fro along one half-axis, or round the ellipse of two, fading in and out."""
        t = np.linspace(0.0, duration_s, int(duration_s * _TRACE_HZ) + 2)[:, None]
        fade = minimum_jerk(np.minimum(1.0, np.minimum(t, duration_s - t) * 2 * max(rate_hz, 1 / duration_s)))
        phase = 2 * np.pi * rate_hz * t + 0.4 * np.sin(self.between(1, 3) * t)
        fade *= 1 + 0.15 * np.sin(self.between(1, 3) * t + self.between(0, 6))
        for side, halves in axes.items():
            path = sum(half * fade * np.sin(phase + k * np.pi / 2) for k, half in enumerate(halves))
            self.trace(side, np.asarray(path), duration_s)
        self.now += duration_s

    def trace(self, side: Side, path: Floats, duration_s: float, aim: Floats | float = 0.0) -> None:
        """Add displacements (samples, 3) to a wrist, and any to the hand's aim. `now` stays where it is."""
        self.arms[side].add(self.now, self.now + duration_s, np.hstack([path, aim + np.zeros_like(path)]))

    def look(self, toward: Floats) -> None:
        """Turn the head, which carries its centre a few centimetres. `now` stays where it is."""
        self.head.add(self.now, self.now + 0.6, _EASE * (0.055 * (toward - FORWARD) - self.head.goal))

    def carry(self, trunk: Floats, duration_s: float) -> None:
        """Move the whole body to new values of `self.trunk`. `now` stays where it is."""
        self.trunk.add(self.now, self.now + duration_s, _EASE * (trunk - self.trunk.goal))

    def sway(self, side: Side | None) -> None:
        """The trunk, and any idle arm, go along a little with a movement. `now` stays where it is."""
        amount = self.person.unsteadiness * self.rng.random() ** 2
        there_and_back = amount * np.sin(np.pi * _TIME) ** 2
        duration_s = self.between(1.0, 2.5)
        spread = (0.06, 0.01, 0.04, 0.02, 0.02)
        self.trunk.add(self.now, self.now + duration_s, there_and_back * self.rng.normal(0.0, spread))
        if side is not None:
            self.trace(OTHER[side], there_and_back * self.rng.normal(0.0, 0.04, 3), duration_s)

    def interrupt(self, when: float) -> None:
        """Drop the plan from `when` on, but let a stroke that has begun finish."""
        self.performed = [done for done in self.performed if done.label.start <= when]
        self.now = max([when, *(done.label.end + 0.2 for done in self.performed)])
        for timeline in self.timelines:
            timeline.stop(self.now)

    def forget(self, before: float) -> None:
        """Free what is over, so that an endless performance takes constant memory."""
        self.performed = [done for done in self.performed if done.label.end >= before]
        for timeline in self.timelines:
            timeline.forget(before)
