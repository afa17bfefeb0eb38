"""Frames in, events out: the recogniser's, and the cursor's. The daemon, `detect` and `evaluate` run this."""

from dataclasses import replace
from itertools import count
from typing import get_args

import numpy as np

from gestured.motion.body import SIDES, Frame, no_points, with_every_row
from gestured.motion.directions import AZIMUTH, ELEVATION, direction_deg
from gestured.motion.features import as_kernel_input
from gestured.motion.recording import Recording
from gestured.screen.cursor import CursorTracker, Step
from gestured.screen.geometry import Screen
from gestured.screen.path_shape import path_shape
from gestured.screen.placing import has_direction, place
from gestured.screen.presses import NO_PRESS
from gestured.screen.rays import RayCaster
from gestured.screen.settings import ScreenSettings
from gestured.spotting.events import (
    Cursor,
    Detection,
    Event,
    GestureEvent,
    Hand,
    Hold,
    Presence,
    Press,
    Progress,
    ScreenPosition,
    Select,
)
from gestured.spotting.recognizer import Recognizer
from gestured.support.arrays import Floats

_NO_RAYS = np.empty((0, len(SIDES), 3))
_PRESSES: tuple[Press, ...] = get_args(Press)
#: How far the line from shoulder to wrist typically is from where somebody means to point.
_ARM_SD_DEG = 12.0


