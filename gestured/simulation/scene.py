"""A person in front of a tracker, and an unscripted performance by them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gestured.motion.body import SIDES, with_every_row
from gestured.motion.labels import Take
from gestured.motion.recording import Recording
from gestured.simulation.actor import Actor
from gestured.simulation.everyday import do_something, idle
from gestured.simulation.gestures import BUNDLED, enact, look_up, random_theta
from gestured.simulation.person import Person
from gestured.simulation.skeleton import Skeleton
from gestured.simulation.tracker import Sensor, Tracker


class Scene:
    """Direct `actor`, then ask for the `take`. The same seed and directions give the same frames."""

    def __init__(self, seed: int, person: Person | None = None, tracker: Tracker | None = None) -> None:
        acting, swaying, sensing = np.random.default_rng(seed).spawn(3)
        self.name = f"simulated_{seed}"
        self.actor = Actor(person or Person(), acting)
        self._skeleton = Skeleton(self.actor, swaying)
        self._tracker = tracker or Tracker()
        self._sensor = Sensor(self._tracker, sensing)

    def record(self, start: float, end: float) -> Recording:
        """The frames from `start` up to, but without, `end`."""
        t = self._sensor.times(start, end)
        body = self._skeleton.points(t)
        points = with_every_row(self._sensor.observe(t, body))
        if self._tracker.fingers:
            for side in SIDES:
                self._sensor.add_fingers(side, t, points, body, self._skeleton.hand(side, t, body))
        return Recording(t, points)

    def take(self, duration_s: float | None = None) -> Take:
        """From time zero; by default, all that has been planned."""
        end = self.actor.now if duration_s is None else duration_s
        labels = tuple(label for label, _ in self.actor.performed if label.end < end)
        return Take(self.name, self.record(0.0, end), labels, subject=self.name)


def perform(
    seed: int,
    duration_s: float,
    *,
    gestures: Sequence[str] = BUNDLED,
    person: Person | None = None,
    tracker: Tracker | None = None,
    rate_hz: float | None = None,
    noise_m: float | None = None,
    everyday: float = 0.3,
) -> Take:
    """Gestures in shuffled rounds, with true labels; with no gestures, everyday movement alone.

    The person is by default a random one, and the tracker a plain one at 30 Hz. `rate_hz` and `noise_m`
    replace the tracker's own. `everyday` is the chance of another activity after each gesture.
    """
    tracker = tracker or Tracker()
    tracker = replace(
        tracker, rate_hz=rate_hz or tracker.rate_hz, noise_m=tracker.noise_m if noise_m is None else noise_m
    )
    scene = Scene(seed, person or Person.random(seed), tracker)
    actor = scene.actor
    actor.wait(actor.between(1.0, 1.5))
    names = shuffled_rounds(actor, gestures)
    while actor.now < duration_s:
        began = actor.now
        if gestures:
            improvise(actor, next(names), everyday)
        else:
            do_something(actor)
            actor.wait(actor.between(0.0, 1.0))
        if actor.performed and actor.performed[-1].label.end > duration_s - 0.6:
            # A gesture cut short by the end of the take would be neither a gesture nor other movement.
            actor.interrupt(began)
            break
    return scene.take(duration_s)


def shuffled_rounds(actor: Actor, gestures: Sequence[str]) -> Iterator[str]:
    rounds = (actor.rng.permutation(gestures).tolist() for _ in itertools.count())
    return itertools.chain.from_iterable(rounds)


def improvise(actor: Actor, name: str, everyday: float, fixed: dict[str, float] | None = None) -> None:
    """One gesture, and whatever comes before the next.

    Some swipes come twice, and some held poses move, unless their θ is `fixed`.
    """
    theta, side, then = fixed or random_theta(actor, name), actor.some_side(), None
    if look_up(name).adjust is None:
        if actor.chance(0.12):
            enact(actor, name, side=side, rest=False)
    elif not fixed and actor.chance(0.2):
        then = {key: (2 * theta[key] + value) / 3 for key, value in random_theta(actor, name).items()}
    enact(actor, name, theta, side=side, then=then)
    if actor.chance(everyday):
        actor.wait(actor.between(0.2, 1.0))
        do_something(actor)
    if actor.chance(0.25):
        idle(actor)
    else:
        actor.wait(actor.between(0.0, 1.2))
