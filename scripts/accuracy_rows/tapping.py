"""A simulated visitor does the tapping task of ISO 9241-411 with each kind of press. See docs/cursor.md."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, get_args

import numpy as np

from gestured.screen.box import BOX_HEIGHT, BOX_WIDTH
from gestured.screen.pointer import Pointer
from gestured.simulation import Person, Scene, Tracker, show
from gestured.spotting.events import Cursor, Press, Select
from gestured.support.arrays import Floats

from .bench import Bench, Row
from .cursor import pointer_of

#: Lengths on the screen are in its widths. The buttons are round, and stand in a ring.
BUTTON, _RING, _BUTTONS = 0.05, 0.48, 9
_SCREEN = np.array([1.0, 9 / 16])
#: What the visitor acts on is this old. They judge the cursor's place over a glance.
_DELAY_S, _GLANCE_S = 0.2, 0.1
#: They press once the cursor looks this near the middle of the button, in its radii.
_NEAR_ENOUGH = 0.5
#: The error of a move as a share of its length, and that of their feel for the cursor's gain.
_MOVE_ERROR, _GAIN_ERROR = 0.07, 0.12
#: How far a press throws the wrist aside, on each axis.
_JOLT_M = 0.012
#: They have learned that a small correction takes a larger move.
_FINE = 1.5
_PUSH_ARMS = 0.25
_PATIENCE_S = 10.0
_VISITORS = 20
#: Each with its target.
_TRACKERS = {
    "5 mm of noise": (lambda seed: Tracker(noise_m=0.005), "98%"),
    "1 cm of noise": (lambda seed: Tracker(noise_m=0.01), ""),
    "rough webcams": (lambda seed: Tracker.random(seed, "webcam").with_fingers(seed), ""),
}


class Tap(NamedTuple):
    """`miss` is from the button's middle to the first click, and NaN if none came."""

    start: Floats
    button: Floats
    miss: Floats
    seconds: float


class Visitor:
    """Knows of the cursor only what the screen shows, and corrects it in separate moves, as people do."""

    def __init__(self, seed: int, press: Press, pointer: Pointer, tracker: Tracker) -> None:
        person = Person.random(seed)
        self._scene = Scene(seed, person, tracker)
        self._actor, self._side = self._scene.actor, person.dominant
        self._press, self._pointer = press, pointer
        feel = self._actor.rng.normal(1, _GAIN_ERROR, 2)
        self._metres_per_width = feel * person.arm_m * np.array([BOX_WIDTH, -BOX_HEIGHT]) / _SCREEN
        self._shown_until = 0.0
        self._cursors: list[Cursor] = []
        self._clicks: list[Select] = []
        #: Every event of the visit.
        self.events: list[object] = []

    def taps(self, count: int) -> Iterator[Tap]:
        """From each button to the one nearly opposite. The tap that begins the round is not counted."""
        self._pointer.lose()
        self._actor.wait(0.5)
        show(self._actor, self._side, "open")
        self._wait(0.5)
        angles = 2 * np.pi * (_BUTTONS // 2) / _BUTTONS * np.arange(count + 1)
        buttons = _SCREEN / 2 + _RING / 2 * np.column_stack([np.sin(angles), -np.cos(angles)])
        self._tap(buttons[0])
        for start, button in pairwise(buttons):
            began = self._actor.now
            yield Tap(start, button, self._tap(button) - button, self._actor.now - began)

    def _tap(self, button: Floats) -> Floats:
        began, self._clicks = self._actor.now, []
        while not self._clicks and self._actor.now < began + _PATIENCE_S:
            error = button - self._seen()
            if not np.isfinite(error).all():
                self._move(np.array([0.0, 0.05, -0.03]), 0.4)
                self._wait(0.4)
            elif math.hypot(*error) > _NEAR_ENOUGH * BUTTON / 2:
                step = error * self._metres_per_width
                step *= _FINE if math.hypot(*error) < BUTTON else 1
                step += self._actor.rng.normal(0, _MOVE_ERROR * math.hypot(*step), 2)
                self._move(np.append(step, 0.0), 0.2 + 0.12 * math.log2(1 + math.hypot(*error) / BUTTON))
                self._wait(_DELAY_S + _GLANCE_S)
            else:
                self._try_to_press()
        place = self._clicks[0].screen if self._clicks else None
        return np.array([place.x, place.y]) * _SCREEN if place else np.full(2, np.nan)

    def _try_to_press(self) -> None:
        actor, jolt = self._actor, np.append(self._actor.rng.normal(0, _JOLT_M, 2), 0.0)
        if self._press == "dwell":
            self._wait(_GLANCE_S)
            return
        if self._press == "push":
            jolt[2] = -_PUSH_ARMS * actor.person.arm_m * actor.between(0.9, 1.2)
        closed = "fist" if actor.chance(0.5) else "pinch"
        for shape, step in ((closed, jolt), ("open", -jolt)):
            seconds = actor.seconds(0.25, 0.4) if self._press == "push" else actor.seconds(0.15, 0.3)
            if self._press == "grab":
                actor.shape(self._side, shape, seconds)
            self._move(step, seconds)
            self._wait(_DELAY_S)

    def _move(self, step: Floats, seconds: float) -> None:
        place = self._actor.wrist(self._side) + self._actor.to_torso(step)
        self._actor.reach({self._side: place}, seconds, arc=0.0, aim=self._actor.arms[self._side].goal[3:])

    def _wait(self, seconds: float) -> None:
        self._actor.wait(seconds)
        events = self._pointer.push_recording(self._scene.record(self._shown_until, self._actor.now))
        self._shown_until = self._actor.now
        self._cursors = [*self._cursors[-30:], *(event for event in events if isinstance(event, Cursor))]
        self._clicks += [event for event in events if isinstance(event, Select)]
        self.events += events

    def _seen(self) -> Floats:
        latest = self._actor.now - _DELAY_S
        places = [(c.x, c.y) for c in self._cursors if c.visible and latest - _GLANCE_S <= c.t <= latest]
        return np.mean(places, axis=0) * _SCREEN if places else np.full(2, np.nan)


def hit_rate(taps: list[Tap]) -> float:
    return float(np.mean([math.hypot(*tap.miss) <= BUTTON / 2 for tap in taps]))


def throughput(taps: list[Tap]) -> float:
    """Bits a second, from the effective distance and width: those of the clicks, along each move."""
    clicked = [tap for tap in taps if np.isfinite(tap.miss).all()]
    distances = np.array([math.dist(tap.start, tap.button) for tap in clicked])
    overshoots = np.array([tap.miss @ (tap.button - tap.start) for tap in clicked]) / distances
    bits = math.log2(1 + np.mean(distances + overshoots) / (4.133 * np.std(overshoots, ddof=1)))
    return bits / float(np.mean([tap.seconds for tap in taps]))


def rows(bench: Bench) -> Iterator[Row]:
    for name, (make, target) in _TRACKERS.items():
        for press in get_args(Press):
            rounds = []
            for seed in range(_VISITORS):
                tracker = replace(make(seed), fingers=press == "grab")
                rounds.append(list(Visitor(seed, press, pointer_of(bench), tracker).taps(2 * _BUTTONS)))
            taps = [tap for taps in rounds for tap in taps]
            seconds, bits = np.mean([tap.seconds for tap in taps]), np.mean([throughput(r) for r in rounds])
            work = f"Tapping by {press}, simulated, {name}: hit at the first try; time a button; throughput"
            yield Row(
                work, f"{hit_rate(taps):.1%} of {len(taps)}; {seconds:.1f} s; {bits:.2f} bit/s", target=target
            )
