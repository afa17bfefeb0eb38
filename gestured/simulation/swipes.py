"""The four swipes: a wind-up, then one stroke that is brisker than the movements round it."""

import math

import numpy as np

from gestured.motion.body import Side
from gestured.simulation.actor import Actor, Span
from gestured.simulation.geometry import OUTWARD
from gestured.support.arrays import Floats

#: One end of a sideways stroke, in arm lengths from the shoulder: outward and forward.
_Stop = tuple[float, float]


def _vigour(actor: Actor) -> float:
    """How large this swipe is, from 0 to 1."""
    return 0.6 * actor.person.expansiveness + actor.between(0.0, 0.4)


def _wind_up(actor: Actor, side: Side, place: Floats, detour: Floats, pause_s: float) -> None:
    """A long wind-up makes a detour, which keeps it off the stroke's own line."""
    far = math.dist(place, actor.wrist(side)) / actor.person.arm_m
    duration_s = actor.travel_s({side: place}) / actor.between(1.0, 1.7)
    actor.reach({side: place}, duration_s, arc=actor.between(0.0, 0.7), bow=detour * min(far, 1.0))
    # Half flow straight into the stroke and the others pause, though only briefly if the arm is out.
    reach = (place - actor.person.shoulder(side)) / actor.person.arm_m
    if math.hypot(*reach) > 0.78 and -reach[2] > 0.35:
        pause_s = min(pause_s, 0.1)
    actor.wait(-actor.between(0.05, 0.3) * duration_s if actor.chance(0.5) else actor.seconds(-0.05, pause_s))


def sideways(actor: Actor, side: Side, toward: Side) -> Span:
    """Between a place beside the body and one in front of the chest or the other shoulder."""
    vigour = _vigour(actor)
    out = 0.2 + 0.8 * vigour + actor.between(-0.12, 0.1)
    across = min(-0.2 - 0.45 * vigour + actor.between(-0.18, 0.12), out - 0.75)
    ends = [(out, actor.between(0.03, 0.7)), (across, actor.between(0.33, 0.8))]
    first, last = ends[::-1] if OUTWARD[side] == OUTWARD[toward] else ends
    if actor.chance(0.45):
        return _sweep(actor, side, inward=OUTWARD[side] != OUTWARD[toward])
    return _level(actor, side, first, last, vigour)


def _level(actor: Actor, side: Side, first: _Stop, last: _Stop, vigour: float) -> Span:
    """The hand is cocked, then drawn straight across or swung like a pendulum."""
    person, up = actor.person, actor.rng.triangular(-0.55, -0.32, 0.4)
    # Most cock the hand nearer to the body than they finish.
    ahead = first[1] * (0.72 if actor.chance(0.7) else 1.0)
    cocked = person.spot(side, first[0], up + actor.rng.normal(0.0, 0.11), ahead)
    _wind_up(actor, side, cocked, person.offset(side, 0.0, actor.between(-0.2, -0.05), -0.08), pause_s=0.5)
    return actor.reach(
        {side: person.spot(side, last[0], up + actor.rng.normal(0.03, 0.09), last[1])},
        actor.seconds(0.4, 1.0) * (0.85 + 0.5 * vigour),
        arc=actor.between(0.0, 0.9),
        bow=person.offset(side, 0.0, vigour * actor.between(-0.3, 0.12), actor.between(-0.05, 0.25)),
        aim=actor.some_aim(),
        skew=actor.between(0.85, 1.2),
    )


def _sweep(actor: Actor, side: Side, *, inward: bool) -> Span:
    """The arm rises, often straight, and sweeps on at about the height of the shoulder."""
    person, up = actor.person, actor.between(-0.25, 0.42)
    out, across = actor.between(0.15, 0.95), actor.between(-0.8, -0.25)
    out = max(out, across + 0.85)
    first, last = (out, min(across, -0.5)) if inward else (across, max(out, 0.35))
    rise_s = actor.seconds(0.4, 0.8)
    # Some are still rising as the stroke begins, and some have arrived and wait.
    overlap = actor.between(0.25, 0.6) if actor.chance(0.55) else actor.between(-0.3, 0.25)
    below = actor.between(0.2, 1.3) * max(overlap, 0.15)
    cocked = person.spot(side, first, up - below, actor.between(0.4, 1.0))
    detour = person.offset(side, np.sign(first) * actor.between(0.0, 0.3), 0.0, 0.0)
    actor.reach(
        {side: cocked},
        rise_s,
        arc=actor.between(0.2, 1.0),
        bow=detour,
        aim=actor.some_aim(),
        skew=actor.between(0.65, 1.1),
    )
    actor.wait(-overlap * rise_s)
    return actor.reach(
        {side: person.spot(side, last, up + actor.rng.normal(-0.05, 0.1), actor.between(0.25, 0.85))},
        actor.seconds(0.38, 1.0),
        arc=actor.between(0.3, 1.0),
        bow=person.offset(side, 0.0, actor.between(0.0, 0.25) + below / 2, actor.between(0.0, 0.2)),
        aim=actor.some_aim(),
        skew=actor.between(0.8, 1.1),
    )


def vertical(actor: Actor, side: Side, *, upward: bool) -> Span:
    """Between the hip or waist and about the height of the face."""
    person, vigour = actor.person, _vigour(actor)
    out = actor.between(-0.1, 0.32) if upward else actor.between(0.0, 0.42)
    low = max(-0.6 - 0.7 * vigour + actor.between(-0.1, 0.1), -0.72 if person.seated else -0.95)
    ahead = float(np.interp(low, (-0.95, -0.5), (0.12, 0.6))) + actor.between(-0.08, 0.1)
    bottom = person.spot(side, 0.1 + out / 5, low, ahead)
    top = person.spot(
        side,
        out,
        0.15 + 0.3 * vigour + actor.between(*((-0.05, 0.2) if upward else (-0.2, 0.1))),
        actor.between(0.42, 0.75),
    )
    first, last = (bottom, top) if upward else (top, bottom)
    # A hand that already hangs low flicks up from where it is.
    if math.dist(first, actor.wrist(side)) > 0.25 * person.arm_m:
        detour = person.offset(side, actor.between(0.05, 0.3), 0.0, actor.between(-0.1, 0.0))
        _wind_up(actor, side, first, detour, pause_s=0.15)
    # Speed, in arm lengths a second, is what sets these apart from raising or dropping the arm.
    speed = actor.between(2.05 if upward else 1.8, 3.1) / person.slowness**0.3
    return actor.reach(
        {side: last},
        math.dist(last, actor.wrist(side)) / person.arm_m / speed + 0.04,
        arc=actor.between(0.3, 0.9),
        bow=person.offset(side, actor.between(-0.05, 0.05), 0.0, actor.between(0.0, 0.15)),
        aim=actor.some_aim(),
        skew=actor.between(0.85, 1.1),
    )
