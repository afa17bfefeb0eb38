"""A simulated person who follows a script in front of any kind of source, and what the cursor makes of it."""

from dataclasses import replace
from functools import cache

import numpy as np

from gestured.model.file import load_models
from gestured.motion.body import HAND, ROW
from gestured.motion.recording import Recording
from gestured.screen.box import BOX_HEIGHT, BOX_OUTWARD, BOX_UPWARD, BOX_WIDTH
from gestured.screen.pointer import Pointer
from gestured.screen.settings import ScreenSettings
from gestured.simulation import Person, Scene, Tracker
from gestured.simulation.geometry import OUTWARD, direction
from gestured.spotting.events import Cursor, Detection, Select
from gestured.spotting.recognizer import Recognizer

STEADY = Person(unsteadiness=0.3)
_UPRIGHT = direction(0, 65)


def _only(points, rows):
    kept = np.full_like(points, np.nan)
    kept[:, rows] = points[:, rows]
    return kept


#: How each kind of source sees a whole 3-D body.
SOURCES = {
    "body": lambda points: points,
    "pixels": lambda points: points * (420, 420, np.nan) + (320, -100, 0),
    "wrists": lambda points: _only(points, [ROW["left_wrist"], ROW["right_wrist"]]),
    "hand": lambda points: _only(points, list(HAND["right"])),
}


@cache
def _pointer():
    return Pointer(Recognizer(load_models()))


def fresh_pointer(screen=None, models=None, **settings):
    pointer = Pointer(Recognizer(models)) if models else _pointer()
    pointer.lose()
    pointer.configure(ScreenSettings(**settings), screen)
    return pointer


class Steering:
    """Each action is played at once, and returns the events that it caused."""

    def __init__(self, person=STEADY, *, source="body", fingers=False, screen=None, seed=0, **settings):
        self._scene = Scene(seed, person, replace(Tracker(), fingers=fingers or source == "hand"))
        self.actor, self.side, self._view = self._scene.actor, person.dominant, SOURCES[source]
        self.pointer, self.events, self._played_s = fresh_pointer(screen, **settings), [], 0.0
        self.actor.shape(self.side, "open")
        self.wait(1.0)

    @property
    def cursor(self):
        return only(Cursor, self.events)[-1]

    @property
    def place(self):
        assert self.cursor.visible
        return self.cursor.x, self.cursor.y

    @property
    def clicks(self):
        return [(click.press, click.screen.x, click.screen.y) for click in only(Select, self.events)]

    @property
    def gestures(self):
        return [detection.gesture for detection in only(Detection, self.events)]

    def wait(self, seconds, *, hidden=()):
        """Also plays whatever the actor has been told since the last action."""
        self.actor.wait(seconds)
        recording = self._scene.record(self._played_s, self.actor.now)
        points, self._played_s = self._view(recording.points), self.actor.now
        points[:, list(hidden)] = np.nan
        events = self.pointer.push_recording(Recording(recording.t, points))
        self.events += events
        self._shoulder = points[-1, ROW[f"{self.side}_shoulder"]] if len(points) else self._shoulder
        return events

    def aimed_at(self, screen, theta):
        """Where a ray from the shoulder meets a screen that faces along z."""
        ray = direction(**theta)
        at = self._shoulder + ray * (screen.centre_m[2] - self._shoulder[2]) / ray[2] - screen.centre_m
        return 0.5 + at[0] / screen.width_m, 0.5 - at[1] / screen.height_m

    def steer(self, x, y, seconds=0.8, *, pause_s=0.4, forward=0.5):
        """To where the box has this place. It does not watch the cursor."""
        out = BOX_OUTWARD + OUTWARD[self.side] * (x - 0.5) * BOX_WIDTH
        spot = self.actor.person.spot(self.side, out, BOX_UPWARD + (0.5 - y) * BOX_HEIGHT, forward)
        return self._reach(spot, seconds, pause_s)

    def nudge(self, right=0.0, up=0.0, forward=0.0, seconds=0.3, *, pause_s=0.3):
        """By so many arm lengths."""
        step = self.actor.person.arm_m * np.array([right, up, -forward])
        return self._reach(self.actor.wrist(self.side) + step, seconds, pause_s)

    def press(self, kind):
        """As a real one does, it throws the wrist aside."""
        if kind == "push":
            return self.nudge(0.03, -0.03, 0.26, seconds=0.45)
        self.actor.shape(self.side, kind)
        return self.nudge(0.03, -0.03, seconds=0.2)

    def release(self, kind):
        if kind == "push":
            return self.nudge(-0.03, 0.03, -0.26)
        self.actor.shape(self.side, "open")
        return self.nudge(-0.03, 0.03, seconds=0.2)

    def lower(self, seconds=0.8):
        self.actor.reach({self.side: self.actor.resting_place(self.side)}, seconds)
        return self.wait(0.5)

    def _reach(self, place, seconds, pause_s):
        self.actor.reach({self.side: place}, seconds, arc=0.0, aim=_UPRIGHT)
        return self.wait(pause_s)


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]
