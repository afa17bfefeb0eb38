"""`simulator`: a simulated person who gestures every few seconds, for ever, and takes requests."""

import itertools
import math
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from gestured.capture.source import Note, Reading, Source, SourceSettings
from gestured.errors import InputError
from gestured.motion.body import Side
from gestured.simulation import BUNDLED, Person, Scene, Tracker, enact, pinch_and_carry, show
from gestured.simulation.actor import Performed
from gestured.simulation.everyday import do_something, step_to
from gestured.simulation.gestures import check_theta, random_theta
from gestured.simulation.grips import grip_named
from gestured.simulation.scene import improvise, shuffled_rounds
from gestured.support.documents import Checked, first_problem

#: Frames are made this far ahead, which is far cheaper than making them one by one.
_CHUNK_S = 4.0
_OPENING = ("point", "size")
_EVERYDAY = 0.15
_SHOWN_S = 2.0
#: Unasked, the person points at the screen in front of them, where the page's planets are.
_AT_SCREEN = {"azimuth_deg": (-32.0, 32.0), "elevation_deg": (-14.0, 10.0)}
#: The next request waits until a requested pose has been held for this long, if it is held at all.
_LEAST_HELD_S = 1.5
_MOST_REQUESTS = 8

_Place = tuple[Annotated[float, Field(ge=-1, le=1)], Annotated[float, Field(ge=-1, le=1)]]


class Settings(SourceSettings):
    seed: int = Field(0, ge=0)
    person: Literal["average", "random"] = "average"
    rate_hz: float = Field(30.0, ge=5, le=240)
    noise_m: float = Field(0.003, ge=0, le=0.1)
    #: Whether the person gestures unasked.
    auto: bool = True
    #: Whether the fingers of a raised hand are seen.
    hands: bool = True


class Perform(Checked):
    """The arguments of the request `perform`. It waits for earlier ones, and replaces what is improvised."""

    #: A name in the repertoire, "everyday", "rest", "show" (a `shape`) or "carry" (from `start` to `end`).
    gesture: str = "rest"
    #: The name under which its truth is published, for a movement that is taught as another gesture.
    label: str | None = Field(None, min_length=1, max_length=200)
    theta: dict[str, float] = Field(default_factory=dict)
    arm: Side | Literal["both"] | None = None
    hold_s: float | None = Field(None, ge=0, le=600)
    #: The hand's shape, in place of one that suits the gesture.
    shape: str | None = None
    #: In arm lengths to the right of the shoulder, and above it.
    start: _Place = (-0.15, 0.05)
    end: _Place = (0.3, 0.0)
    #: First step to this place, to the right of where the person began.
    stand_x_m: float | None = Field(None, ge=-2, le=2)
    auto: bool | None = None


class Simulator(Source):
    live = False

    def __init__(self, settings: Settings) -> None:
        person = Person.random(settings.seed) if settings.person == "random" else Person()
        tracker = Tracker(
            settings.rate_hz, settings.noise_m, fingers=settings.hands, finger_noise_m=settings.noise_m / 2
        )
        self._scene = Scene(settings.seed, person, tracker)
        self._actor = self._scene.actor
        self._actor.wait(1.0)
        self._script = itertools.chain(_OPENING, shuffled_rounds(self._actor, BUNDLED))
        self._auto = settings.auto
        #: Every frame and every truth before this time has been given out.
        self._given = 0.0
        #: The first is under way until `_busy_until`, or is yet to begin if that is None.
        self._requests: deque[Perform] = deque()
        self._busy_until: float | None = None
        self._told: Note | None = None

    def read(self) -> Generator[Reading, None, None]:
        while True:
            yield from self._chunk()

    def _chunk(self) -> Iterator[Reading]:
        end = self._given + _CHUNK_S
        self._actor.forget(self._given)
        if self._is_due():
            self._begin_next_request()
        while self._auto and self._actor.now < end:
            self._improvise(next(self._script))
        coming = [done for done in self._actor.performed if done.label.start >= self._given]
        for frame in self._scene.record(self._given, end):
            # Past this frame, and short of the next at any rate.
            self._given = frame.t + 1e-4
            if (queue := self._queue_note()) != self._told:
                self._told = queue
                yield queue
            while coming and coming[0].label.start < self._given:
                yield _truth(coming.pop(0))
            yield frame
            if self._is_due():
                return

    def _improvise(self, name: str) -> None:
        """A held pose keeps its θ, so that the published truth stays true."""
        theta = random_theta(self._actor, name)
        theta |= {key: self._actor.between(*span) for key, span in _AT_SCREEN.items() if key in theta}
        improvise(self._actor, name, _EVERYDAY, theta)

    def _queue_note(self) -> Note:
        names = [request.label or request.gesture for request in self._requests]
        return Note("simulator", {"auto": self._auto, "requests": names})

    def request(self, name: str, arguments: Mapping[str, Any]) -> None:
        if name != "perform":
            super().request(name, arguments)
        request = _parse(arguments)
        if request.gesture not in ("rest", "everyday", "show", "carry"):
            check_theta(self._actor.person, request.gesture, request.theta)
        if request.shape is not None:
            grip_named(request.shape)
        if len(self._requests) >= _MOST_REQUESTS:
            raise InputError(
                f"the simulated person has {_MOST_REQUESTS} requests to go; ask again after those"
            )
        self._auto = self._auto if request.auto is None else request.auto
        self._requests.append(request)

    def _is_due(self) -> bool:
        return bool(self._requests) and (self._busy_until is None or self._given >= self._busy_until)

    def _begin_next_request(self) -> None:
        if self._busy_until is not None:
            self._requests.popleft()
        self._busy_until = self._plan_movement(self._requests[0]) if self._requests else None

    def _plan_movement(self, request: Perform) -> float:
        """Plan it, and return the time from which another request may cut it short."""
        actor = self._actor
        actor.interrupt(self._given)
        step_to(actor, request.stand_x_m)
        side = actor.person.dominant if request.arm in (None, "both") else request.arm
        match request.gesture:
            case "rest":
                shown_at = -math.inf
            case "everyday":
                shown_at = actor.now
                do_something(actor)
            case "show":
                shown_at = show(actor, side, request.shape or "open").end
                actor.wait(_SHOWN_S if request.hold_s is None else request.hold_s)
                actor.rest()
            case "carry":
                pinch_and_carry(actor, side, request.start, request.end)
                shown_at = actor.now
                actor.rest()
            case name:
                label = enact(
                    actor, name, request.theta, side=side, hold_s=request.hold_s, shape=request.shape
                )
                shown_at, named = label.end, replace(label, gesture=request.label or name)
                actor.performed[-1] = actor.performed[-1]._replace(label=named)
        done_at = actor.now
        actor.wait(1.5)
        return min(done_at, shown_at + _LEAST_HELD_S)


def _parse(arguments: Mapping[str, Any]) -> Perform:
    try:
        return Perform.model_validate(arguments)
    except ValidationError as error:
        raise InputError(f"perform: {first_problem(error)}") from None


def _truth(performed: Performed) -> Note:
    label, arm = performed
    theta = dict(label.theta)
    return Note(
        "truth",
        {"gesture": label.gesture, "theta": theta, "arm": arm, "start": label.start, "end": label.end},
    )


def open_source(target: str, settings: Settings) -> Source:
    if target:
        raise InputError(f"the simulator takes no target, but got {target!r}; write just `simulator`")
    return Simulator(settings)