class Pointer:
    """Adds `Cursor` and `Select` to a recogniser's events, and takes out the swipes that were steering.

    With `moves` false, the cursor's events are only those on which it appears, clicks and stops.
    """

    def __init__(
        self, recognizer: Recognizer, settings: ScreenSettings | None = None, screen: Screen | None = None
    ) -> None:
        self.recognizer, self.moves = recognizer, True
        self._tracker = CursorTracker()
        self._t, self._points = np.zeros(1), no_points()[None]
        self._source_person, self._person = 0, recognizer.person
        self._clicks = count(1)
        self._shown: Cursor | None = None
        self._hold: Hold | None = None
        self._announced: Progress | None = None
        self.configure(settings or ScreenSettings(), screen)

    def configure(self, settings: ScreenSettings, screen: Screen | None) -> None:
        """Call it also when the recogniser has been given other models."""
        self._enabled, self.screen = settings.cursor, screen
        self._rays = RayCaster(screen, self.recognizer.models) if screen else None
        self._path_shapes = {name: path_shape(model) for name, model in self.recognizer.models.items()}
        self._tracker.configure(settings, screen)

    def push(self, frame: Frame) -> list[Event]:
        left: list[Event] = []
        if frame.person != self._source_person:
            left, self._source_person = self.lose(), frame.person
        self._t[0], self._points[0] = frame.t, with_every_row(frame.points)
        return left + self._follow(self._t, self._points, self.recognizer.push(frame))

    def push_recording(self, recording: Recording) -> list[Event]:
        """The same events as pushing each frame, but faster."""
        if self.screen:
            return [e for frame in recording for e in self.push(frame._replace(person=self._source_person))]
        if len(recording.restarts):  # Events are matched to frames by their times, which must not repeat.
            runs = (np.split(array, recording.restarts) for array in (recording.t, recording.points))
            return [event for run in map(Recording, *runs) for event in self.push_recording(run)]
        t, points = as_kernel_input(recording)
        times, events, done, at = t.tolist(), [], 0, 0
        by_frame: dict[int, list[Event]] = {}
        for event in self.recognizer.push_recording(recording):
            at = times.index(event.t, at)
            by_frame.setdefault(at, []).append(event)
        for at, happened in by_frame.items():
            events += self._follow(t[done:at], points[done:at], [])
            events += self._follow(t[at : at + 1], points[at : at + 1], happened)
            done = at + 1
        self._t[:] = t[-1:] if len(t) else self._t
        return events + self._follow(t[done:], points[done:], [])

    def lose(self) -> list[Event]:
        """Tracking has ended: cancel any press, close whatever is open, and forget the person."""
        events = self._stop() + self.pass_on(self.recognizer.lose())
        if self._rays:
            self._rays.reset()
        return events

    def pass_on(self, happened: list[Event]) -> list[Event]:
        """Tell the cursor of the recogniser's events, and return those that were not mere steering."""
        events = [passed for event in happened if (passed := self._note(event))]
        if not (screen := self.screen):
            return events
        return [
            replace(e, screen=place(screen, e, self._points[0])) if isinstance(e, GestureEvent) else e
            for e in events
        ]

    def _follow(self, t: Floats, points: Floats, happened: list[Event]) -> list[Event]:
        """Move the cursor through frames that have no events, or through the one frame of `happened`."""
        events = self.pass_on(happened) if happened else []
        if not self._enabled:
            return events + self._stop()
        rays = self._rays.follow(t, points) if self._rays else _NO_RAYS
        for step in self._tracker.push(t, points, rays, every_frame=self.moves or bool(self.screen)):
            press = None if step.kind == NO_PRESS else _PRESSES[step.kind]
            where = step.visible, step.x, step.y, step.pressed, step.progress
            cursor = Cursor(self._person, SIDES[step.side], *where, press, t.item(step.frame))
            self._shown = cursor if step.visible else None
            if self.screen:
                events = [_with_cursor(event, cursor, step.clicked) for event in events]
            events.append(cursor)
            if step.clicked and press:
                events.append(self._select(cursor, step, press))
        return events

    def _stop(self) -> list[Event]:
        self._tracker.reset()
        shown, self._shown = self._shown, None
        if not shown:
            return []
        return [replace(shown, visible=False, pressed=False, progress=0.0, press=None, t=self._t.item())]

    def _note(self, event: Event) -> Event | None:
        match event:
            case Presence():
                self._person = event.person
            case Hand():
                self._tracker.note_shape(event)
            case Hold():
                if event.released or not self._hold:
                    self._tracker.note_hold(event)
                self._hold = None if event.released else event
            case Detection() | Progress():
                return self._unless_steering(event)
        return event

    def _unless_steering(self, event: Detection | Progress) -> Event | None:
        """A swipe that was announced before it was known to be steering ends as cancelled."""
        announced, self._announced = self._announced, None
        if self._tracker.is_steering(event, self._path_shapes.get(event.gesture)):
            return announced and replace(announced, cancelled=True, t=event.t)
        if isinstance(event, Detection):
            if not has_direction(event):
                self._tracker.note_gesture()
        elif not event.cancelled:
            self._announced = event
        elif not announced:
            return None
        return event

    def _select(self, cursor: Cursor, step: Step, press: Press) -> Select:
        """A click has the keys of a held point. With no such hold, they come from the arm's direction."""
        at = ScreenPosition(cursor.x, cursor.y, 0.0, 0.0, 1.0, True)
        hold = self._hold
        if hold and hold.arm == cursor.arm and has_direction(hold):
            if self.screen and (placed := place(self.screen, hold, self._points[0])):
                at = replace(at, sd_x=placed.sd_x, sd_y=placed.sd_y)
            identity, gesture, theta, sd = hold.id, hold.gesture, hold.theta, hold.theta_sd
        else:
            angles = direction_deg(np.array([step.right, step.up, -step.forward]))
            theta = dict(zip((AZIMUTH, ELEVATION), angles, strict=True))
            identity, gesture, sd = -next(self._clicks), "point", dict.fromkeys(theta, _ARM_SD_DEG)
        return Select(
            identity, cursor.person, cursor.arm, gesture, theta, cursor.t, sd, False, press, screen=at
        )


def _with_cursor(event: Event, cursor: Cursor, clicked: bool) -> Event:
    """A held point shows the cursor's progress, and on the frame of a click is where the click is."""
    if not (isinstance(event, Hold) and event.screen and event.arm == cursor.arm and not event.released):
        return event
    if clicked:
        return replace(event, screen=replace(event.screen, x=cursor.x, y=cursor.y, dwell=1.0, selected=True))
    return replace(event, screen=replace(event.screen, dwell=cursor.progress))
