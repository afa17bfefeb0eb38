"""Small simulated takes, and what a recogniser makes of them."""

from dataclasses import replace

import numpy as np

from gestured.evaluation.pairing import pair
from gestured.motion.body import ROW, SIDES
from gestured.motion.recording import Recording
from gestured.simulation import Person, Scene, Tracker, enact
from gestured.spotting.events import Detection
from gestured.spotting.recognizer import Recognizer

HEIGHTS = [{"height_m": value} for value in (0.3, 0.65, 0.45, 0.55, 0.35, 0.6, 0.4, 0.5)]


def acted(name, thetas, *, seed=0, person=None, tracker=None, side="right", hold_s=None, subject="a"):
    """One take in which the gesture is made once for each θ, or `thetas` times."""
    scene = Scene(seed, person or Person(), tracker or Tracker())
    for theta in [None] * thetas if isinstance(thetas, int) else thetas:
        scene.actor.wait(1.2)
        enact(scene.actor, name, theta, side=side, hold_s=hold_s)
    scene.actor.wait(1.5)
    return replace(scene.take(), subject=subject)


def in_passing(name, seed):
    """An unlabelled take in which the hands go to a gesture's pose and come straight back."""
    planned = Scene(seed).actor
    enact(planned, name, side="right", rest=False)
    scene = Scene(seed)
    scene.actor.wait(1.5)
    scene.actor.reach({side: planned.wrist(side) for side in SIDES}, 0.8)
    scene.actor.wait(-0.15)  # The return begins as the reach ends, with no stop between them.
    scene.actor.rest(haste=1.3)
    scene.actor.wait(1.0)
    return scene.take()


def named(take, gesture):
    return replace(take, labels=tuple(replace(label, gesture=gesture) for label in take.labels))


def without(take, *points, start=-np.inf, end=np.inf):
    """The take with these points, or all of them, untracked from `start` to `end`."""
    t, kept = take.recording.t, take.recording.points.copy()
    kept[np.ix_((t >= start) & (t <= end), [ROW[point] for point in points or ROW])] = np.nan
    return replace(take, recording=Recording(t, kept))


def events(models, take, kind=Detection, **options):
    found = Recognizer(models, **options).push_recording(take.recording)
    return [event for event in found if isinstance(event, kind)]


def paired(models, take):
    return pair([label for label in take.labels if label.gesture in models], events(models, take))
