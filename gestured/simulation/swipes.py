"""The four swipes: a wind-up, then one brisk stroke."""

import numpy as np

from gestured.arrays import Floats
from gestured.motion.body import Side
from gestured.simulation.actor import Actor, Span
from gestured.simulation.geometry import OUTWARD


def _vigour(actor: Actor) -> float:
    """How large this swipe is, from 0 to 1."""
    return 0.6 * actor.person.expansiveness + actor.between(0.0, 0.4)


def _wind_up(actor: Actor, side: Side, place: Floats) -> None:
    actor.move({side: place}, haste=actor.between(0.95, 1.5))
    # Half flow straight into the stroke, and the others pause.
    actor.wait(actor.seconds(-0.2, 0.0) if actor.chance(0.5) else actor.seconds(0.0, 0.4))


def sideways(actor: Actor, side: Side, toward: Side) -> Span:
    """Between a place beside the body and one in front of the chest or the other shoulder."""
    person, vigour = actor.person, _vigour(actor)
    up = actor.between(-0.6, 0.12)
    out = 0.3 + 0.6 * vigour + actor.between(-0.08, 0.08)
    across = -0.35 - 0.35 * vigour + actor.between(-0.12, 0.1)
    outer = person.spot(side, out, up + actor.between(-0.1, 0.1), actor.between(0.15, 0.6))
    inner = person.spot(side, across, up + actor.between(-0.08, 0.14), actor.between(0.4, 0.7))
    first, last = (inner, outer) if OUTWARD[side] == OUTWARD[toward] else (outer, inner)
    _wind_up(actor, side, first)
    return actor.reach(
        {side: last},
        actor.seconds(0.5, 0.8) * (0.85 + 0.5 * vigour),
        arc=actor.between(0.0, 0.9),
        bow=person.offset(side, 0.0, actor.between(-0.12, 0.06), actor.between(0.0, 0.2)),
        skew=actor.between(0.85, 1.2),
    )


def _column(actor: Actor, side: Side) -> tuple[Floats, Floats]:
    """The bottom and the top of a vertical swipe."""
    vigour, out = _vigour(actor), actor.between(-0.15, 0.25)
    low = -0.5 - 0.45 * vigour + actor.between(-0.08, 0.08)
    high = 0.2 + 0.3 * vigour + actor.between(-0.1, 0.12)
    ahead = float(np.interp(low, (-0.95, -0.5), (0.2, 0.6))) + actor.between(-0.1, 0.1)
    bottom = actor.person.spot(side, out + actor.between(-0.08, 0.08), low, ahead)
    return bottom, actor.person.spot(side, out + actor.between(-0.08, 0.1), high, actor.between(0.4, 0.72))


def vertical(actor: Actor, side: Side, *, upward: bool) -> Span:
    bottom, top = _column(actor, side)
    first, last = (bottom, top) if upward else (top, bottom)
    _wind_up(actor, side, first)
    return actor.reach(
        {side: last},
        actor.between(0.45, 0.7) * actor.person.slowness**0.5,
        arc=actor.between(0.2, 0.9),
        bow=actor.person.offset(side, actor.between(-0.05, 0.05), 0.0, actor.between(0.0, 0.15)),
        skew=actor.between(0.85, 1.15),
    )
