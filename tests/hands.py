"""Simulated hands, for the tests of shapes."""

from functools import cache

import numpy as np

from gestured.simulation import Person, Scene, Tracker, show


@cache
def showing(shape, seed=0, side="right"):
    """The points of one frame in which a random person holds up a shape."""
    scene = Scene(seed, Person.random(seed), Tracker(fingers=True))
    show(scene.actor, side, shape)
    points = scene.record(scene.actor.now, scene.actor.now + 0.1).points[0]
    points.setflags(write=False)
    return points


def frames_of(*runs):
    """Points for (shape, count) pairs. A shape of None is a body whose fingers are not seen."""
    bare = showing("open").copy()
    bare[11:] = np.nan
    return np.array([showing(shape) if shape else bare for shape, count in runs for _ in range(count)])
