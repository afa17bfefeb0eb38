"""The gestures that the simulated person knows, and one whole performance of one."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gestured.errors import InputError
from gestured.motion.body import SIDES, Side
from gestured.motion.labels import Label
from gestured.simulation import poses, signs, swipes, waves
from gestured.simulation.actor import Actor, Performed, Span
from gestured.simulation.person import Person
from gestured.simulation.poses import Theta

Range = tuple[float, float]

_POSE_HELD_S = (0.55, 1.4)
_MOSTLY_OPEN = (*("open",) * 4, *("flat",) * 3, "limp", "limp")


class Gesture(NamedTuple):
    #: Plans any wind-up and the stroke, and returns the stroke's time.
    stroke: Callable[[Actor, Side, Theta], Span]
    #: The range from which each parameter is drawn, unless it is given.
    parameters: Mapping[str, Range] = {}
    #: Moves a held pose to another θ.
    adjust: Callable[[Actor, Side, Theta], object] | None = None
    two_handed: bool = False
    #: How long the hand stays where a stroke with no parameter leaves it. Below 0 it flows on.
    pause_s: Range = (-0.3, 0.5)
    #: The hand takes one of these as it sets out.
    shapes: Sequence[str] = (*_MOSTLY_OPEN * 2, "none", "index")


REPERTOIRE: Mapping[str, Gesture] = {
    "point": Gesture(
        poses.point,
        {"azimuth_deg": (-60.0, 60.0), "elevation_deg": (-35.0, 35.0)},
        poses.point_elsewhere,
        shapes=(*("index",) * 12, "flat", "open", "limp"),
    ),
    "size": Gesture(poses.size, {"size_m": (0.19, 1.05)}, poses.resize, two_handed=True),
    "swipe_left": Gesture(
        lambda actor, side, _: swipes.sideways(actor, side, toward="left"), pause_s=(-0.3, 0.8)
    ),
    "swipe_right": Gesture(
        lambda actor, side, _: swipes.sideways(actor, side, toward="right"), pause_s=(-0.3, 0.8)
    ),
    "swipe_up": Gesture(
        lambda actor, side, _: swipes.vertical(actor, side, upward=True), pause_s=(-0.25, 0.2)
    ),
    "swipe_down": Gesture(lambda actor, side, _: swipes.vertical(actor, side, upward=False)),
    "wave": Gesture(lambda actor, side, _: waves.wave(actor, side), shapes=_MOSTLY_OPEN),
    "height": Gesture(poses.height, {"height_m": (0.25, 0.7)}, poses.height, shapes=("flat",)),
    "horns": Gesture(
        lambda actor, side, _: signs.show(actor, side, "horns"), pause_s=_POSE_HELD_S, shapes=("none",)
    ),
    "gap": Gesture(signs.gap, {"gap_m": (0.02, 0.1)}, signs.change_gap, shapes=("none",)),
}
#: The others have no bundled model, so that there is something to teach.
BUNDLED = tuple(name for name in REPERTOIRE if name not in ("height", "horns", "gap"))


def look_up(name: str) -> Gesture:
    if name not in REPERTOIRE:
        raise InputError(f"the simulated person does not know {name!r}; choose from {', '.join(REPERTOIRE)}")
    return REPERTOIRE[name]


def enact(
    actor: Actor,
    name: str,
    theta: Theta | None = None,
    *,
    side: Side | None = None,
    hold_s: float | None = None,
    then: Theta | None = None,
    rest: bool = True,
    shape: str | None = None,
) -> Label:
    """Wind up, make the stroke, hold, move the held pose to `then` if given, and return to rest.

    Whatever is not given is drawn at random. The label is also added to the actor's.
    """
    gesture = look_up(name)
    check_theta(actor.person, name, theta or {})
    side = side or actor.some_side()
    theta = {**random_theta(actor, name), **(theta or {})}
    actor.sway(None if gesture.two_handed else side)
    actor.some_shape(SIDES if gesture.two_handed else (side,), (shape,) if shape else gesture.shapes)
    span = gesture.stroke(actor, side, theta)
    label = Label(name, span.start, span.end, theta, evident=span.evident)
    actor.performed.append(Performed(label, "both" if gesture.two_handed else side))
    if hold_s is None:
        hold_s = actor.between(*(_POSE_HELD_S if gesture.adjust else gesture.pause_s))
        hold_s = max(hold_s, -0.08)
    actor.wait(hold_s)
    if gesture.adjust and then is not None:
        gesture.adjust(actor, side, {**theta, **then})
        actor.wait(hold_s)
    if rest:
        actor.rest(haste=actor.between(1.0, 1.9) * (1.0 if gesture.adjust else 1.2))
    return label


def random_theta(actor: Actor, name: str) -> dict[str, float]:
    """Anywhere in the gesture's range that this person can reach."""
    reach = reachable(actor.person)
    return {
        parameter: actor.between(low, min(high, reach[parameter][1]))
        for parameter, (low, high) in look_up(name).parameters.items()
    }


def check_theta(person: Person, name: str, theta: Theta) -> None:
    """Refuse a parameter that the gesture does not have, or a value that this body cannot show."""
    parameters = look_up(name).parameters
    for parameter, value in theta.items():
        if parameter not in parameters:
            raise InputError(
                f"{name} has no parameter {parameter!r}; it has {', '.join(parameters) or 'none'}"
            )
        low, high = reachable(person)[parameter]
        if not low <= value <= high:
            raise InputError(f"{parameter} {value:g} is out of reach; choose from {low:.3g} to {high:.3g}")


def reachable(person: Person) -> dict[str, Range]:
    return {
        "azimuth_deg": (-90.0, 90.0),
        "elevation_deg": (-60.0, 85.0),
        "size_m": (0.05, person.shoulders_m + 1.75 * person.arm_m),
        "height_m": (0.05, 1.75 * person.arm_m),
        "gap_m": (0.01, 0.6 * person.hand_m),
    }
