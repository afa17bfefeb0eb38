"""Gestures that end in a pose, which carries their parameters and can be held."""

import math
from collections.abc import Mapping

import numpy as np

from gestured.motion.body import SIDES, Side
from gestured.simulation.actor import Actor, Span
from gestured.simulation.geometry import FORWARD, OUTWARD, direction, unit
from gestured.simulation.skeleton import head_centre
from gestured.support.arrays import Floats

Theta = Mapping[str, float]

#: How much longer a point takes when it is only a nod at something, and when it is aimed.
_CASUAL, _CAREFUL = (0.68, 1.0), (0.95, 1.65)


def pointing_pose(actor: Actor, side: Side, theta: Theta) -> tuple[Floats, Floats]:
    """The wrist's place and the hand's aim, for a target in this direction from the shoulder.

    People do not point along the arm. They bring the fingertip close to their line of sight, with the hand
    bent up and inward, which leaves the arm about 14° above the target.
    """
    person, shoulder = actor.person, actor.person.shoulder(side)
    azimuth_deg, elevation_deg = actor.rng.normal(
        (theta["azimuth_deg"], theta["elevation_deg"]), np.multiply((1.2, 2.0), person.unsteadiness)
    )
    toward = actor.to_torso(direction(azimuth_deg, elevation_deg))
    actor.look(toward)
    eye = head_centre(person) + actor.head.goal + (0.022 * OUTWARD[side], 0.045, -0.05)
    origin = person.sighting * (eye - shoulder)
    sight = unit(actor.between(2.0, 4.0) * toward - origin)
    inward_deg, upward_deg = actor.rng.normal((14.0, 13.0), np.multiply((4.0, 5.0), person.unsteadiness))
    aim = actor.to_torso(direction(azimuth_deg - OUTWARD[side] * inward_deg, elevation_deg + upward_deg))
    # Slide the hand along the line of sight until the wrist is as far out as this person holds it.
    reach_m = person.arm_m * min(1.05, person.extension + actor.between(-0.01, 0.09))
    near = origin - person.hand_m * aim
    ahead_m = float(near @ sight)
    along_m = math.sqrt(max(0.0, ahead_m**2 - float(near @ near) + reach_m**2)) - ahead_m
    return shoulder + near + along_m * sight, aim


def point(actor: Actor, side: Side, theta: Theta) -> Span:
    wrist, aim = pointing_pose(actor, side, theta)
    actor.wait(actor.between(0.0, 0.2))
    far = math.dist(wrist, actor.wrist(side)) / actor.person.arm_m
    span = actor.reach(
        {side: wrist},
        (0.6 + 0.25 * far) * actor.seconds(*(_CASUAL if actor.chance(0.35) else _CAREFUL)),
        # From a hanging arm, some swing it out straight and some lift the hand first.
        arc=actor.between(0.2, 1.0) if far > 1.2 else actor.between(0.6, 1.15),
        bow=actor.rng.normal(0.0, 0.015, 3),
        aim=aim,
        skew=actor.between(0.72, 1.0),
    )
    # The arm often overshoots along its own line, and eases back while the aim is held.
    along = unit(wrist - actor.person.shoulder(side)) * actor.person.arm_m * actor.between(0.0, 0.3) ** 2
    hump = np.sin(np.linspace(0.0, np.pi, 16))[:, None] ** 2
    actor.wait(-0.6)
    actor.trace(side, hump * along, 1.2)
    actor.wait(0.6)
    return span


def point_elsewhere(actor: Actor, side: Side, theta: Theta) -> None:
    wrist, aim = pointing_pose(actor, side, theta)
    actor.reach({side: wrist}, actor.seconds(0.9, 1.6), arc=1.0, aim=aim)


def _apart(actor: Actor, size_m: float, up: float, forward: float) -> dict[Side, Floats]:
    """Both wrists, exactly `size_m` apart, at a height and distance given in arm lengths."""
    person = actor.person
    out = (size_m - person.shoulders_m) / 2 / person.arm_m
    room = math.sqrt(max(0.97**2 - out**2, 0.01))
    centre = person.offset("right", 0.0, up, forward) * min(1.0, room / math.hypot(up, forward))
    centre[0] = actor.rng.normal(0.0, 0.012)
    half = size_m / 2 * direction(*actor.rng.normal((90.0, 0.0), 2.0))
    return {"left": centre - half, "right": centre + half}


def size(actor: Actor, _: Side, theta: Theta) -> Span:
    """The hands go straight to their places, or meet in front and then part."""
    lowest = max(-0.36, actor.wrist("right")[1] / actor.person.arm_m + 0.25)
    up, forward = actor.between(min(lowest, 0.0), 0.08), actor.between(0.55, 0.85)
    places = _apart(actor, theta["size_m"], up, forward)
    if theta["size_m"] > 0.4 and actor.chance(0.3):
        actor.move(_apart(actor, actor.between(0.05, 0.1), up, 0.85 * forward), haste=1.2)
        actor.wait(actor.between(-0.15, 0.0))
    return actor.reach(
        places,
        actor.travel_s(places) * actor.between(0.75, 1.25),
        arc=actor.between(0.1, 0.9),
        aim=FORWARD,
        skew=actor.between(0.8, 1.05),
    )


def resize(actor: Actor, _: Side, theta: Theta) -> None:
    _, up, back = sum(actor.wrist(side) for side in SIDES) / np.full(3, 2 * actor.person.arm_m)
    actor.reach(_apart(actor, theta["size_m"], up, -back), actor.seconds(0.9, 1.6), arc=0.0, aim=FORWARD)


def height(actor: Actor, side: Side, theta: Theta) -> Span:
    """ "This tall": a flat hand held out to the side, `height_m` above where it would hang."""
    person = actor.person
    up = theta["height_m"] / person.arm_m - 1
    out = min(actor.between(0.62, 0.7), math.sqrt(max(0.95 - up * up, 0.0)))
    places = {side: person.shoulder(side) + person.offset(side, out, up, actor.between(0.05, 0.15))}
    return actor.reach(places, actor.travel_s(places), aim=direction(70.0 * OUTWARD[side], 0.0))
