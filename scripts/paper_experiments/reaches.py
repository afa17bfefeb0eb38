"""The quick point of experiments 3 and 4, and a minute in which six of them hide among other movement."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from gestured.engine import Engine, Track
from gestured.hmm.background import fit_background
from gestured.hmm.chain import Chain
from gestured.simulation import Scene, everyday
from gestured.support.arrays import Bools, Floats
from scripts.paper_experiments.noise import MAGNETIC
from scripts.paper_experiments.protocol import right_wrist

#: Draws a unit vector from the shoulder to point along.
Aim = Callable[[np.random.Generator], Floats]

POINTS = 6
#: A peak finds a point if it is this close to the point's end, and peaks this close together are one.
_NEAR_S = 0.5
#: Whatever the person does without stepping away from the tracker's origin.
_OTHER_MOVEMENT = (
    *(everyday.drink, everyday.groom, everyday.talk, everyday.rub_face, everyday.stretch),
    *(everyday.raise_arm, everyday.toss, everyday.circle),
)


class Stream(NamedTuple):
    t: Floats
    #: The log of the likelihood ratio of the 30 frames up to each time, at their most likely θ.
    scores: Floats
    #: Whether that θ lies within the bounds.
    inside: Bools
    ends: Floats

    def tally(self, *, bounded: bool) -> tuple[int, int]:
        """How many points have a peak above 0, and how many such peaks are not points."""
        scores = np.where(self.inside | (not bounded), self.scores, 0.0)
        peaks, _ = find_peaks(scores, height=1e-9, distance=2 * _NEAR_S * MAGNETIC.rate_hz)
        near = np.abs(self.t[peaks, None] - self.ends) <= _NEAR_S
        return int(near.any(axis=0).sum()), int((~near.any(axis=1)).sum())


def perform(scene: Scene, aim: Aim) -> Floats:
    """Out, a moment's pause, and back, in about a second. Returns the wrist, (T, 3)."""
    began = scene.actor.now
    _point(scene, aim)
    return right_wrist(scene, began, scene.actor.now)


def furthest(wrist: Floats) -> int:
    """The frame of furthest reach: that in which the wrist is furthest from where it rests."""
    return int(np.linalg.norm(wrist - (wrist[0] + wrist[-1]) / 2, axis=1).argmax())


def stream(scene: Scene, aim: Aim, chain: Chain, *, free: bool) -> Stream:
    """Score a new minute with the daemon's engine. With `free`, θ may go far beyond the chain's bounds."""
    background = fit_background(_minutes(scene, aim, 5)[0], chain.emissions)
    wrist, ends = _minutes(scene, aim, 1)
    reach = np.outer(np.ptp(chain.bounds, axis=1), (-10, 10)) if free else 0.0
    engine = Engine([Track(replace(chain, bounds=chain.bounds + reach), background, (0, 1, 2), 1)])
    rows, layout = engine.push(wrist.astype(np.float32))[:, :, 0].astype(np.float64), engine.layout
    thetas = rows[:, layout.theta : layout.occupancy]
    inside = (thetas == np.clip(thetas, *chain.bounds.T)).all(axis=1)
    return Stream(np.arange(len(rows)) / MAGNETIC.rate_hz, rows[:, layout.score], inside, ends)


def _point(scene: Scene, aim: Aim) -> None:
    actor = scene.actor
    place = actor.person.shoulder("right") + actor.person.arm_m * actor.between(0.92, 1.0) * aim(actor.rng)
    for goal, pause_s in ((place, actor.seconds(0.05, 0.15)), (actor.resting_place("right"), 0.0)):
        arc, bow = actor.between(0.4, 0.9), actor.rng.normal(0.0, 0.015, 3)
        actor.reach({"right": goal}, actor.seconds(0.37, 0.5), arc=arc, bow=bow)
        actor.wait(pause_s)


def _minutes(scene: Scene, aim: Aim, minutes: int) -> tuple[Floats, Floats]:
    """The wrist (T, 3), and the times at which its points end: one late in every ten seconds."""
    actor, began, ends = scene.actor, scene.actor.now, []
    for slot in range(1, POINTS * minutes + 1):
        due = began + 60 * slot / POINTS - actor.between(2.5, 3.5)
        while actor.now < due - 2:
            _OTHER_MOVEMENT[actor.rng.integers(len(_OTHER_MOVEMENT))](actor)
            actor.rest()
        actor.interrupt(min(actor.now, due - 2))
        actor.move({"right": actor.resting_place("right")})
        actor.wait(max(0.2, due - actor.now))
        _point(scene, aim)
        ends.append(actor.now - began)
        actor.wait(0.3)
    actor.now = began + 60 * minutes
    return right_wrist(scene, began, actor.now), np.array(ends)
