"""What is done with the fingers of a raised hand: showing a shape or a gap, and carrying in a pinch."""

from gestured.motion.body import Side
from gestured.simulation.actor import Actor, Span
from gestured.simulation.geometry import OUTWARD, direction
from gestured.simulation.grips import Grip, apart
from gestured.simulation.poses import Theta
from gestured.support.arrays import Floats

#: Inward and upward, in degrees. A thumb can point up or down only from a hand that is about level.
_UPRIGHT, _AIMS = (10.0, 65.0), {"thumb_up": (45.0, 15.0), "thumb_down": (55.0, -12.0)}


def show(actor: Actor, side: Side, shape: str | Grip) -> Span:
    """Raise a hand in front of its shoulder, and take a shape as it arrives. It stays until `actor.rest`."""
    spot = actor.person.spot(side, *actor.rng.normal((0.1, -0.1, 0.5), 0.06).tolist())
    duration_s = actor.travel_s({side: spot})
    span = actor.reach({side: spot}, duration_s, aim=_aim(side, shape))
    actor.wait(-0.6 * duration_s)
    actor.shape(side, shape, 0.45 * duration_s)
    actor.wait(0.6 * duration_s)
    return span


def gap(actor: Actor, side: Side, theta: Theta) -> Span:
    """ "This thick": the tips of thumb and index finger are held `gap_m` apart."""
    return show(actor, side, apart(theta["gap_m"]))


def change_gap(actor: Actor, side: Side, theta: Theta) -> None:
    duration_s = actor.seconds(0.5, 1.0)
    actor.shape(side, apart(theta["gap_m"]), duration_s)
    actor.wait(duration_s)


def pinch_and_carry(actor: Actor, side: Side, start: tuple[float, float], end: tuple[float, float]) -> None:
    """Take an open hand to `start`, pinch, go to `end` and open it again.

    Places are the wrist's, in arm lengths to the right of its shoulder and above it.
    """
    for (right, up), shape in ((start, "open"), (end, "pinch")):
        actor.shape(side, shape)
        actor.wait(0.4)
        places = {side: actor.person.spot(side, OUTWARD[side] * right, up, 0.55)}
        actor.reach(places, 1.3 * actor.travel_s(places), arc=0.0, aim=_aim(side, shape))
        actor.wait(0.5)
    actor.shape(side, "open")
    actor.wait(0.7)


def _aim(side: Side, shape: str | Grip) -> Floats:
    inward_deg, upward_deg = _AIMS.get(shape, _UPRIGHT) if isinstance(shape, str) else _UPRIGHT
    return direction(-OUTWARD[side] * inward_deg, upward_deg)
